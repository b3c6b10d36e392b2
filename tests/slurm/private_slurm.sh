# shellcheck shell=bash
# A Slurm of one node, with all its files in one folder. Its caller has made a private network.

# wait_until WHAT COMMAND...
wait_until() {
  local deadline=$((SECONDS + 90))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "waited in vain for $1"
    sleep 0.1
  done
}

node_is_idle() { [[ $(sinfo --noheader --format=%t 2>/dev/null) == idle ]]; }

# start_slurm FOLDER
start_slurm() {
  local home=$1
  ip link set lo up
  ip address add 127.0.0.2/8 dev lo # getaddrinfo wants an address besides 127.0.0.1
  hostname localhost
  mkdir -p "$home"/{state,spool,tmp}
  export SLURM_CONF=$home/slurm.conf
  cat >"$SLURM_CONF" <<END
ClusterName=private
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
AuthInfo=socket=$home/munge.socket
SlurmUser=root
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
TmpFS=$home/tmp
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/affinity
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=4000
PartitionName=all Nodes=ALL Default=YES
END
  (umask 077 && head -c 128 /dev/urandom >"$home/munge.key")
  munged --foreground --key-file="$home/munge.key" --socket="$home/munge.socket" \
    --pid-file="$home/munged.pid" --seed-file="$home/munge.seed" 2>"$home/munged.log" &
  daemons=($!)
  wait_until munged test -S "$home/munge.socket"
  slurmctld -D -c &>"$home/slurmctld.log" &
  daemons+=($!)
  slurmd -D &>"$home/slurmd.log" &
  daemons+=($!)
  wait_until "an idle node" node_is_idle
}

stop_slurm() {
  ((${#daemons[@]})) || return 0
  kill "${daemons[@]}" || true
  wait "${daemons[@]}" || true
}

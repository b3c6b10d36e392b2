#!/usr/bin/env bash
# private_mpi.sh MPIEXEC COMMAND...: runs the command with TILEMUL_MPIEXEC set, in a network
# of its own that has only loopback. Open MPI's launcher listens on every address it finds.
set -euo pipefail
export TILEMUL_MPIEXEC=$1
shift
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_plm=isolated \
  OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader \
  OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_odls_base_sigkill_timeout=0 HWLOC_COMPONENTS=-gl
export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 # Open MPI leaks, in plugins that it unloads
PATH=$PATH:/usr/sbin:/sbin

isolate=(unshare --net)
if ((EUID != 0)); then
  isolate+=(--map-root-user)
  export OMPI_MCA_btl_vader_single_copy_mechanism=none # user namespaces may forbid it
fi
if ! "${isolate[@]}" ip link set lo up; then
  echo "skipped: cannot make a private network, which takes unshare, ip and user namespaces"
  exit 77
fi
exec "${isolate[@]}" sh -c 'ip link set lo up && exec "$@"' sh "$@"

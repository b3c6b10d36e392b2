#!/usr/bin/env bash
# Looks for slow, throttled or wrong nodes, with one rank for each node or for each GPU:
#   sbatch --nodes=64 screen.sbatch [DURATION [SIZE]]
#   sbatch --nodes=64 --ntasks-per-node=4 --gpus-per-node=4 screen.sbatch 10m 8192
#SBATCH --job-name=tilemul-screen
#SBATCH --output=%x-%j.log
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=30

duration=${1:-10m} size=${2:-4096} results=screen-$SLURM_JOB_ID
export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix} # srun --mpi=list shows the choices

# tilemul divides each node's cores and GPUs among its ranks.
on_all_ranks() { srun --kill-on-bad-exit --cpu-bind=none tilemul "$@"; }

status=0
on_all_ranks compare --op gemm --type f32,f64 --kernel tuned,kokkosblas --size "$size" \
  -o "$results-compare.jsonl" || status=$?
on_all_ranks soak --duration "$duration" --size "$size" -o "$results-soak.jsonl" || status=$?
tilemul report "$results"-*.jsonl -o "$results.html" || exit
exit "$status"

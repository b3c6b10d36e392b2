#!/usr/bin/env bash
# One product across nodes, with one rank for each node or for each GPU:
#   sbatch --nodes=4 distributed.sbatch --size 40000
#   sbatch --nodes=4 distributed.sbatch -i A.npy -i B.npy -o C.npy
#SBATCH --job-name=tilemul-distributed
#SBATCH --output=%x-%j.log
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=30

export SLURM_MPI_TYPE=${SLURM_MPI_TYPE:-pmix} # srun --mpi=list shows the choices
(($#)) || set -- --size 20000
exec srun --kill-on-bad-exit --cpu-bind=none \
  tilemul distributed "$@" -o "distributed-$SLURM_JOB_ID.jsonl"

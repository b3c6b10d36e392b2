#!/usr/bin/env bash
# Compares the backends of one node:
#   sbatch [--gpus-per-node=1] compare.sbatch [FLAGS OF COMPARE...]
# If the job ends early, submit it again: it runs only the cases that compare.jsonl lacks.
#SBATCH --job-name=tilemul-compare
#SBATCH --output=%x-%j.log
#SBATCH --nodes=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=30

export OMP_PROC_BIND=spread OMP_PLACES=threads
(($#)) || set -- --type f32,f64 --size 256:4096:x2
exec tilemul compare "$@" --resume -o compare.jsonl -o compare.html

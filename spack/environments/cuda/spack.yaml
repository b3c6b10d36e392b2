spack:
  repos:
    tilemul: ../../spack_repo/tilemul
  specs:
  # cuda_arch is the GPU's compute capability: 80 for an A100, 90 for an H100.
  - tilemul +openmp +mpi +scalapack +cuda cuda_arch=90
  view: true

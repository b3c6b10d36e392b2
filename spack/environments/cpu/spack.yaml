spack:
  repos:
    tilemul: ../../spack_repo/tilemul
  specs:
  - tilemul +openmp +mpi +scalapack
  view: true

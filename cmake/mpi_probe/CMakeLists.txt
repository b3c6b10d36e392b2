# Configures only if CMake finds an MPI that works.
cmake_minimum_required(VERSION 3.22)
project(mpi_probe LANGUAGES CXX)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS CXX)

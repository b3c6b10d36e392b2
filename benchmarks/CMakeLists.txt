find_package(benchmark REQUIRED)

if(TARGET tilemul_kokkosblas)
  tilemul_add_library(benchmark_cases OBJECT cases.cpp)
  tilemul_add_executable(kokkos_blas_benchmark kokkos_blas_benchmark.cpp)
  target_link_libraries(kokkos_blas_benchmark PRIVATE
    benchmark_cases tilemul tilemul_kokkosblas benchmark::benchmark)
  if(tilemul_cuda_arch)
    find_library(TILEMUL_CUBLAS cublas HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
    target_link_libraries(kokkos_blas_benchmark PRIVATE ${TILEMUL_CUBLAS})
    tilemul_add_executable(bandwidth_benchmark bandwidth_benchmark.cpp)
    target_link_libraries(bandwidth_benchmark PRIVATE
      tilemul tilemul_kokkosblas benchmark::benchmark ${TILEMUL_CUBLAS})
  endif()
endif()

tilemul_add_executable(cpu_peers_benchmark
  cpu_peers/dense.cpp cpu_peers/main.cpp cpu_peers/narrow.cpp cpu_peers/streaming.cpp)
target_link_libraries(cpu_peers_benchmark PRIVATE tilemul benchmark::benchmark ${CMAKE_DL_LIBS})

if(tilemul_cuda_arch)
  find_library(TILEMUL_CUBLAS cublas HINTS ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)
  tilemul_add_executable(offload_benchmark offload_benchmark.cpp)
  target_link_libraries(offload_benchmark PRIVATE tilemul benchmark::benchmark ${TILEMUL_CUBLAS})
  tilemul_add_executable(fit_planner fit_planner.cpp)
  target_link_libraries(fit_planner PRIVATE tilemul benchmark::benchmark)
endif()

if(TARGET tilemul_distributed)
  tilemul_add_executable(distributed_benchmark distributed_benchmark.cpp)
  tilemul_link_distributed(distributed_benchmark)
  target_link_libraries(distributed_benchmark PRIVATE benchmark::benchmark)
endif()

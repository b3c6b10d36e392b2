find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(KokkosKernels REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(Threads REQUIRED)

tilemul_add_library(tilemul_study STATIC
  study/host_product.cpp
  study/memory.cpp
  study/text.cpp)
target_link_libraries(tilemul_study PUBLIC fmt::fmt)

tilemul_add_library(tilemul_runner STATIC
  study/case.cpp
  study/energy.cpp
  study/host.cpp
  study/reference.cpp
  study/roofs.cpp
  study/runner.cpp
  study/sampling.cpp
  study/spin.cpp
  study/spot_checks.cpp
  study/sweep.cpp)
target_link_libraries(tilemul_runner
  PUBLIC tilemul_study
  PRIVATE Threads::Threads ${CMAKE_DL_LIBS}
  INTERFACE $<LINK_ONLY:tilemul>) # for its plain C++ core
set_source_files_properties(study/spin.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

tilemul_add_library(tilemul_report STATIC
  report/changes.cpp
  report/compose.cpp
  report/csv.cpp
  report/dot.cpp
  report/escape.cpp
  report/hardware_sections.cpp
  report/html.cpp
  report/jsonl.cpp
  report/markdown.cpp
  report/output_file.cpp
  report/outputs.cpp
  report/progress.cpp
  report/rank_sections.cpp
  report/rank_tables.cpp
  report/scale.cpp
  report/scaling_sections.cpp
  report/score_sections.cpp
  report/settings.cpp
  report/sources.cpp
  report/speed_sections.cpp
  report/summaries.cpp
  report/svg.cpp
  report/table.cpp
  report/tables.cpp)
target_link_libraries(tilemul_report PUBLIC tilemul_runner PRIVATE nlohmann_json::nlohmann_json)
# Text is cheap to make and slow to optimise.
target_compile_options(tilemul_report PRIVATE -O1)

# The baseline, which the benchmarks link too.
tilemul_add_library(tilemul_host_blas OBJECT backends/host_blas.cpp)
tilemul_add_library(tilemul_kokkosblas STATIC
  backends/kokkosblas_gemm.cpp
  backends/kokkosblas_path.cpp
  $<TARGET_OBJECTS:tilemul_host_blas>)
target_link_libraries(tilemul_kokkosblas PUBLIC Kokkos::kokkoskernels ${CMAKE_DL_LIBS})

# Kokkos is a private dependency, so that what uses the backends never meets nvcc.
tilemul_add_library(tilemul_machine OBJECT backends/machine.cpp)
target_link_libraries(tilemul_machine PRIVATE fmt::fmt)
tilemul_add_library(tilemul_backends STATIC backends/runtime.cpp $<TARGET_OBJECTS:tilemul_machine>)
target_link_libraries(tilemul_backends
  PUBLIC tilemul_runner
  PRIVATE tilemul tilemul_kokkosblas)

add_subdirectory(io)
add_subdirectory(product)

# What both executables have: main, and the parsers of values.
tilemul_add_library(tilemul_cli OBJECT
  cli/main.cpp cli/sizes.cpp cli/startup_guard.cpp cli/values.cpp)
target_link_libraries(tilemul_cli PUBLIC tilemul_study PRIVATE CLI11::CLI11)

tilemul_add_executable(tilemul_program
  cli/backend_value.cpp
  cli/commands.cpp
  cli/compare.cpp
  cli/compare_flags.cpp
  cli/diff.cpp
  cli/distributed.cpp
  cli/info.cpp
  cli/multiply.cpp
  cli/presets.cpp
  cli/product_flags.cpp
  cli/report.cpp
  cli/soak.cpp)
target_link_libraries(tilemul_program PRIVATE
  tilemul_backends tilemul_cli tilemul_cluster tilemul_file_product tilemul_report)
set_target_properties(tilemul_program PROPERTIES OUTPUT_NAME tilemul)
# Optimising CLI11 takes a minute and saves microseconds.
set_source_files_properties(cli/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# An installed program finds the library beside it, and Kokkos and the BLAS where they were.
file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET tilemul_program APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
set_property(TARGET tilemul_program PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS tilemul_program)
add_dependencies(tilemul_products tilemul_program)

add_subdirectory(cluster)
if(TILEMUL_ENABLE_SCALAPACK)
  add_subdirectory(distributed)
endif()

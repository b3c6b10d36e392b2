# The drivers and micro-kernels are plain C++, so most of their tests need no Kokkos.
tilemul_add_test_objects(cpu_test_objects
  batches_test.cpp bounds_test.cpp drivers_test.cpp iteration_space_test.cpp machine_test.cpp
  narrow_test.cpp prefetch_test.cpp resources_test.cpp)
# The model passes 64-byte vectors by value, but only within its own file.
tilemul_add_library(engine_model OBJECT engine_model.cpp)
target_include_directories(engine_model PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_compile_options(engine_model PRIVATE -Wno-psabi $<$<CONFIG:Release>:-O2>)
find_package(Threads REQUIRED)
tilemul_add_executable(cpu_test)
target_link_libraries(cpu_test PRIVATE
  cpu_test_objects engine_model oracle tilemul_core tilemul_cpu GTest::gtest_main Threads::Threads)
add_test(NAME library.cpu COMMAND cpu_test)

tilemul_add_executable(cpu_callers_test callers_test.cpp)
target_include_directories(cpu_callers_test PRIVATE ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(cpu_callers_test PRIVATE oracle kokkos_test_main Threads::Threads)
add_test(NAME library.cpu.callers COMMAND cpu_callers_test)
set_tests_properties(library.cpu.callers PROPERTIES
  ENVIRONMENT "OMP_NUM_THREADS=3;KOKKOS_NUM_THREADS=3")

foreach(isa amx vnni avx512 avx2 neon generic)
  add_test(NAME library.kernels.${isa}
    COMMAND kernels_test --gtest_filter=*/Serial_tuned_*:*/OpenMP_tuned_*:*/Threads_tuned_*)
  set_tests_properties(library.kernels.${isa} PROPERTIES
    ENVIRONMENT TILEMUL_ISA=${isa}
    SKIP_REGULAR_EXPRESSION "this CPU does not support")
endforeach()

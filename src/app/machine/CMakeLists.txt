# hwloc installs no CMake package.
find_path(TILEMUL_HWLOC_INCLUDE_DIR hwloc.h REQUIRED)
find_library(TILEMUL_HWLOC_LIBRARY hwloc REQUIRED)

tilemul_add_library(tilemul_machine STATIC
  host.cpp
  interference.cpp
  memory.cpp
  sensors.cpp
  spin.cpp
  topology.cpp)
target_include_directories(tilemul_machine SYSTEM PRIVATE ${TILEMUL_HWLOC_INCLUDE_DIR})
target_link_libraries(tilemul_machine
  PUBLIC tilemul_results
  PRIVATE ${TILEMUL_HWLOC_LIBRARY} ${CMAKE_DL_LIBS})
# Only spin.cpp is timed.
target_compile_options(tilemul_machine PRIVATE -O1)
# It measures the machine's peak, which a debug or sanitizer build must not lower.
set(fuse $<$<NOT:$<CXX_COMPILER_ID:IntelLLVM>>:-ffp-contract=fast>) # part of Intel's -fp-model
set_source_files_properties(spin.cpp
  PROPERTIES COMPILE_OPTIONS "-O3;${fuse};-fno-sanitize=all")

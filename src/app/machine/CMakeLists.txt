tilemul_add_library(tilemul_machine STATIC
  cores.cpp
  energy.cpp
  host.cpp
  memory.cpp
  sensors.cpp
  spin.cpp)
target_link_libraries(tilemul_machine
  PUBLIC tilemul_results tilemul_support
  PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
set_source_files_properties(spin.cpp PROPERTIES COMPILE_OPTIONS -ffp-contract=fast)

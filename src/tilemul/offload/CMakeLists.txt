# The offload path apart from multiply.hpp: plain C++, which nvcc need not compile.
tilemul_add_library(tilemul_offload OBJECT
  graph.cpp
  memory.cpp
  pipeline.cpp
  run.cpp
  staging.cpp
  thread_pool.cpp
  tiling.cpp
  trace.cpp)

# Only staging.cpp touches the matrices' entries. The rest is slow to optimise, and gains nothing.
set_source_files_properties(staging.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3>)
target_compile_options(tilemul_offload PRIVATE $<$<CONFIG:Release>:-O1>)

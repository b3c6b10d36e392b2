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

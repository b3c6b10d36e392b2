# The offload path apart from multiply.cpp: plain C++, which never meets nvcc.
tilemul_add_library(tilemul_offload OBJECT
  crew.cpp
  graph.cpp
  memory.cpp
  pipeline.cpp
  run.cpp
  staging.cpp
  tiling.cpp
  trace.cpp)

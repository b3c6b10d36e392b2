tilemul_add_library(tilemul_file_product STATIC
  convert.cpp
  exact.cpp
  expression.cpp
  labels.cpp
  multiplier.cpp
  offload_batch.cpp
  precision.cpp
  verify.cpp)
target_link_libraries(tilemul_file_product
  PUBLIC tilemul_compute tilemul_io
  PRIVATE tilemul_machine tilemul_validation)

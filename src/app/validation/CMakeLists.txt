tilemul_add_library(tilemul_validation STATIC host_product.cpp reference.cpp spot_checks.cpp)
target_link_libraries(tilemul_validation
  PUBLIC tilemul_compute
  INTERFACE $<LINK_ONLY:tilemul>) # for its plain C++ core

tilemul_add_library(tilemul_support STATIC text.cpp)
target_link_libraries(tilemul_support PUBLIC fmt::fmt)

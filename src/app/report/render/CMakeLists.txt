tilemul_add_library(tilemul_report_render STATIC
  escape.cpp
  html.cpp
  markdown.cpp
  scale.cpp
  svg.cpp
  table.cpp)
target_link_libraries(tilemul_report_render PUBLIC tilemul_support)

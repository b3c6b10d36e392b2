tilemul_add_library(tilemul_report_sections STATIC
  answers.cpp
  changes.cpp
  compose.cpp
  hardware_sections.cpp
  rank_sections.cpp
  rank_tables.cpp
  run_groups.cpp
  scaling_sections.cpp
  score_sections.cpp
  settings.cpp
  speed_sections.cpp
  summaries.cpp
  tables.cpp)
target_link_libraries(tilemul_report_sections
  PUBLIC tilemul_report_render tilemul_results
  PRIVATE tilemul_study)

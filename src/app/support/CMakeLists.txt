tilemul_add_library(tilemul_support STATIC
  atomic_file.cpp
  errors.cpp
  locked_file.cpp
  process_setup.cpp
  progress.cpp
  text.cpp)
target_link_libraries(tilemul_support PUBLIC fmt::fmt Threads::Threads)

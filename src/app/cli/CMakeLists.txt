tilemul_add_executable(tilemul_program
  commands.cpp
  compare.cpp
  compare_flags.cpp
  diff.cpp
  distributed.cpp
  info.cpp
  multiply.cpp
  presets.cpp
  product_flags.cpp
  report.cpp
  soak.cpp)
target_link_libraries(tilemul_program PRIVATE
  tilemul_backends tilemul_cluster tilemul_file_product tilemul_flags tilemul_report tilemul_soak)
# The commands only call the code that does the work, and optimising them doubles their build time.
target_compile_options(tilemul_program PRIVATE -O0)
tilemul_install_program(tilemul_program tilemul)

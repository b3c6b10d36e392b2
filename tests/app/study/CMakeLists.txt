tilemul_add_app_test(study ceilings_test.cpp sampling_test.cpp)
target_link_libraries(study_test PRIVATE tilemul_study)

if("Serial" IN_LIST tilemul_spaces)
  tilemul_add_executable(access_model_test access_model_test.cpp)
  target_link_libraries(access_model_test PRIVATE kokkos_test_main tilemul)
  target_compile_options(access_model_test PRIVATE -O0)
  add_test(NAME app.access_model COMMAND access_model_test)
endif()

# What find_package(tilemul) reads from an installation.

include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/tilemul)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/tilemulConfig.cmake.in
  ${PROJECT_BINARY_DIR}/tilemulConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(${PROJECT_BINARY_DIR}/tilemulConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)

install(EXPORT tilemulTargets NAMESPACE tilemul:: DESTINATION ${package_dir})
install(FILES ${PROJECT_BINARY_DIR}/tilemulConfig.cmake
              ${PROJECT_BINARY_DIR}/tilemulConfigVersion.cmake
        DESTINATION ${package_dir})
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR})

# What cmake --install lays down, and the .deb and .tar.gz of it. Nothing installed names its prefix, so it can move.
include(CMakePackageConfigHelpers)

install(TARGETS gpualgo EXPORT gpualgo)
install(DIRECTORY include/gpualgo TYPE INCLUDE)
install(DIRECTORY docs examples TYPE DOC)
install(FILES README.md TYPE DOC)

if(GPUALGO_COMMAND)
  file(RELATIVE_PATH libraries_from_command ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(gpualgo_command PROPERTIES INSTALL_RPATH $ORIGIN/${libraries_from_command})
  install(TARGETS gpualgo_command)
endif()

# The library's own dependencies are all private, so its exported target is the whole CMake package.
set(cmake_package ${CMAKE_INSTALL_LIBDIR}/cmake/gpualgo)
install(EXPORT gpualgo NAMESPACE gpualgo:: FILE gpualgoConfig.cmake DESTINATION ${cmake_package})
write_basic_package_version_file(gpualgoConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/gpualgoConfigVersion.cmake DESTINATION ${cmake_package})

file(RELATIVE_PATH prefix_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
string(REGEX REPLACE "/$" "" prefix_from_pkgconfig ${prefix_from_pkgconfig})
cmake_path(APPEND pkgconfig_libdir "\${prefix}" ${CMAKE_INSTALL_LIBDIR})
cmake_path(APPEND pkgconfig_includedir "\${prefix}" ${CMAKE_INSTALL_INCLUDEDIR})
configure_file(pkgconfig/gpualgo.pc.in gpualgo.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/gpualgo.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB TGZ)
  set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
  set(CPACK_PACKAGE_FILE_NAME gpualgo-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
  set(CPACK_PACKAGE_CONTACT "The gpualgo authors")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
  include(CPack)
endif()

# The C library's package: the libraries, their header, and files for CMake and pkg-config. Those find
# the rest from where they lie, so the prefix may be chosen at install time, or moved.
set_target_properties(ringmill PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
if(TARGET ringmill_static)
  set_target_properties(ringmill_static PROPERTIES EXCLUDE_FROM_ALL OFF)
  set(static_library ringmill_static)
endif()
install(TARGETS ringmill ${static_library} EXPORT ringmill INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/ringmill.h TYPE INCLUDE)

include(CMakePackageConfigHelpers)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ringmill)
install(EXPORT ringmill NAMESPACE ringmill:: FILE ringmillConfig.cmake DESTINATION ${package_folder})
write_basic_package_version_file(ringmillConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/ringmillConfigVersion.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH headers ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
list(JOIN static_needs " " static_flags)
configure_file(cmake/ringmill.pc.in ringmill.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/ringmill.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

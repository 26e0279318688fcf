# What is installed besides the programs, and how CPack wraps it.

install(FILES README.md CHANGELOG.md DESTINATION share/doc/flopcheck)
# The pages for contributors stay in the source.
install(DIRECTORY docs examples DESTINATION share/doc/flopcheck PATTERN contributing EXCLUDE)
# The installed page of finding codes also has those of each backend.
install(CODE "set(source [[${PROJECT_SOURCE_DIR}]])")
install(CODE [[
  file(READ "${source}/docs/findings.md" text)
  file(GLOB parts "${source}/backends/*/findings.md")
  foreach(part IN LISTS parts)
    file(READ "${part}" more)
    string(APPEND text "\n${more}")
  endforeach()
  file(WRITE "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share/doc/flopcheck/docs/findings.md" "${text}")]])
install(FILES results/schema.json DESTINATION share/doc/flopcheck/results)
if(NOT WIN32)
  install(DIRECTORY integrations/ DESTINATION share/flopcheck USE_SOURCE_PERMISSIONS
    PATTERN systemd EXCLUDE)
  install(DIRECTORY integrations/systemd/ DESTINATION lib/systemd/system)
endif()

include(CMakePackageConfigHelpers)
write_basic_package_version_file(flopcheckConfigVersion.cmake COMPATIBILITY AnyNewerVersion
  ARCH_INDEPENDENT)
install(FILES cmake/flopcheckConfig.cmake ${PROJECT_BINARY_DIR}/flopcheckConfigVersion.cmake
  DESTINATION lib/cmake/flopcheck)

# Only the programs in bin/ link these. The ICD loader is the machine's own, as it is under test.
if(FLOPCHECK_BUNDLE_FROM)
  foreach(name libstdc++.so.6 libgcc_s.so.1 libbenchmark.so.1)
    file(REAL_PATH ${FLOPCHECK_BUNDLE_FROM}/${name} library)
    install(PROGRAMS ${library} DESTINATION lib/bundled RENAME ${name})
    install(CODE "execute_process(COMMAND_ERROR_IS_FATAL ANY COMMAND \"${CMAKE_STRIP}\"
      --strip-unneeded \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/lib/bundled/${name}\")")
  endforeach()
endif()

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME flopcheck-${PROJECT_VERSION}-${this_system}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "verifies and times every CUDA, OpenCL, Vulkan and CPU device")
set(CPACK_PACKAGE_DESCRIPTION "It exposes silent CPU fallback, wrong results and broken drivers,
names the cause, and compares runs across driver upgrades and fleets.")
set(CPACK_PACKAGE_CONTACT "The flopcheck project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION utils)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ocl-icd-libopencl1 | libopencl1, libvulkan1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libopenblas0, prometheus-node-exporter")
set(CPACK_FLOPCHECK_BUILD ${PROJECT_BINARY_DIR})
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_SOURCE_DIR}/cmake/deb_dependencies.cmake)
include(CPack)

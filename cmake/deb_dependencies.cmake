# CPack's own search would make the OpenCL loader a dependency. This one leaves that plugin out.
if(CPACK_GENERATOR STREQUAL "DEB")
  set(folder ${CPACK_FLOPCHECK_BUILD}/shlibdeps)
  file(WRITE ${folder}/debian/control "")
  file(GLOB parts ${CPACK_FLOPCHECK_BUILD}/lib/flopcheck/flopcheck-*
    ${CPACK_FLOPCHECK_BUILD}/bin/flopcheck-bench)
  list(FILTER parts EXCLUDE REGEX "opencl\\.so$")
  execute_process(COMMAND dpkg-shlibdeps -O ${CPACK_FLOPCHECK_BUILD}/bin/flopcheck ${parts}
    WORKING_DIRECTORY ${folder} OUTPUT_VARIABLE found OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET
    COMMAND_ERROR_IS_FATAL ANY)
  string(REPLACE "shlibs:Depends=" "" CPACK_DEBIAN_PACKAGE_DEPENDS "${found}")
endif()

if(NOT FLOPCHECK_OPENCL)
  flopcheck_plugin_left_out(opencl "FLOPCHECK_OPENCL was off")
  return()
endif()

# Not FindOpenCL: it also looks in CUDA and vendor SDKs, and would tie us to their private loader.
find_path(OPENCL_BINDINGS_DIR CL/opencl.hpp)
if(NOT WIN32)
  find_library(OPENCL_LOADER OpenCL)
endif()
if(NOT OPENCL_BINDINGS_DIR OR NOT (OPENCL_LOADER OR WIN32))
  flopcheck_plugin_left_out(opencl "the OpenCL C++ headers or the ICD loader were not found")
  return()
endif()

flopcheck_sources(registrations ../registrations)
set(opencl_build_note "OpenCL 1.2")
flopcheck_plugin(opencl amd.cpp clblast.cpp device.cpp errors.cpp icd.cpp plugin.cpp programs.cpp
  ${this_system}/platforms.cpp ${registrations})
target_include_directories(flopcheck-opencl SYSTEM PRIVATE ${OPENCL_BINDINGS_DIR}
  ${BOOST_MATH_INCLUDE_DIR})
target_link_libraries(flopcheck-opencl PRIVATE ${OPENCL_LOADER} flopcheck_host)

get_property(toolkit_include GLOBAL PROPERTY FLOPCHECK_CUDA_INCLUDE)
if(NOT toolkit_include)
  return()
endif()

# They lie outside lib/, where only LD_LIBRARY_PATH can bring them in.
function(test_library target name version)
  add_library(${target} SHARED ${ARGN})
  string(REGEX MATCH "^[0-9]+" major ${version})
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} VERSION ${version}
    SOVERSION ${major} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes/${name})
  target_include_directories(${target} SYSTEM PRIVATE ${toolkit_include})
  target_link_libraries(${target} PRIVATE flopcheck_facts Threads::Threads)
  # The address sanitizer cannot follow fibres.
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  flopcheck_isolate_runtime(${target})
endfunction()

test_library(test_cuda cuda 580.65.06 devices.cpp fibres.cpp memory.cpp modules.cpp streams.cpp)
set_target_properties(test_cuda PROPERTIES SOVERSION 1)
get_property(schedules GLOBAL PROPERTY FLOPCHECK_SCHEDULES_tiled)
foreach(schedule IN LISTS schedules)
  set(flags_${schedule} -O2 -fsanitize=alignment -fsanitize-undefined-trap-on-error)
endforeach()
flopcheck_host_kernels(test_cuda tiled ${schedules})

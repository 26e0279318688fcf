set(FLOPCHECK_CUDA_ARCHITECTURES "" CACHE STRING
  "Architectures to compile for, such as 80;90. Empty for all that nvcc offers")
# scripts/run passes the machine's own. They hold for that one configuration, so that a later
# plain build of the same folder is whole again.
set(present_architectures ${FLOPCHECK_PRESENT_ARCHITECTURES})
unset(FLOPCHECK_PRESENT_ARCHITECTURES CACHE)

if(NOT FLOPCHECK_CUDA)
  flopcheck_plugin_left_out(cuda "FLOPCHECK_CUDA was off")
  return()
endif()
find_program(FLOPCHECK_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda
  PATH_SUFFIXES bin)
if(NOT FLOPCHECK_NVCC)
  flopcheck_plugin_left_out(cuda "no CUDA toolkit (nvcc) was found")
  return()
endif()
include(toolkit.cmake)
if(toolkit_problem)
  flopcheck_plugin_left_out(cuda "${toolkit_problem}")
  return()
endif()

list(JOIN architectures " sm_" listed)
set(cuda_build_note "CUDA ${toolkit_version}: sm_${listed}, and PTX for compute_${lowest}")

add_library(cuda_host_code OBJECT checks/checks.cpp checks/peer_copies.cpp device.cpp
  driver_api.cpp kernels.cpp libraries/cublas.cpp libraries/cudnn.cpp nvml.cpp
  plugin.cpp submission.cpp telemetry.cpp)
target_compile_options(cuda_host_code PRIVATE $<$<CONFIG:Release>:-O1>)
target_include_directories(cuda_host_code SYSTEM PRIVATE ${toolkit_include})
target_link_libraries(cuda_host_code PUBLIC flopcheck_os Eigen3::Eigen)
set_property(GLOBAL PROPERTY FLOPCHECK_CUDA_INCLUDE ${toolkit_include})

get_property(included GLOBAL PROPERTY FLOPCHECK_INCLUDED)
set(check_ptx ${CMAKE_CURRENT_BINARY_DIR}/ptx_check.ptx)
add_custom_command(OUTPUT ${check_ptx}
  COMMAND ${FLOPCHECK_NVCC} ${nvcc_flags} -ptx -arch=compute_${lowest} -I${PROJECT_SOURCE_DIR}
    -x cu ${CMAKE_CURRENT_SOURCE_DIR}/checks/ptx_check.cl -o ${check_ptx}
  DEPENDS checks/ptx_check.cl ${PROJECT_SOURCE_DIR}/kernels/dialect.h ${included} VERBATIM)
add_custom_target(cuda_check_ptx DEPENDS ${check_ptx})

# Sets `variable` to nvcc's options for a schedule: machine code for the architectures, and PTX for
# the lowest. Empty if none of them can run it.
function(code_options schedule architectures variable)
  set(bases 0)
  if(schedule MATCHES "^matrix")
    # WMMA starts at sm_70, and bf16 and asynchronous copies at sm_80.
    set(bases 80 70)
    if(schedule MATCHES "bf16")
      set(bases 80)
    endif()
    # Machine code also runs on the later chips of its major version, which keeps the plugin small.
    set(major "")
    foreach(one IN LISTS architectures)
      math(EXPR own "${one} / 10")
      if(own EQUAL major)
        list(REMOVE_ITEM architectures ${one})
      endif()
      set(major ${own})
    endforeach()
  endif()
  set(options "")
  foreach(base IN LISTS bases)
    set(served "")
    foreach(one IN LISTS architectures)
      if(one GREATER_EQUAL base)
        list(APPEND served ${one})
        list(REMOVE_ITEM architectures ${one})
      endif()
    endforeach()
    if(served)
      list(GET served 0 lowest)
      list(JOIN served ",sm_" codes)
      list(APPEND options "-gencode=arch=compute_${lowest},code=\"sm_${codes},compute_${lowest}\"")
    endif()
  endforeach()
  set(${variable} "${options}" PARENT_SCOPE)
endfunction()

# Gives `target` one image for each schedule. Nothing is compressed, because an older driver cannot
# read a newer toolkit's compression.
function(add_images target architectures)
  set(folder ${PROJECT_BINARY_DIR}/generated/${target})
  set(embedded "FLOPCHECK_EMBED(ptx_check, \"${check_ptx}\");\n")
  set(files ${check_ptx})
  set(rows "")
  foreach(schedule IN LISTS ARGN)
    code_options(${schedule} "${architectures}" options)
    if(NOT options)
      continue()
    endif()
    string(REGEX MATCH "^[a-z]+" family ${schedule})
    get_property(sources GLOBAL PROPERTY FLOPCHECK_FILES_${family})
    string(MAKE_C_IDENTIFIER ${schedule} id)
    flopcheck_schedule_text(${family} ${schedule} text)
    # Kernels have the same names in every image. The symbol tells a disassembly which one this is.
    flopcheck_generate(${target}/${id}.cu "${text}__device__ int flopcheck_schedule_${id};\n")
    add_custom_command(OUTPUT ${folder}/${id}.fatbin
      COMMAND ${FLOPCHECK_NVCC} ${nvcc_flags} -fatbin -Xfatbin=-compress=false ${options}
        ${folder}/${id}.cu -o ${folder}/${id}.fatbin
      DEPENDS ${folder}/${id}.cu ${sources} ${included}
      COMMENT "Compiling ${schedule} with nvcc" VERBATIM)
    list(APPEND files ${folder}/${id}.fatbin)
    string(APPEND embedded "FLOPCHECK_EMBED(${id}, \"${folder}/${id}.fatbin\");\n")
    string(APPEND rows "{\"${schedule}\", ${id}}, ")
  endforeach()

  list(JOIN architectures ", " numbers)
  flopcheck_generate(${target}/images.cpp "#include \"backends/cuda/plugin/images.hpp\"
${embedded}const flopcheck::cuda::Build flopcheck::cuda::build = {{${numbers}}, {${rows}}, ptx_check};\n")
  # In a unity file it would lose these dependencies, and keep the old kernels.
  set_source_files_properties(${folder}/images.cpp PROPERTIES OBJECT_DEPENDS "${files}"
    SKIP_UNITY_BUILD_INCLUSION ON)
  target_sources(${target} PRIVATE ${folder}/images.cpp)
  target_link_libraries(${target} PRIVATE cuda_host_code)
  add_dependencies(${target} cuda_check_ptx)
  # A compiler cache does not see the files that the assembler includes.
  set_target_properties(${target} PROPERTIES CXX_COMPILER_LAUNCHER "")
endfunction()

flopcheck_plugin(cuda)
get_property(schedules GLOBAL PROPERTY FLOPCHECK_SCHEDULES_tiled)
get_property(matrix_schedules GLOBAL PROPERTY FLOPCHECK_SCHEDULES_matrix)
add_images(flopcheck-cuda "${architectures}" ${schedules} ${matrix_schedules})

# The same plugin with the sweep's candidates in place of the schedules. It is never installed.
if(BUILD_TESTING AND NOT WIN32)
  flopcheck_module(cuda_candidates)
  set_target_properties(cuda_candidates PROPERTIES OUTPUT_NAME flopcheck-cuda
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/candidates)
  get_property(candidates GLOBAL PROPERTY FLOPCHECK_CANDIDATES_tiled)
  add_images(cuda_candidates "80;90" ${candidates})
endif()

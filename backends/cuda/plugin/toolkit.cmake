# Asks FLOPCHECK_NVCC about itself. Sets toolkit_problem if it is of no use: a broken toolkit must
# not stop the rest of the build. Otherwise sets toolkit_version, toolkit_include, nvcc_flags,
# architectures and lowest.

set(toolkit_problem "")
execute_process(COMMAND ${FLOPCHECK_NVCC} --version OUTPUT_VARIABLE banner ERROR_QUIET)
string(REGEX MATCH "release ([0-9]+\\.[0-9]+)" matched "${banner}")
set(toolkit_version "${CMAKE_MATCH_1}")
if(NOT matched)
  set(toolkit_problem "nvcc does not run")
  return()
elseif(toolkit_version VERSION_LESS 11.4)
  set(toolkit_problem "the toolkit is CUDA ${toolkit_version}, and 11.4 or later is needed")
  return()
endif()

# Not cached, so that the headers follow a change of FLOPCHECK_NVCC.
file(REAL_PATH ${FLOPCHECK_NVCC} real_nvcc)
cmake_path(GET real_nvcc PARENT_PATH toolkit_bin)
find_path(toolkit_include cudaTypedefs.h NO_CACHE
  HINTS ${toolkit_bin}/../include ${toolkit_bin}/../targets/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux/include
    ${toolkit_bin}/../targets/sbsa-linux/include)
if(NOT toolkit_include)
  set(toolkit_problem "the CUDA toolkit has no cuda.h")
  return()
endif()

set(architectures ${FLOPCHECK_CUDA_ARCHITECTURES})
if(NOT architectures)
  execute_process(COMMAND ${FLOPCHECK_NVCC} --list-gpu-code OUTPUT_VARIABLE offered)
  string(REGEX MATCHALL "[0-9]+" architectures "${offered}")
endif()
list(REMOVE_DUPLICATES architectures)
list(SORT architectures COMPARE NATURAL)
list(GET architectures 0 lowest)
# The lowest always stays, for its PTX. A card that nvcc does not know by number needs a neighbour's
# machine code, so then all stay.
set(unknown ${present_architectures})
list(REMOVE_ITEM unknown none ${architectures})
if(present_architectures AND NOT unknown AND NOT FLOPCHECK_CUDA_ARCHITECTURES)
  list(JOIN present_architectures "|" present)
  list(FILTER architectures INCLUDE REGEX "^(${lowest}|${present})$")
endif()

# The host compiler only preprocesses here, so its version hardly matters.
set(nvcc_flags -allow-unsupported-compiler -Wno-deprecated-gpu-targets)
if(FLOPCHECK_WERROR)
  list(APPEND nvcc_flags -Werror=all-warnings)
endif()

set(trial ${CMAKE_CURRENT_BINARY_DIR}/trial)
file(WRITE ${trial}.cu "__global__ void trial(float* x) { *x = expf(*x); }\n")
execute_process(COMMAND ${FLOPCHECK_NVCC} ${nvcc_flags} -fatbin -arch=sm_${lowest} ${trial}.cu
  -o ${trial}.fatbin RESULT_VARIABLE failed OUTPUT_VARIABLE complaint ERROR_VARIABLE complaint)
if(failed)
  message(STATUS "flopcheck: nvcc said: ${complaint}")
  set(toolkit_problem "nvcc ${toolkit_version} could not compile a trial kernel")
endif()

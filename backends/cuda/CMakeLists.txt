set(FLOPCHECK_CUDA_ARCHITECTURES "" CACHE STRING
  "Architectures to compile for, such as 80;90. Empty for all that nvcc offers")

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
flopcheck_plugin(cuda device.cpp driver_api.cpp plugin.cpp session.cpp)
target_include_directories(flopcheck-cuda SYSTEM PRIVATE ${toolkit_include})
target_link_libraries(flopcheck-cuda PRIVATE flopcheck_facts)
set_property(GLOBAL PROPERTY FLOPCHECK_CUDA_INCLUDE ${toolkit_include})

# One image for each schedule: machine code for every architecture, and PTX for the lowest. It is
# not compressed, because drivers older than the toolkit cannot read its newest compression.
set(folder ${PROJECT_BINARY_DIR}/generated/flopcheck-cuda)
list(JOIN architectures ",sm_" codes)
get_property(schedules GLOBAL PROPERTY FLOPCHECK_SCHEDULES_tiled)
get_property(sources GLOBAL PROPERTY FLOPCHECK_FILES_tiled)
set(embedded "")
set(rows "")
foreach(schedule IN LISTS schedules)
  string(MAKE_C_IDENTIFIER ${schedule} id)
  flopcheck_schedule_text(tiled ${schedule} text)
  # Kernels have the same names in every image. The symbol tells a disassembly which one this is.
  flopcheck_generate(flopcheck-cuda/${id}.cu "${text}__device__ int flopcheck_schedule_${id};\n")
  add_custom_command(OUTPUT ${folder}/${id}.fatbin
    COMMAND ${FLOPCHECK_NVCC} ${nvcc_flags} -fatbin -Xfatbin=-compress=false
      -arch=compute_${lowest} -code=sm_${codes},compute_${lowest}
      ${folder}/${id}.cu -o ${folder}/${id}.fatbin
    DEPENDS ${folder}/${id}.cu ${sources}
    COMMENT "Compiling ${schedule} with nvcc" VERBATIM)
  set_property(SOURCE ${folder}/images.cpp APPEND PROPERTY OBJECT_DEPENDS ${folder}/${id}.fatbin)
  string(APPEND embedded "FLOPCHECK_EMBED(${id}, \"${folder}/${id}.fatbin\");\n")
  string(APPEND rows "{\"${schedule}\", ${id}}, ")
endforeach()

list(JOIN architectures ", " numbers)
flopcheck_generate(flopcheck-cuda/images.cpp "#include \"backends/cuda/images.hpp\"
${embedded}const flopcheck::cuda::Build flopcheck::cuda::build = {{${numbers}}, {${rows}}};\n")
target_sources(flopcheck-cuda PRIVATE ${folder}/images.cpp)

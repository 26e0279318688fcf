get_property(toolkit_include GLOBAL PROPERTY FLOPCHECK_CUDA_INCLUDE)
if(NOT toolkit_include)
  return()
endif()

# It lies outside lib/, where only LD_LIBRARY_PATH can bring it in.
add_library(test_cuda SHARED devices.cpp graphs.cpp memory.cpp modules.cpp ordering.cpp ptx_grid.cpp
  ptx_matrix.cpp ptx_operations.cpp ptx_parser.cpp streams.cpp)
if(WIN32)
  set_target_properties(test_cuda PROPERTIES OUTPUT_NAME nvcuda PREFIX ""
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes/cuda)
  target_compile_definitions(test_cuda PRIVATE NVML_STATIC_IMPORT)
  # Windows cannot choose between clones of a function as it loads.
  target_compile_options(test_cuda PRIVATE -mfma)
else()
  set_target_properties(test_cuda PROPERTIES OUTPUT_NAME cuda VERSION 580.65.06 SOVERSION 1
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes/cuda)
endif()
target_include_directories(test_cuda SYSTEM PRIVATE ${toolkit_include})
target_link_libraries(test_cuda PRIVATE flopcheck_os Threads::Threads)
# Programs without the sanitizers load it too. A PTX register is read as several types.
target_compile_options(test_cuda PRIVATE -fno-sanitize=all -O2 -fno-strict-aliasing)
flopcheck_isolate_runtime(test_cuda)

# Nothing links it: it shows the tiled kernels to the host's compiler and to the linters.
if(NOT WIN32)
  add_library(tiled_on_host OBJECT)
  flopcheck_host_kernels(tiled_on_host tiled tiled-128x128)
endif()

# Remembered, so that a build which configures again outside the scripts finds the same headers.
if(DEFINED ENV{FLOPCHECK_PACKAGES})
  set(test_packages $ENV{FLOPCHECK_PACKAGES} CACHE INTERNAL "")
endif()

# The other libraries share the driver's state, so each is the same file under another name, in a
# folder of its own. Each is built only where NVIDIA's header for it is at hand.
function(test_library name header file)
  find_path(folder ${header} NO_CACHE HINTS ${toolkit_include}
    ${test_packages}/nvidia/targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include)
  if(folder)
    target_sources(test_cuda PRIVATE ${name}.cpp)
    set_source_files_properties(${name}.cpp PROPERTIES COMPILE_OPTIONS "-idirafter;${folder}")
  endif()
  if(folder AND WIN32)
    # Windows would load a second name as a second copy, so that file only forwards the calls.
    file(STRINGS ${name}.cpp calls REGEX "^${name}Return_t ${name}")
    list(TRANSFORM calls REPLACE "^[^ ]+ ([^(]+).*" "\\1 = nvcuda.\\1\n")
    string(JOIN "" calls ${calls})
    flopcheck_generate(${name}.def "EXPORTS\n${calls}")
    add_library(test_${name} SHARED ${PROJECT_BINARY_DIR}/generated/${name}.def)
    set_target_properties(test_${name} PROPERTIES OUTPUT_NAME ${name} PREFIX "" LINKER_LANGUAGE C
      RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fakes/cuda)
  elseif(folder)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/fakes/${name})
    file(CREATE_LINK ../cuda/libcuda.so.1 ${PROJECT_BINARY_DIR}/fakes/${name}/${file} SYMBOLIC)
  endif()
endfunction()
if(NOT WIN32)
  test_library(cublas cublas_v2.h libcublas.so.13)
  test_library(cudnn cudnn.h libcudnn.so.9)
endif()
test_library(nvml nvml.h libnvidia-ml.so.1)

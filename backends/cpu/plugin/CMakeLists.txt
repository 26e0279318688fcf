# The instruction sets, widest first, each with its flags and the bytes in its vectors.
set(instruction_sets baseline)
set(set_for_16 baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  list(PREPEND instruction_sets avx512 avx2)
  set(set_for_64 avx512)
  set(avx512_flags -mavx512f -mavx512dq -mavx512vl -mavx2 -mfma)
  set(set_for_32 avx2)
  set(avx2_flags -mavx2 -mfma)
endif()
list(JOIN instruction_sets " " cpu_build_note)

add_library(cpu_host_code OBJECT assembly.cpp blas.cpp eigen.cpp instruction_set.cpp
  onednn.cpp plugin.cpp step.cpp thread_pool.cpp)
target_link_libraries(cpu_host_code PUBLIC flopcheck_os Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(cpu_host_code PRIVATE FLOPCHECK_VERSION="${PROJECT_VERSION}")

set(kernel_level -O2)
if(FLOPCHECK_SANITIZE)
  # With the sanitizers' checks in their unrolled loops, -O2 takes minutes.
  set(kernel_level -O1)
endif()

# Gives `target` the plugin's code, and each schedule compiled for the set that has its vectors.
function(add_schedules target)
  set(usable "")
  foreach(schedule IN LISTS ARGN)
    get_property(defines GLOBAL PROPERTY FLOPCHECK_DEFINES_${schedule})
    string(REGEX MATCH "VECTOR_WIDTH=([0-9]+)" width "${defines}")
    math(EXPR bytes "4 * ${CMAKE_MATCH_1}")
    if("REAL_BYTES=8" IN_LIST defines)
      math(EXPR bytes "2 * ${bytes}")
    endif()
    if(set_for_${bytes})
      list(APPEND usable ${schedule})
      set(flags_${schedule} ${kernel_level} ${${set_for_${bytes}}_flags})
    endif()
  endforeach()
  target_link_libraries(${target} PRIVATE cpu_host_code)
  flopcheck_host_kernels(${target} packed ${usable})
endfunction()

flopcheck_plugin(cpu)
get_property(schedules GLOBAL PROPERTY FLOPCHECK_SCHEDULES_packed)
add_schedules(flopcheck-cpu ${schedules})

# The same plugin with the sweep's candidates as well. Only scripts/sweep builds it.
if(BUILD_TESTING AND NOT WIN32)
  flopcheck_module(cpu_candidates)
  set_target_properties(cpu_candidates PROPERTIES OUTPUT_NAME flopcheck-cpu EXCLUDE_FROM_ALL ON
    EXPORT_COMPILE_COMMANDS OFF LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/cpu-candidates)
  get_property(candidates GLOBAL PROPERTY FLOPCHECK_CANDIDATES_packed)
  add_schedules(cpu_candidates ${schedules} ${candidates})
endif()

# Eigen's templates have the same names under every instruction set, so each set's copy needs a
# library of its own.
foreach(set IN LISTS instruction_sets)
  flopcheck_module(eigen-${set} eigen_module.cpp)
  target_link_libraries(eigen-${set} PRIVATE Eigen3::Eigen)
  # GCC warns about its own AVX-512 headers once Eigen has inlined them.
  target_compile_options(eigen-${set} PRIVATE ${${set}_flags} -O2 -ffp-contract=fast
    -fno-sanitize=all $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
  flopcheck_install(eigen-${set} ${FLOPCHECK_PARTS_DIR}/cpu)
  add_dependencies(flopcheck-cpu eigen-${set})
endforeach()

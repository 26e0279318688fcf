# The instruction sets, widest first, each with its flags and the schedule for its vector width.
set(instruction_sets baseline)
set(baseline_schedule packed-6x8)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  list(PREPEND instruction_sets avx512 avx2)
  set(avx512_schedule packed-8x32)
  set(avx512_flags -mavx512f -mavx512dq -mavx512vl -mavx2 -mfma)
  set(avx2_schedule packed-6x16)
  set(avx2_flags -mavx2 -mfma)
endif()

list(JOIN instruction_sets " " cpu_build_note)
flopcheck_plugin(cpu instruction_set.cpp libraries.cpp plugin.cpp session.cpp thread_pool.cpp)
target_link_libraries(flopcheck-cpu PRIVATE flopcheck_facts Threads::Threads)
target_compile_definitions(flopcheck-cpu PRIVATE FLOPCHECK_VERSION="${PROJECT_VERSION}")

set(schedules "")
foreach(set IN LISTS instruction_sets)
  list(APPEND schedules ${${set}_schedule})
  set(flags_${${set}_schedule} -O2 ${${set}_flags})

  # Eigen's templates have the same names under every instruction set, so each set's copy needs a
  # library of its own.
  flopcheck_module(eigen-${set} eigen_module.cpp)
  target_link_libraries(eigen-${set} PRIVATE Eigen3::Eigen)
  # GCC warns about its own AVX-512 headers once Eigen has inlined them.
  target_compile_options(eigen-${set} PRIVATE ${${set}_flags} -O2 -ffp-contract=fast
    -fno-sanitize=all $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized -Wno-uninitialized>)
  flopcheck_install(eigen-${set} ${FLOPCHECK_PARTS_DIR}/cpu)
  add_dependencies(flopcheck-cpu eigen-${set})
endforeach()
flopcheck_host_kernels(flopcheck-cpu packed ${schedules})

// The dialect in OpenCL C 1.2.
#pragma OPENCL FP_CONTRACT ON
#if REAL_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define BITS_TYPE ulong
#else
#define BITS_TYPE uint
#endif
// Intel's CPU runtime would take seconds to vectorise across the threads of groups that have one.
#if defined(VECTOR_WIDTH) && defined(cl_intel_vec_len_hint)
#define KERNEL(threads) \
  __kernel __attribute__((reqd_work_group_size(threads, 1, 1), intel_vec_len_hint(1)))
#else
#define KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1)))
#endif
// rusticl inlines everything itself. If clang does it first, every array stays in scratch memory.
#ifdef DRIVER_INLINES
#define INLINE static inline
#else
#define INLINE static inline __attribute__((always_inline))
#endif
#define APART static __attribute__((noinline))
#define GLOBAL __global
#define LOCAL __local
#define RESTRICT restrict
#define GROUP_SHARED __local
#define GROUP_ID ((int)get_group_id(0))
#define THREAD_ID ((int)get_local_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
// pocl 3.1 optimises a helper before it inlines it. With AVX2 a plain `unroll` then unrolls the
// loop in part and for good, and the sums stay in memory. `full` waits until the count is known.
#if defined(VECTOR_WIDTH) && defined(__clang__)
#pragma clang diagnostic ignored "-Wpass-failed"
#define UNROLL PRAGMA(clang loop unroll(full))
#else
#define UNROLL PRAGMA(unroll)
#endif
#define UNROLL_BY(count) PRAGMA(unroll count)
#define EXP(x) exp(x)
// pocl ignores prefetch(), and Intel's CPU runtime, known by its extension, makes it a call that
// spills every register. Both compile for the CPU directly.
#if defined(__x86_64__) || defined(__aarch64__) || defined(cl_intel_vec_len_hint)
#define PREFETCH(address) __builtin_prefetch((const void*)(size_t)(address), 0, 2)
#else
#define PREFETCH(address) (void)(address)
#endif
typedef JOIN(REAL_TYPE, 4) Quad;

#ifdef VECTOR_WIDTH
#define VEC_TYPE JOIN(REAL_TYPE, VECTOR_WIDTH)
typedef VEC_TYPE vec;
#define VEC_SPLAT(x) ((vec)(x))
#define VEC_LOAD(from) JOIN(vload, VECTOR_WIDTH)(0, from)
// pocl's vstore16 stores 16 bytes at a time.
#if defined(__clang__) && defined(__x86_64__)
#define VEC_STORE(to, value)                      \
  do {                                            \
    const vec stored = (value);                   \
    __builtin_memcpy(to, &stored, sizeof stored); \
  } while (0)
#else
#define VEC_STORE(to, value) JOIN(vstore, VECTOR_WIDTH)(value, 0, to)
#endif
#define VEC_SHIFT_BITS(value, count) \
  JOIN(as_, VEC_TYPE)(JOIN(JOIN(as_, BITS_TYPE), VECTOR_WIDTH)(value) << (count))
#define TOTAL_OF_2(value) ((value).lo + (value).hi)
#define TOTAL_OF_4(value) TOTAL_OF_2(TOTAL_OF_2(value))
#define TOTAL_OF_8(value) TOTAL_OF_4(TOTAL_OF_2(value))
#define TOTAL_OF_16(value) TOTAL_OF_8(TOTAL_OF_2(value))
#define VEC_TOTAL(value) JOIN(TOTAL_OF_, VECTOR_WIDTH)(value)
#endif

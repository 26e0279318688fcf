// The kernel dialect: the subset of C that OpenCL C 1.2, CUDA C++ and host C++ share, plus the
// macros below for what they spell differently.
//
//   KERNEL(threads)     starts an entry point that runs in groups of exactly this many threads
//   INLINE              starts a helper; it is always inlined, so constant arguments fold
//   GLOBAL, LOCAL       the address space that a pointer refers to
//   RESTRICT            on arguments of entry points only: Oclgrind rejects it on inlined helpers
//   LOCAL_QUADS(x, n)   declares n quads shared by the group, at the top level of an entry point
//   GROUP_ID, THREAD_ID the place in a one-dimensional launch
//   BARRIER()           waits for the group and orders its local memory
//   UNROLL, UNROLL_BY   precede a loop
//   PREFETCH(address)   asks for a cache line to be brought to L2; only for the packed family
//   OPAQUE(pointer)     hides how a pointer was worked out from the compiler, where HAS_OPAQUE
//   real                float, or double where the schedule has REAL_BYTES=8
//   Quad                four reals .x .y .z .w, aligned to their size; OpenCL reserves `quad`
//   ptrdiff_t           an integer as wide as a pointer
//   vec, VEC_*          VECTOR_WIDTH reals, for schedules that define a width; never on CUDA
//
// Entry points take only `int` and `GLOBAL real*` arguments. a * b + c may become one FMA.
#ifndef FLOPCHECK_KERNELS_DIALECT_H
#define FLOPCHECK_KERNELS_DIALECT_H

#define PRAGMA(text) _Pragma(#text)
#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

#ifndef REAL_BYTES
#define REAL_BYTES 4
#endif
// REAL(1.5) is a literal of that type: a device without doubles may refuse one of theirs.
#if REAL_BYTES == 8
#define REAL_TYPE double
#define REAL(literal) (literal)
#else
#define REAL_TYPE float
#define REAL(literal) (literal##F)
#endif

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)

#pragma OPENCL FP_CONTRACT ON
#if REAL_BYTES == 8
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define BITS_TYPE ulong
#else
#define BITS_TYPE uint
#endif
#define KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1)))
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define RESTRICT restrict
#define LOCAL_QUADS(name, count) __local Quad name[count]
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
#define VEC_STORE(to, value) JOIN(vstore, VECTOR_WIDTH)(value, 0, to)
#define VEC_SHIFT_BITS(value, count) \
  JOIN(as_, VEC_TYPE)(JOIN(JOIN(as_, BITS_TYPE), VECTOR_WIDTH)(value) << (count))
#endif

#elif defined(__CUDACC__)

// Asking for 512 resident threads caps a thread at 128 registers, so that two of the largest
// groups share a multiprocessor and one computes while the other waits at its barrier.
#ifndef RESIDENT_THREADS
#define RESIDENT_THREADS 512
#endif
#define KERNEL(threads) \
  extern "C" __global__ __launch_bounds__(threads, RESIDENT_THREADS / (threads))
#define INLINE static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
#define LOCAL_QUADS(name, count) __shared__ Quad name[count]
#define GROUP_ID ((int)blockIdx.x)
#define THREAD_ID ((int)threadIdx.x)
#define BARRIER() __syncthreads()
#define UNROLL PRAGMA(unroll)
#define UNROLL_BY(count) PRAGMA(unroll count)
#if REAL_BYTES == 8
#define EXP(x) exp(x)
struct __align__(16) Quad {
  double x, y, z, w;
};
#else
#define EXP(x) expf(x)
typedef float4 Quad;
#endif

#else  // Host C++, inside a namespace of its own and after kernels/host.hpp.

#define KERNEL(threads) static
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
#define LOCAL_QUADS(name, count) static thread_local Quad name[count]
#define GROUP_ID (::flopcheck::host_kernel::place.group)
#define THREAD_ID (::flopcheck::host_kernel::place.thread)
#define BARRIER() ::flopcheck::host_kernel::place.barrier()
#define UNROLL PRAGMA(GCC unroll 32)
#define UNROLL_BY(count) PRAGMA(GCC unroll count)
#define EXP(x) ((real)(REAL_BYTES == 8 ? __builtin_exp(x) : __builtin_expf(x)))
#define PREFETCH(address) __builtin_prefetch(address, 0, 2)
typedef __PTRDIFF_TYPE__ ptrdiff_t;
struct __attribute__((aligned(4 * REAL_BYTES), may_alias)) Quad {
  REAL_TYPE x, y, z, w;
};

#ifdef VECTOR_WIDTH
#define VEC_BYTES vector_size(REAL_BYTES* VECTOR_WIDTH)
typedef REAL_TYPE vec __attribute__((VEC_BYTES));
typedef REAL_TYPE unaligned_vec __attribute__((VEC_BYTES, aligned(REAL_BYTES), may_alias));
typedef std::conditional_t<REAL_BYTES == 8, unsigned long long, unsigned> vec_bits
    __attribute__((VEC_BYTES));
#define VEC_SPLAT(x) ((real)(x) - (vec{}))
#define VEC_LOAD(from) (*(const unaligned_vec*)(from))
#define VEC_STORE(to, value) (*(unaligned_vec*)(to) = (value))
#define VEC_SHIFT_BITS(value, count) ((vec)((vec_bits)(value) << (count)))
#endif

#endif

// pocl, and Intel's runtime from 2026.2. Older ones are untested, and may refuse assembly.
#if defined(__OPENCL_C_VERSION__) && defined(__clang__) && \
    (defined(__x86_64__) || (defined(cl_intel_vec_len_hint) && __clang_major__ >= 23))
#define HAS_OPAQUE 1
#define OPAQUE(pointer) __asm__("" : "+r"(pointer))
#else
#define HAS_OPAQUE 0
#define OPAQUE(pointer) (void)(pointer)
#endif

typedef REAL_TYPE real;

#define VEC_FMA(a, b, c) ((a) * (b) + (c))

INLINE int lesser(int a, int b) {
  return a < b ? a : b;
}

// For a >= 0 and b > 0, with no overflow near INT_MAX.
INLINE int divide_up(int a, int b) {
  return (int)(((unsigned)a + (unsigned)b - 1U) / (unsigned)b);
}

#endif

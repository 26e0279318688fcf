// The kernel dialect: the subset of C that OpenCL C 1.2, CUDA C++, host C++ and Vulkan's GLSL
// share, plus the macros below for what they spell differently.
//
//   KERNEL(threads)     starts an entry point that runs in groups of exactly this many threads
//   INLINE              starts a helper; it is always inlined, so constant arguments fold
//   GLOBAL, LOCAL       the address space that a pointer refers to
//   RESTRICT            on arguments of entry points only: Oclgrind rejects it on inlined helpers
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
// GLSL has no casts, and pointers only into global memory. So the tiled family and the checks use
// these in place of C's, and pass structs by value:
//
//   Source, Target      a pointer to reals in global memory, to read and to write; p + n works
//   AT(p, i)            its real number i; QUAD_AT and WORD_AT count in quads and in 32-bit words
//   QuadSource          a pointer to quads, which AS_QUADS(p) makes of a Source
//   STAGE_OF(n)         at file scope: the group's local memory holds n reals
//   USE_STAGE(x)        at the top level of an entry point: names the start of that memory
//   Staged              a place in that memory; p + n works
//   STAGED_AT(p, i)     its real number i; LOAD_STAGED and STORE_STAGED move the quad at p
//   STRUCT(name)        starts the definition of a struct
//   INOUT               precedes an array that a helper changes
//   TO_REAL, TO_UNSIGNED, TO_INT   conversions
//   EXACT               precedes a variable whose sums must be made in the order written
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
#define GROUP_SHARED __shared__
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

#elif defined(VULKAN)  // With the extensions that backends/vulkan/shaders.cmake asks for.

// clang-format off
#define real REAL_TYPE
#define unsigned uint
#if REAL_BYTES == 8
#define Quad dvec4
#else
#define Quad vec4
#endif
layout(buffer_reference, buffer_reference_align = REAL_BYTES) buffer Reals { real value; };
layout(buffer_reference, buffer_reference_align = 4 * REAL_BYTES) buffer Quads { Quad value; };
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint value; };
// clang-format on

int group_id;  // A launch may take several dispatches, so `main` works it out.
#define KERNEL(threads)
#define INLINE
#define RESTRICT
#define GROUP_ID group_id
#define THREAD_ID int(gl_LocalInvocationID.x)
#define BARRIER() barrier()
#define UNROLL [[unroll]]
#define UNROLL_BY(count)
#define Source Reals
#define Target Reals
#define QuadSource Quads
#define AS_QUADS Quads
#define AT(pointer, index) (pointer)[index].value
#define WORD_AT(pointer, index) Words(pointer)[index].value
// Not of quads: two threads may not safely write parts of one vector on every driver.
#define STAGE_OF(reals) shared real staged[reals]
#define USE_STAGE(name) const int name = 0
#define Staged int
#define STAGED_AT(place, index) staged[(place) + (index)]
#define LOAD_STAGED(from) \
  Quad(STAGED_AT(from, 0), STAGED_AT(from, 1), STAGED_AT(from, 2), STAGED_AT(from, 3))
#define STORE_STAGED(to, quad)                                                           \
  STAGED_AT(to, 0) = (quad).x, STAGED_AT(to, 1) = (quad).y, STAGED_AT(to, 2) = (quad).z, \
                STAGED_AT(to, 3) = (quad).w
#define STRUCT(name) struct name
#define INOUT inout
#define TO_REAL real
#define TO_UNSIGNED uint
#define TO_INT int
#define EXACT precise

#if REAL_BYTES == 8
// GLSL has no exp for doubles, and may divide them as roughly as floats.
double EXP(double x) {
  const double bounded = clamp(x, -700, 700);
  const double twos = round(bounded * 1.4426950408889634LF);
  precise double rest = bounded - twos * 0.693145751953125LF - twos * 1.4286068203094173e-6LF;
  double series = 1;
  double factor = 1;
  UNROLL for (int term = 13; term > 0; --term) {
    factor *= term;
    series = series * rest + factor;
  }
  return ldexp(series * (1 / 6227020800.0LF), int(twos));
}

double RECIPROCAL(double x) {
  precise double guess = 1 / x;
  UNROLL for (int newton = 0; newton < 2; ++newton) guess += guess * fma(-x, guess, 1);
  return guess;
}
#else
#define EXP exp
#define RECIPROCAL(x) (1 / (x))
#endif

#else  // Host C++, inside a namespace of its own and after kernels/host.hpp.

#define KERNEL(threads) static
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL
#define LOCAL
#define RESTRICT __restrict__
#define GROUP_SHARED static thread_local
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

#ifndef VULKAN
typedef REAL_TYPE real;
typedef GLOBAL const real* Source;
typedef GLOBAL real* Target;
typedef GLOBAL const Quad* QuadSource;
typedef LOCAL real* Staged;
#define AS_QUADS(pointer) ((GLOBAL Quad*)(pointer))
#define AT(pointer, index) (pointer)[index]
#define WORD_AT(pointer, index) ((GLOBAL unsigned*)(pointer))[index]
#define STAGE_OF(reals) enum { stage_quads = (reals) / 4 }
#define USE_STAGE(name)                        \
  GROUP_SHARED Quad name##_start[stage_quads]; \
  const Staged name = (Staged)name##_start
#define STAGED_AT(place, index) (place)[index]
#define LOAD_STAGED(from) (*(LOCAL const Quad*)(from))
#define STORE_STAGED(to, quad) (*(LOCAL Quad*)(to) = (quad))
#define STRUCT(name)        \
  typedef struct name name; \
  struct name
#define INOUT
#define TO_REAL(x) ((real)(x))
#define TO_UNSIGNED(x) ((unsigned)(x))
#define TO_INT(x) ((int)(x))
#define EXACT
#define RECIPROCAL(x) (1 / (x))
#endif

#define QUAD_AT(pointer, index) AT(AS_QUADS(pointer), index)
#define VEC_FMA(a, b, c) ((a) * (b) + (c))

INLINE int lesser(int a, int b) {
  return a < b ? a : b;
}

// For a >= 0 and b > 0, with no overflow near INT_MAX.
INLINE int divide_up(int a, int b) {
  return TO_INT((TO_UNSIGNED(a) + TO_UNSIGNED(b) - 1U) / TO_UNSIGNED(b));
}

#endif

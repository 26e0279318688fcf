// The kernel dialect: the subset of C that OpenCL C 1.2, CUDA C++, host C++ and Vulkan's GLSL
// share, plus the macros below for what they spell differently.
//
//   KERNEL(threads)     starts an entry point that runs in groups of exactly this many threads
//   INLINE              starts a helper; it is always inlined, so constant arguments fold
//   APART               starts a helper that is never inlined; only for the packed family
//   GLOBAL, LOCAL       the address space that a pointer refers to
//   RESTRICT            on arguments of entry points only: Oclgrind rejects it on inlined helpers
//   GROUP_ID, THREAD_ID the place in a one-dimensional launch
//   BARRIER()           waits for the group and orders its local memory
//   UNROLL, UNROLL_BY   precede a loop
//   PREFETCH(address)   asks for a cache line to be brought to L2; only for the packed family
//   OPAQUE(pointer)     hides how a pointer was worked out from the compiler, where HAS_OPAQUE
//   IN_REGISTER(v)      asks for a vec that was loaded to stay in a register
//   real                float, or double where the schedule has REAL_BYTES=8
//   Quad                four reals .x .y .z .w, aligned to their size; OpenCL reserves `quad`
//   ptrdiff_t           an integer as wide as a pointer
//   vec, VEC_*          VECTOR_WIDTH reals, for schedules that define a width; never on CUDA
//
// GLSL has no casts, and pointers only into global memory. So the tiled family and the checks use
// these in place of C's. They use no structs, which rusticl keeps in scratch memory.
//
//   Source, Target      a pointer to reals in global memory, to read and to write; p + n works
//   AT(p, i)            its real number i; QUAD_AT and WORD_AT count in quads and in 32-bit words
//   QuadSource          a pointer to quads, which AS_QUADS(p) makes of a Source
//   STAGE_OF(n)         at file scope: the group's local memory holds n reals
//   USE_STAGE(x)        at the top level of an entry point: names the start of that memory
//   Staged              a place in that memory; p + n works
//   STAGED_AT(p, i)     its real number i, a constant; LOAD_STAGED(p, i) reads a quad from there
//   STORE_STAGED(p, q)  writes the quad q at p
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
#define LOAD_STAGED(from, at)                                                     \
  Quad(STAGED_AT(from, at), STAGED_AT(from, (at) + 1), STAGED_AT(from, (at) + 2), \
       STAGED_AT(from, (at) + 3))
#define STORE_STAGED(to, quad)                                                           \
  STAGED_AT(to, 0) = (quad).x, STAGED_AT(to, 1) = (quad).y, STAGED_AT(to, 2) = (quad).z, \
                STAGED_AT(to, 3) = (quad).w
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
#define APART static __attribute__((noinline))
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

// GCC would add the lanes one by one.
INLINE REAL_TYPE VEC_TOTAL(const vec& value) {
  typedef REAL_TYPE Quarter __attribute__((vector_size(16)));
  Quarter quarters[sizeof(vec) / 16];
  __builtin_memcpy(quarters, &value, sizeof value);
  UNROLL for (unsigned count = sizeof(vec) / 32; count > 0; count /= 2) {
    UNROLL for (unsigned i = 0; i < count; ++i) quarters[i] += quarters[count + i];
  }
  REAL_TYPE total = quarters[0][0] + quarters[0][1];
  if (REAL_BYTES == 4) total += quarters[0][8 / REAL_BYTES] + quarters[0][12 / REAL_BYTES];
  return total;
}

// GCC would load the vector again for each FMA.
#if defined(__AVX512F__) || (defined(__AVX__) && REAL_BYTES * VECTOR_WIDTH <= 32)
#define IN_REGISTER(value) __asm__("" : "+v"(value))
#endif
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

#ifndef IN_REGISTER
#define IN_REGISTER(value) (void)(value)
#endif

// READS_AHEAD: whether a loop gains by carrying operands from one step to the next. Mesa's and
// Intel's compilers copy or spill them.
// LANE: THREAD_ID, for dividing. Mesa does not see that it is never negative, and repeats signed
// divisions inside loops. nvcc does see it, and takes more registers for unsigned ones.
#ifdef __CUDACC__
#define READS_AHEAD true
#define LANE THREAD_ID
#else
#define READS_AHEAD false
#define LANE TO_UNSIGNED(THREAD_ID)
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
// The casts keep rusticl from adding a constant index to the place's own, at run time.
#define STAGED_AT(place, index) (*(Staged)((LOCAL char*)(place) + (index)*REAL_BYTES))
#define LOAD_STAGED(from, at) ((LOCAL const Quad*)(from))[(at) / 4]
#define STORE_STAGED(to, quad) (*(LOCAL Quad*)(to) = (quad))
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

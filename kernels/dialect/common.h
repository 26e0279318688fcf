// The part of the dialect that follows an API's prelude, and that several APIs share.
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

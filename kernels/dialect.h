// The kernel dialect: the subset of C that OpenCL C 1.2, CUDA C++, host C++ and Vulkan's GLSL
// share, plus these macros for what they spell differently. dialect/ has one prelude for each API.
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
// GLSL has no casts, and pointers only into global memory. So the GPU families and the checks use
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
// REAL(1.5) is a literal of that type, since a device may refuse double literals. Not in GLSL.
#if REAL_BYTES == 8
#define REAL_TYPE double
#define REAL(literal) (literal)
#else
#define REAL_TYPE float
#define REAL(literal) (literal##F)
#endif

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#include "dialect/opencl.h"
#elif defined(__CUDACC__)
#include "dialect/cuda.h"
#elif defined(VULKAN)
#include "dialect/vulkan.h"
#else
#include "dialect/host.h"
#endif

#include "dialect/common.h"

#endif

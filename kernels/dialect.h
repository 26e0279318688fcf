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
//   PREFETCH(address)   hints that 16 floats will soon be needed; only for the packed family
//   Quad                four floats .x .y .z .w, aligned to 16 bytes; OpenCL reserves `quad`
//   vec, VEC_*          VECTOR_WIDTH floats, for schedules that define a width; never on CUDA
//
// Entry points take only `int` and `GLOBAL float*` arguments. a * b + c may become one FMA.
#ifndef FLOPCHECK_KERNELS_DIALECT_H
#define FLOPCHECK_KERNELS_DIALECT_H

#define PRAGMA(text) _Pragma(#text)
#define JOIN_EXPANDED(a, b) a##b
#define JOIN(a, b) JOIN_EXPANDED(a, b)

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)

#pragma OPENCL FP_CONTRACT ON
#define KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1)))
#define INLINE static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define RESTRICT restrict
#define LOCAL_QUADS(name, count) __local Quad name[count]
#define GROUP_ID ((int)get_group_id(0))
#define THREAD_ID ((int)get_local_id(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE)
#define UNROLL PRAGMA(unroll)
#define UNROLL_BY(count) PRAGMA(unroll count)
#define EXP(x) exp(x)
#define PREFETCH(address) prefetch(address, 1)
typedef float4 Quad;

#ifdef VECTOR_WIDTH
typedef JOIN(float, VECTOR_WIDTH) vec;
#define VEC_SPLAT(x) ((vec)(x))
#define VEC_LOAD(from) JOIN(vload, VECTOR_WIDTH)(0, from)
#define VEC_STORE(to, value) JOIN(vstore, VECTOR_WIDTH)(value, 0, to)
#define VEC_SHIFT_BITS(value, count) \
  JOIN(as_float, VECTOR_WIDTH)(JOIN(as_uint, VECTOR_WIDTH)(value) << (count))
#endif

#elif defined(__CUDACC__)

// Asking for 512 resident threads caps a thread at 128 registers, so that two of the largest
// groups share a multiprocessor and one computes while the other waits at its barrier.
#define KERNEL(threads) extern "C" __global__ __launch_bounds__(threads, 512 / (threads))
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
#define EXP(x) expf(x)
typedef float4 Quad;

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
#define UNROLL PRAGMA(GCC unroll 16)
#define UNROLL_BY(count) PRAGMA(GCC unroll count)
#define EXP(x) __builtin_expf(x)
#define PREFETCH(address) __builtin_prefetch(address, 0, 2)
struct __attribute__((aligned(16), may_alias)) Quad {
  float x, y, z, w;
};

#ifdef VECTOR_WIDTH
typedef float vec __attribute__((vector_size(4 * VECTOR_WIDTH)));
typedef float unaligned_vec __attribute__((vector_size(4 * VECTOR_WIDTH), aligned(4), may_alias));
typedef unsigned vec_bits __attribute__((vector_size(4 * VECTOR_WIDTH)));
#define VEC_SPLAT(x) ((x) - (vec{}))
#define VEC_LOAD(from) (*(const unaligned_vec*)(from))
#define VEC_STORE(to, value) (*(unaligned_vec*)(to) = (value))
#define VEC_SHIFT_BITS(value, count) ((vec)((vec_bits)(value) << (count)))
#endif

#endif

#define VEC_FMA(a, b, c) ((a) * (b) + (c))

INLINE int lesser(int a, int b) {
  return a < b ? a : b;
}

// For a >= 0 and b > 0, with no overflow near INT_MAX.
INLINE int divide_up(int a, int b) {
  return (int)(((unsigned)a + (unsigned)b - 1U) / (unsigned)b);
}

#endif

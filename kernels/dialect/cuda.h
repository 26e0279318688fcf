// The dialect in CUDA C++.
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

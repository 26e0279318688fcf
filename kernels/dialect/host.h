// The dialect in host C++. Include it inside a namespace of its own, after kernels/host.hpp.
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

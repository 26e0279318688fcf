// What the matrix family adds to the dialect: WMMA under CUDA, and cooperative matrices under
// Vulkan. Both hide which thread holds which number.
//
//   FRAG_M, FRAG_N, FRAG_K    the product that the LANES threads of a warp compute together
//   FragA, FragB, FragSum     its operands, of 16-bit numbers, and its f32 sums
//   Octet                     eight 16-bit numbers; places and steps count in these
//   OCTETS_OF(n), USE_OCTETS  the group's local memory, which is called `octets`
//   LOAD_A, LOAD_B            read an operand from there; the rows of both run along the depth
//   CLEAR, MULTIPLY, STORE_SUMS
//   FETCH, LAND, AWAIT_ALL    start a copy to local memory, end it, and wait for the thread's
//   copies
// clang-format off
#ifdef VULKAN

// The plugin sets these to a shape that the device has. Each size is 8 or 16.
layout(constant_id = 0) const int FRAG_M = 16;
layout(constant_id = 1) const int FRAG_N = 16;
layout(constant_id = 2) const int FRAG_K = 16;
layout(constant_id = 3) const int LANES = 32;
#ifdef INPUT_BF16
#define Narrow bfloat16_t
#else
#define Narrow float16_t
#endif
#define FragA coopmat<Narrow, gl_ScopeSubgroup, FRAG_M, FRAG_K, gl_MatrixUseA>
#define FragB coopmat<Narrow, gl_ScopeSubgroup, FRAG_K, FRAG_N, gl_MatrixUseB>
#define FragSum coopmat<float, gl_ScopeSubgroup, FRAG_M, FRAG_N, gl_MatrixUseAccumulator>
#define Octet uvec4
layout(buffer_reference, buffer_reference_align = 16) buffer Octets { uvec4 value; };
layout(buffer_reference, buffer_reference_align = 16) buffer Sums { float values[]; };
#define OCTET_AT(pointer, index) Octets(pointer)[index].value
#define OCTETS_OF(count) shared uvec4 octets[count]
#define USE_OCTETS
#define WARP_ID int(gl_SubgroupID)
#define LOAD_A(to, place, step) \
  coopMatLoad(to, octets, place, step, gl_CooperativeMatrixLayoutRowMajor)
#define LOAD_B(to, place, step) \
  coopMatLoad(to, octets, place, step, gl_CooperativeMatrixLayoutColumnMajor)
#define CLEAR(sum) sum = FragSum(0.0)
#define MULTIPLY(sum, a, b) sum = coopMatMulAdd(a, b, sum)
#define STORE_SUMS(target, at, step, sum) \
  coopMatStore(sum, Sums(target + (at)).values, 0, step, gl_CooperativeMatrixLayoutRowMajor)

#else

#include <mma.h>
namespace wmma = nvcuda::wmma;
#define FRAG_M 16
#define FRAG_N 16
#define FRAG_K 16
#define LANES 32
typedef uint4 Octet;
#define OCTET_AT(pointer, index) ((const Octet*)(pointer))[index]
#define OCTETS_OF(count) enum { octet_count = count }
#define USE_OCTETS __shared__ __align__(32) Octet octets[octet_count]
#define WARP_ID (THREAD_ID / LANES)
#define LOCAL_ADDRESS(place) ((unsigned)__cvta_generic_to_shared(octets + (place)))
#ifdef INPUT_BF16
typedef __nv_bfloat16 Narrow;
// For bf16, nvcc 13.0 forgets that the address is in shared memory, and loads word by word.
#define LOAD_SHARED(form, to, place, step)                                            \
  asm volatile("wmma.load." form ".m16n16k16.shared.bf16 {%0, %1, %2, %3}, [%4], %5;" \
               : "=r"(((unsigned*)&(to))[0]), "=r"(((unsigned*)&(to))[1]),            \
                 "=r"(((unsigned*)&(to))[2]), "=r"(((unsigned*)&(to))[3])             \
               : "r"(LOCAL_ADDRESS(place)), "r"(8 * (step)) : "memory")
#define LOAD_A(to, place, step) LOAD_SHARED("a.sync.aligned.row", to, place, step)
#define LOAD_B(to, place, step) LOAD_SHARED("b.sync.aligned.col", to, place, step)
#else
typedef __half Narrow;
#define LOAD_A(to, place, step) \
  wmma::load_matrix_sync(to, (const Narrow*)(octets + (place)), 8 * (step))
#define LOAD_B LOAD_A
#endif
typedef wmma::fragment<wmma::matrix_a, 16, 16, 16, Narrow, wmma::row_major> FragA;
typedef wmma::fragment<wmma::matrix_b, 16, 16, 16, Narrow, wmma::col_major> FragB;
typedef wmma::fragment<wmma::accumulator, 16, 16, 16, float> FragSum;
#define CLEAR(sum) wmma::fill_fragment(sum, 0.0F)
#define MULTIPLY(sum, a, b) wmma::mma_sync(sum, a, b, sum)
#define STORE_SUMS(target, at, step, sum) \
  wmma::store_matrix_sync((target) + (at), sum, step, wmma::mem_row_major)
#if __CUDA_ARCH__ >= 800
#define FETCH(held, place, source, index)                   \
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"  \
               :: "r"(LOCAL_ADDRESS(place)), "l"(&OCTET_AT(source, index)) : "memory")
#define LAND(held, place) (void)(held)
#define AWAIT_ALL() asm volatile("cp.async.wait_all;" ::: "memory")
#endif

#endif

// Without asynchronous copies, the octet waits in a register.
#ifndef FETCH
#define FETCH(held, place, source, index) held = OCTET_AT(source, index)
#define LAND(held, place) octets[place] = held
#define AWAIT_ALL()
#endif
// clang-format on

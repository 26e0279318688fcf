// The FMA probe's loop, written by hand, to show what a compiler's version of it loses.
#include "backends/cpu/plugin/libraries.hpp"

namespace flopcheck::cpu {

#ifdef __x86_64__
namespace {

constexpr int64_t assembly_lanes = 16;

// Registers 0 to 11 are the chains, 12 and 13 the factor and the addend. The chains start one apart
// and their sum is stored.
#define FMA_LOOP(v)                                                                              \
  asm volatile("vbroadcastss (%[terms]), %%" v "12\n vbroadcastss 4(%[terms]), %%" v             \
               "13\n"                                                                            \
               "vbroadcastss %[one], %%" v "14\n vmovups (%[starts]), %%" v                      \
               "0\n"                                                                             \
               "vmovaps %%" v "0, %%" v                                                          \
               "15\n"                                                                            \
               ".irp i,1,2,3,4,5,6,7,8,9,10,11\n"                                                \
               "  vaddps %%" v "14, %%" v "15, %%" v "15\n vmovaps %%" v "15, %%" v              \
               "\\i\n"                                                                           \
               ".endr\n"                                                                         \
               ".p2align 6\n"                                                                    \
               "1:\n"                                                                            \
               ".irp i,0,1,2,3,4,5,6,7,8,9,10,11\n"                                              \
               "  vfmadd213ps %%" v "13, %%" v "12, %%" v                                        \
               "\\i\n"                                                                           \
               ".endr\n"                                                                         \
               "sub $1, %[steps]\n jnz 1b\n"                                                     \
               ".irp i,1,2,3,4,5,6,7,8,9,10,11\n"                                                \
               "  vaddps %%" v "\\i, %%" v "0, %%" v                                             \
               "0\n"                                                                             \
               ".endr\n"                                                                         \
               "vmovups %%" v "0, (%[sums])\n vzeroupper\n"                                      \
               : [steps] "+&r"(steps)                                                            \
               : [terms] "r"(terms), [starts] "r"(starts), [sums] "r"(sums), [one] "m"(one)      \
               : "memory", "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", \
                 "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", "xmm13", "xmm14", "xmm15")

// NOLINTNEXTLINE(readability-non-const-parameter): the assembly writes the sums.
void run_chains(bool wide, int64_t steps, const float* terms, const float* starts, float* sums) {
  const float one = 1;
  if (wide) {
    FMA_LOOP("zmm");
    return;
  }
  FMA_LOOP("ymm");
}

}  // namespace

void bind_assembly(Step& step, const FlopcheckRoutine& routine, InstructionSet set,
                   ThreadPool& pool) {
  if (!asks_for(routine, "fma", "f32") || set.vector_width < 8) return;
  const FlopcheckArgument* at = routine.arguments;
  const ThreadPool::Task task = [width = int64_t{set.vector_width}, steps = at[0].value,
                                 terms = pointer_of(at[2]),
                                 sums = pointer_of(at[3])](int64_t group) {
    for (int64_t lane = 0; lane < assembly_lanes; lane += width) {
      run_chains(width == assembly_lanes, steps, terms, terms + 2 + lane,
                 sums + group * assembly_lanes + lane);
    }
  };
  step.library_version = set.name;
  step.run = [task, &pool, groups = static_cast<uint32_t>(at[1].value)] { pool.run(groups, task); };
}
#else
void bind_assembly(Step&, const FlopcheckRoutine&, InstructionSet, ThreadPool&) {}
#endif

}  // namespace flopcheck::cpu

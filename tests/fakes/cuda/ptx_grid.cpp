// The order in which a launch's threads run.
#include <algorithm>
#include <utility>

#include "tests/fakes/cuda/ptx.hpp"

namespace fake::ptx {
namespace {

// The threads of one warp that wait at each instruction.
using Places = std::map<int64_t, Mask>;

void broadcast(Register& to, uint64_t bits, bool wide) {
  if (wide) std::fill_n(to.as<uint64_t>(), warp_size, bits);
  if (!wide) std::fill_n(to.as<uint32_t>(), warp_size, static_cast<uint32_t>(bits));
}

Mask passing_guard(const Instruction& instruction, const Warp& warp) {
  const uint32_t* predicate = warp.registers[instruction.guard].as<uint32_t>();
  Mask passing = 0;
  for (int lane = 0; lane < warp_size; ++lane) passing |= Mask{predicate[lane] != 0} << lane;
  return instruction.guard_negated ? ~passing : passing;
}

// Runs each thread to its next barrier or its end, and gives those that are at a barrier. The
// threads that are furthest behind go first, so that those which a branch has parted meet again.
Places run_to_barrier(const Kernel& kernel, const Warp& warp, Places ready, bool& some_ended) {
  Places at_barrier;
  while (!ready.empty()) {
    auto [place, threads] = std::pair<int64_t, Mask>(*ready.begin());
    ready.erase(ready.begin());
    while (threads != 0 && (ready.empty() || place < ready.begin()->first)) {
      const Instruction& instruction = kernel.instructions[place++];
      const Mask taking =
          instruction.guard < 0 ? threads : threads & passing_guard(instruction, warp);
      if (taking == 0) continue;
      if (instruction.flow == Flow::next) {
        instruction.operation(instruction, warp, taking);
        continue;
      }
      if (instruction.flow == Flow::branch) ready[instruction.offset] |= taking;
      if (instruction.flow == Flow::barrier) at_barrier[place] |= taking;
      if (instruction.flow == Flow::exit) some_ended = true;
      threads &= ~taking;
    }
    if (threads != 0) ready[place] |= threads;
  }
  return at_barrier;
}

}  // namespace

// Each warp runs alone up to its next barrier, the most uneven order that a GPU may choose, and
// every other block runs them backwards. A missing barrier then gives a wrong answer. So that it
// does in a block of one warp too, that runs in halves.
void run_grid(CUcontext context, const Kernel& kernel, std::span<const uint64_t> arguments,
              unsigned blocks, unsigned threads) {
  const unsigned width = threads > warp_size ? warp_size : warp_size / 2;
  const unsigned warps = (threads + width - 1) / width;
  static std::vector<Register> registers;
  registers.resize(std::max<size_t>(registers.size(), warps * kernel.register_count));
  std::vector<char> shared(kernel.shared_bytes);
  std::vector<std::vector<PendingCopy>> copies(warps);
  const auto warp_at = [&](unsigned index) {
    return Warp{&registers[index * kernel.register_count], shared, context, copies[index]};
  };
  for (unsigned index = 0; index < warps; ++index) {
    Register* own = warp_at(index).registers;
    for (const auto& [place, bits, wide] : kernel.constants) broadcast(own[place], bits, wide);
    for (size_t i = 0; i < arguments.size(); ++i)
      broadcast(own[kernel.parameters[i].place], arguments[i], kernel.parameters[i].wide);
    std::iota(own[thread_register].as<uint32_t>(), own[thread_register].as<uint32_t>() + warp_size,
              index * width);
  }

  for (unsigned block = 0; block < blocks; ++block) {
    std::ranges::fill(shared, filler);
    std::vector<Places> waiting(warps);
    for (unsigned index = 0; index < warps; ++index) {
      broadcast(warp_at(index).registers[block_register], block, false);
      waiting[index][0] = ~Mask{0} >> (warp_size - std::min(width, threads - index * width));
    }
    for (bool some_ended = false; !some_ended;) {
      for (unsigned turn = 0; turn < warps; ++turn) {
        const unsigned index = block % 2 == 0 ? turn : warps - 1 - turn;
        waiting[index] = run_to_barrier(kernel, warp_at(index), waiting[index], some_ended);
      }
    }
    require(std::ranges::all_of(waiting, &Places::empty), CUDA_ERROR_LAUNCH_FAILED);
  }
}

}  // namespace fake::ptx

#include "tests/fakes/cuda/fibres.hpp"

#include <ucontext.h>

#include <array>
#include <csetjmp>
#include <csignal>

#include "kernels/host.hpp"
#include "tests/fakes/cuda/driver.hpp"

namespace fake {
namespace {

using flopcheck::host_kernel::place;

struct Fibre {
  ucontext_t context;
  bool finished;
  std::array<char, 64 << 10> stack;
};

// The kernels are compiled to trap on a misaligned access: SIGILL on x86, SIGTRAP on Arm.
constexpr std::array trapped_signals = {SIGSEGV, SIGILL, SIGTRAP};

std::vector<Fibre> fibres;
ucontext_t scheduler;
const std::function<void()>* thread_body = nullptr;
sigjmp_buf on_fault;

void barrier() {
  swapcontext(&fibres[place.thread].context, &scheduler);
}

void start() {
  (*thread_body)();
  fibres[place.thread].finished = true;
}

void prepare(Fibre& fibre) {
  getcontext(&fibre.context);
  fibre.context.uc_stack = {fibre.stack.data(), 0, fibre.stack.size()};
  fibre.context.uc_link = &scheduler;
  fibre.finished = false;
  makecontext(&fibre.context, start, 0);
}

// Each thread runs alone up to its next barrier, the most uneven order that a GPU may choose, and
// every other block runs them backwards. A missing barrier then gives a wrong answer.
CUresult run_blocks(unsigned blocks, unsigned threads) {
  for (unsigned block = 0; block < blocks; ++block) {
    for (unsigned thread = 0; thread < threads; ++thread) prepare(fibres[thread]);
    for (unsigned finished = 0; finished < threads;) {
      for (unsigned turn = 0; turn < threads; ++turn) {
        const unsigned thread = block % 2 == 0 ? turn : threads - 1 - turn;
        place = {static_cast<int>(block), static_cast<int>(thread), barrier};
        swapcontext(&scheduler, &fibres[thread].context);
        if (fibres[thread].finished) ++finished;
      }
      if (finished > 0 && finished < threads) return CUDA_ERROR_LAUNCH_FAILED;
    }
  }
  return CUDA_SUCCESS;
}

CUresult run_trapping(unsigned blocks, unsigned threads) {
  const int signal = sigsetjmp(on_fault, 1);
  if (signal == 0) return run_blocks(blocks, threads);
  return signal == SIGSEGV ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_ERROR_MISALIGNED_ADDRESS;
}

}  // namespace

void run_grid(unsigned blocks, unsigned threads, const std::function<void()>& thread) {
  if (fibres.size() < threads) fibres.resize(threads);
  thread_body = &thread;
  struct sigaction trap {};
  trap.sa_handler = [](int signal) { siglongjmp(on_fault, signal); };
  std::array<struct sigaction, trapped_signals.size()> before{};
  for (size_t i = 0; i < before.size(); ++i) sigaction(trapped_signals[i], &trap, &before[i]);
  const CUresult result = run_trapping(blocks, threads);
  for (size_t i = 0; i < before.size(); ++i) sigaction(trapped_signals[i], &before[i], nullptr);
  require(result == CUDA_SUCCESS, result);
}

}  // namespace fake

// Runs nvcc's PTX on the host, one warp at a time.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "tests/fakes/cuda/driver.hpp"

namespace fake::ptx {

inline constexpr int warp_size = 32;
using Mask = uint32_t;  // One bit for each thread of a warp.
inline constexpr Mask whole_warp = ~Mask{0};

// A register of every thread of a warp. Constants and parameters get one too.
struct alignas(64) Register {
  template <typename Value>
  Value* as() {
    return reinterpret_cast<Value*>(bytes.data());
  }
  std::array<char, warp_size * sizeof(uint64_t)> bytes;
};

// A cp.async that has not been waited for.
struct PendingCopy {
  uint32_t to;
  uint64_t from;
};

// What an instruction can reach.
struct Warp {
  Register* registers;
  std::span<char> shared;
  CUcontext context;
  std::vector<PendingCopy>& copies;
};

struct Instruction;
using Operation = void (*)(const Instruction& instruction, const Warp& warp, Mask threads);
enum class Flow { next, branch, barrier, exit };

struct Instruction {
  Operation operation = nullptr;
  Flow flow = Flow::next;
  std::array<int, 32> operands{};  // Registers, in the order of the text.
  int64_t offset = 0;              // Of an address, or the place that a branch leads to.
  int64_t earlier_offset = 0;      // Of the first address, where there are two.
  int guard = -1;                  // The predicate's register, if there is one.
  bool guard_negated = false;
};

struct Constant {
  int place;
  uint64_t bits;
  bool wide;
};

struct Kernel {
  std::vector<Instruction> instructions;
  std::vector<Constant> constants;
  std::vector<Constant> parameters;  // Their bits come with the launch.
  int register_count = 0;
  int max_threads = 0;
  int shared_bytes = 0;
};

inline constexpr int thread_register = 0;
inline constexpr int block_register = 1;

template <typename Value>
Value* lanes(const Instruction& instruction, const Warp& warp, size_t operand) {
  return warp.registers[instruction.operands[operand]].as<Value>();
}

using Forms = std::map<std::string, Operation, std::less<>>;
// Those of wmma and cp.async.
Forms matrix_forms();
inline constexpr const char* store_of_sums = "wmma.store.d.sync.aligned.row.m16n16k16.global.f32";

// Null if this form has not been taught to the test driver.
Operation find_operation(std::string_view form);

// `text` runs from ".entry" to the end of the kernel. An unknown form is named on standard error
// and refused as invalid PTX.
Kernel parse_kernel(std::string_view text);

// Throws a Refusal with the code that a GPU would give for a bad address, a misaligned one or a
// barrier that some threads skip.
void run_grid(CUcontext context, const Kernel& kernel, std::span<const uint64_t> arguments,
              unsigned blocks, unsigned threads);

}  // namespace fake::ptx

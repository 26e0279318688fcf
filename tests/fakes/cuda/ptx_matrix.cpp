// wmma and cp.async. PTX leaves open which thread holds which element of a fragment, so any layout
// will do. Here the first registers hold the 16 by 16 in order, with a row for each depth of B.
#include <algorithm>
#include <bit>
#include <cstring>

#include "tests/fakes/cuda/ptx.hpp"

namespace fake::ptx {
namespace {

constexpr int side = 16;
using Row = std::array<float, side>;
using Square = std::array<Row, side>;

using Bits = std::array<std::array<uint16_t, side>, side>;

constexpr size_t register_bytes = warp_size * sizeof(uint32_t);

// A fragment is the bytes of a Square or of Bits, in as many registers as they fill.
template <typename Fragment>
Fragment read(const Instruction& instruction, const Warp& warp, size_t first) {
  Fragment whole;
  for (size_t at = 0; at < sizeof whole; at += register_bytes)
    std::memcpy(reinterpret_cast<char*>(&whole) + at, lanes<char>(instruction, warp, first++),
                register_bytes);
  return whole;
}

template <typename Fragment>
void write(const Fragment& whole, const Instruction& instruction, const Warp& warp) {
  for (size_t at = 0; at < sizeof whole; at += register_bytes)
    std::memcpy(lanes<char>(instruction, warp, at / register_bytes),
                reinterpret_cast<const char*>(&whole) + at, register_bytes);
}

// Moves the exponent of an f16 to a float's. An infinity or a NaN stays one.
float widen(uint32_t bits, bool bf16) {
  if (bf16) return std::bit_cast<float>(bits << 16U);
  const uint32_t special = (bits & 0x7C00U) == 0x7C00U ? 0x7F800000U : 0;
  return std::bit_cast<float>((bits & 0x8000U) << 16U | (bits & 0x7FFFU) << 13U | special) *
         0x1p112F;
}

Square widen(const Bits& bits, bool bf16) {
  Square rows;
  for (int r = 0; r < side; ++r) {
    for (int c = 0; c < side; ++c) rows[r][c] = widen(bits[r][c], bf16);
  }
  return rows;
}

// An operand of f16 has room for floats.
template <bool bf16>
Square read_operand(const Instruction& instruction, const Warp& warp, size_t first) {
  if constexpr (bf16) return widen(read<Bits>(instruction, warp, first), true);
  return read<Square>(instruction, warp, first);
}

constexpr size_t operand_registers(bool bf16) {
  return bf16 ? 4 : 8;
}

template <bool bf16, bool is_b>
void load_fragment(const Instruction& instruction, const Warp& warp, Mask threads) {
  constexpr size_t registers = operand_registers(bf16);
  require(threads == whole_warp, CUDA_ERROR_LAUNCH_FAILED);
  const uint32_t start = lanes<uint32_t>(instruction, warp, registers)[0] + instruction.offset;
  const size_t step = size_t{2} * lanes<uint32_t>(instruction, warp, registers + 1)[0];
  require(start % 32 == 0 && step % 16 == 0, CUDA_ERROR_MISALIGNED_ADDRESS);
  require(start + 15 * step + 32 <= warp.shared.size(), CUDA_ERROR_ILLEGAL_ADDRESS);
  Bits rows;
  for (int line = 0; line < side; ++line) {
    std::array<uint16_t, side> bits;
    std::memcpy(bits.data(), &warp.shared[start + line * step], sizeof bits);
    for (int k = 0; k < side; ++k) (is_b ? rows[k][line] : rows[line][k]) = bits[k];
  }
  bf16 ? write(rows, instruction, warp) : write(widen(rows, false), instruction, warp);
}

// How many products a tensor core adds at once, and the bits that it keeps below a float's last.
// Khattak and Mikaitis measured these.
struct Adder {
  int block, spare_bits;
};

Adder adder_of(int architecture) {
  if (architecture < 75) return {4, 0};
  return architecture < 90 ? Adder{8, 1} : Adder{16, 2};
}

float power_of(float value) {
  return std::bit_cast<float>(std::bit_cast<uint32_t>(value) & 0x7F800000U);
}

// A block's products and the sum so far are aligned to the largest exponent and cut off there. They
// are added exactly, and the result is cut to a float. A NaN in any of them spoils the sum.
#if defined(__x86_64__) && defined(__ELF__) && !defined(__clang__)
__attribute__((target_clones("avx512f", "avx2", "default"), optimize("O3")))
#endif
void add_products(const Square& a, const Square& b, Adder adder, Square& sums) {
  for (int r = 0; r < side; ++r) {
    for (int first = 0; first < side; first += adder.block) {
      Row top, scale, spoiled;
      // A block's sum can pass 2^31, and half of one cannot.
      std::array<std::array<int32_t, side>, 2> halves{};
      for (int c = 0; c < side; ++c) {
        top[c] = std::max(power_of(sums[r][c]), 0x1p-100F);
        spoiled[c] = 0 * sums[r][c];
      }
      for (int k = first; k < first + adder.block; ++k) {
#pragma GCC unroll 1
        for (int c = 0; c < side; ++c) {
          const float power = power_of(a[r][k]) * power_of(b[k][c]);
          top[c] = power > top[c] ? power : top[c];
          spoiled[c] += 0 * power;
        }
      }
      for (int c = 0; c < side; ++c) {
        scale[c] = static_cast<float>(1 << (23 + adder.spare_bits)) / top[c];
        halves[0][c] = static_cast<int32_t>(sums[r][c] * scale[c]);
      }
      for (int k = first; k < first + adder.block; ++k) {
#pragma GCC unroll 1
        for (int c = 0; c < side; ++c)
          halves[k % 2][c] += static_cast<int32_t>(a[r][k] * b[k][c] * scale[c]);
      }
      for (int c = 0; c < side; ++c) {
        const double exact = static_cast<double>(halves[0][c]) + halves[1][c];
        const auto cut = std::bit_cast<double>(std::bit_cast<uint64_t>(exact) >> 29U << 29U);
        sums[r][c] = static_cast<float>(cut) / scale[c] + spoiled[c];
      }
    }
  }
}

template <bool bf16>
void multiply_fragments(const Instruction& instruction, const Warp& warp, Mask threads) {
  constexpr size_t registers = operand_registers(bf16);
  require(threads == whole_warp, CUDA_ERROR_LAUNCH_FAILED);
  static const Adder adder = adder_of(architectures().at(warp.context->device));
  static const bool is_faulty =
      setting_for(warp.context->device, bf16 ? "FAKE_CUDA_BF16_WRONG" : "FAKE_CUDA_F16_WRONG", 0) !=
      0;
  Square a = read_operand<bf16>(instruction, warp, 8);
  auto sums = read<Square>(instruction, warp, 8 + 2 * registers);
  // One multiplier loses the sign, which the probe's zeros and ones cannot show.
  if (is_faulty) a[3][5] = std::abs(a[3][5]);
  add_products(a, read_operand<bf16>(instruction, warp, 8 + registers), adder, sums);
  write(sums, instruction, warp);
}

void store_fragment(const Instruction& instruction, const Warp& warp, Mask threads) {
  require(threads == whole_warp, CUDA_ERROR_LAUNCH_FAILED);
  const uint64_t start = lanes<uint64_t>(instruction, warp, 0)[0] + instruction.offset;
  const uint64_t step = uint64_t{4} * lanes<uint32_t>(instruction, warp, 9)[0];
  require(start % 32 == 0 && step % 16 == 0, CUDA_ERROR_MISALIGNED_ADDRESS);
  const auto sums = read<Square>(instruction, warp, 1);
  for (int r = 0; r < side; ++r)
    std::memcpy(touch(warp.context, start + r * step, sizeof(Row), Access::write), &sums[r],
                sizeof(Row));
}

constexpr size_t copied_bytes = 16;

// At its worst: the place is spoiled at once, and the data comes only with the wait.
void start_copy(const Instruction& instruction, const Warp& warp, Mask threads) {
  for (; threads != 0; threads &= threads - 1) {
    const int lane = std::countr_zero(threads);
    const auto to = static_cast<uint32_t>(lanes<uint32_t>(instruction, warp, 0)[lane] +
                                          instruction.earlier_offset);
    const uint64_t from = lanes<uint64_t>(instruction, warp, 1)[lane] + instruction.offset;
    require(to % copied_bytes == 0 && from % copied_bytes == 0, CUDA_ERROR_MISALIGNED_ADDRESS);
    require(to + copied_bytes <= warp.shared.size(), CUDA_ERROR_ILLEGAL_ADDRESS);
    std::memset(&warp.shared[to], filler, copied_bytes);
    warp.copies.push_back({to, from});
  }
}

void finish_copies(const Instruction& /*instruction*/, const Warp& warp, Mask /*threads*/) {
  for (const auto [to, from] : warp.copies)
    std::memcpy(&warp.shared[to], touch(warp.context, from, copied_bytes, Access::read),
                copied_bytes);
  warp.copies.clear();
}

}  // namespace

Forms matrix_forms() {
  return {{"wmma.load.a.sync.aligned.row.m16n16k16.shared.f16", load_fragment<false, false>},
          {"wmma.load.b.sync.aligned.col.m16n16k16.shared.f16", load_fragment<false, true>},
          {"wmma.load.a.sync.aligned.row.m16n16k16.shared.bf16", load_fragment<true, false>},
          {"wmma.load.b.sync.aligned.col.m16n16k16.shared.bf16", load_fragment<true, true>},
          {"wmma.mma.sync.aligned.row.col.m16n16k16.f32.f32", multiply_fragments<false>},
          {"wmma.mma.sync.aligned.row.col.m16n16k16.f32.bf16.bf16.f32", multiply_fragments<true>},
          {store_of_sums, store_fragment},
          {"cp.async.cg.shared.global", start_copy},
          {"cp.async.wait_all", finish_copies}};
}

}  // namespace fake::ptx

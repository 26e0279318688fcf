// What each form of instruction does, as NVIDIA's PTX manual defines it.
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "tests/fakes/cuda/ptx.hpp"

namespace fake::ptx {
namespace {

using u32 = uint32_t;
using u64 = uint64_t;
using s32 = int32_t;
using s64 = int64_t;
using Predicate = u32;

template <typename Body>
void for_threads(Mask threads, const Body& body) {
  for (; threads != 0; threads &= threads - 1) body(std::countr_zero(threads));
}

template <typename Value>
void assign(Value* to, const std::array<Value, warp_size>& values, Mask threads) {
  if (threads == whole_warp) {
    std::memcpy(to, values.data(), sizeof values);
  } else {
    for_threads(threads, [&](int lane) { to[lane] = values[lane]; });
  }
}

// The operation that sets the first operand to `function` of the others, in each thread.
template <typename Result, typename... Inputs, typename Function>
Operation each(Function /*function*/) {
  return [](const Instruction& instruction, const Warp& warp, Mask threads) {
    std::array<Result, warp_size> results;
    const auto compute = [&](const Inputs*... inputs) {
      for (int lane = 0; lane < warp_size; ++lane)
        results[lane] = static_cast<Result>(Function()(inputs[lane]...));
    };
    [&]<size_t... index>(std::index_sequence<index...>) {
      compute(lanes<Inputs>(instruction, warp, index + 1)...);
    }
    (std::index_sequence_for<Inputs...>());
    assign(lanes<Result>(instruction, warp, 0), results, threads);
  };
}

// Nearly all of the time goes here, and without the instruction each lane is a call of libm.
#if defined(__x86_64__) && defined(__ELF__) && !defined(__clang__)
__attribute__((target_clones("fma", "default")))
#endif
void multiply_add(const Instruction& instruction, const Warp& warp, Mask threads) {
  const float* a = lanes<float>(instruction, warp, 1);
  const float* b = lanes<float>(instruction, warp, 2);
  const float* c = lanes<float>(instruction, warp, 3);
  std::array<float, warp_size> results;
  for (int lane = 0; lane < warp_size; ++lane) results[lane] = std::fma(a[lane], b[lane], c[lane]);
  assign(lanes<float>(instruction, warp, 0), results, threads);
}

float multiply_add_rounding_down(float a, float b, float c) {
  const double exact = std::fma(double{a}, double{b}, double{c});
  const auto nearest = static_cast<float>(exact);
  return nearest > exact ? std::nextafter(nearest, -INFINITY) : nearest;
}

void split_halves(const Instruction& instruction, const Warp& warp, Mask threads) {
  for_threads(threads, [&](int lane) {
    const u64 whole = lanes<u64>(instruction, warp, 2)[lane];
    lanes<u32>(instruction, warp, 0)[lane] = static_cast<u32>(whole);
    lanes<u32>(instruction, warp, 1)[lane] = static_cast<u32>(whole >> 32U);
  });
}

enum class Space { shared, global };

// A load has its address after its registers, and a store before them.
template <Access access, Space space, typename Value, size_t count>
void transfer(const Instruction& instruction, const Warp& warp, Mask threads) {
  constexpr size_t bytes = count * sizeof(Value);
  constexpr bool loads = access == Access::read;
  using Address = std::conditional_t<space == Space::shared, u32, u64>;
  const Address* bases = lanes<Address>(instruction, warp, loads ? count : 0);
  std::array<Value*, count> registers{};
  for (size_t i = 0; i < count; ++i) registers[i] = lanes<Value>(instruction, warp, i + !loads);
  // Most of a memory test is whole warps at consecutive addresses.
  if (space == Space::global && count == 1 && threads == whole_warp && bases[0] % bytes == 0 &&
      instruction.offset % bytes == 0 &&
      std::adjacent_find(bases, bases + warp_size, [](Address one, Address next) {
        return next != one + bytes;
      }) == bases + warp_size) {
    void* memory = touch(warp.context, bases[0] + instruction.offset, warp_size * bytes, access);
    std::memcpy(loads ? registers[0] : memory, loads ? memory : registers[0], warp_size * bytes);
    return;
  }
  for_threads(threads, [&](int lane) {
    const u64 address = static_cast<Address>(bases[lane] + instruction.offset);
    require(address % bytes == 0, CUDA_ERROR_MISALIGNED_ADDRESS);
    if constexpr (space == Space::shared)
      require(address + bytes <= warp.shared.size(), CUDA_ERROR_ILLEGAL_ADDRESS);
    auto* memory = reinterpret_cast<Value*>(space == Space::shared
                                                ? &warp.shared[address]
                                                : touch(warp.context, address, bytes, access));
    for (size_t i = 0; i < count; ++i)
      (loads ? registers[i][lane] : memory[i]) = loads ? memory[i] : registers[i][lane];
  });
}

void add(Forms& forms, const std::string& name, std::string_view types, Operation operation) {
  const std::string stem = name + ".";
  for (const std::string& type : flopcheck::split(types, " ")) forms[stem + type] = operation;
}

template <typename Value, size_t count>
void add_transfers(Forms& forms, const std::string& vector, std::string_view types) {
  for (const char* load : {"ld.global", "ld.global.nc"})
    add(forms, load + vector, types, transfer<Access::read, Space::global, Value, count>);
  add(forms, "st.global" + vector, types, transfer<Access::write, Space::global, Value, count>);
  add(forms, "ld.shared" + vector, types, transfer<Access::read, Space::shared, Value, count>);
  add(forms, "st.shared" + vector, types, transfer<Access::write, Space::shared, Value, count>);
}

// The forms that do not care what the bits mean. Integers wrap around.
template <typename Bits>
void add_bitwise(Forms& forms, const std::string& types) {
  constexpr u32 width = 8 * sizeof(Bits);
  for (const char* name : {"mov", "ld.param", "cvta.to.global"})
    add(forms, name, types, each<Bits, Bits>(std::identity()));
  add(forms, "selp", types,
      each<Bits, Bits, Bits, Predicate>([](Bits a, Bits b, Predicate p) { return p ? a : b; }));
  add_transfers<Bits, 1>(forms, "", types);
  add_transfers<Bits, 2>(forms, ".v2", types);
  add_transfers<Bits, 4>(forms, ".v4", types);
  const std::string whole = types.substr(0, types.rfind(' '));
  add(forms, "add", whole, each<Bits, Bits, Bits>(std::plus()));
  add(forms, "sub", whole, each<Bits, Bits, Bits>(std::minus()));
  add(forms, "neg", whole, each<Bits, Bits>(std::negate()));
  add(forms, "mul.lo", whole, each<Bits, Bits, Bits>(std::multiplies()));
  add(forms, "mad.lo", whole,
      each<Bits, Bits, Bits, Bits>([](Bits a, Bits b, Bits c) { return a * b + c; }));
  add(forms, "and", whole, each<Bits, Bits, Bits>(std::bit_and()));
  add(forms, "or", whole, each<Bits, Bits, Bits>(std::bit_or()));
  add(forms, "xor", whole, each<Bits, Bits, Bits>(std::bit_xor()));
  add(forms, "not", whole, each<Bits, Bits>(std::bit_not()));
  add(forms, "shl", whole,
      each<Bits, Bits, u32>([](Bits a, u32 by) { return by < width ? a << by : 0; }));
}

template <typename Value>
void add_comparisons(Forms& forms, std::string_view types) {
  add(forms, "setp.eq", types, each<Predicate, Value, Value>(std::equal_to()));
  add(forms, "setp.lt", types, each<Predicate, Value, Value>(std::less()));
  add(forms, "setp.le", types, each<Predicate, Value, Value>(std::less_equal()));
  add(forms, "setp.gt", types, each<Predicate, Value, Value>(std::greater()));
  add(forms, "setp.ge", types, each<Predicate, Value, Value>(std::greater_equal()));
  add(forms, "setp.ne", types,
      each<Predicate, Value, Value>([](Value a, Value b) { return a < b || b < a; }));
}

// Threads that are switched off compute too, so no input may trap.
template <typename Value, typename Wide>
void add_integers(Forms& forms, std::string_view types) {
  add_comparisons<Value>(forms, types);
  add(forms, "min", types,
      each<Value, Value, Value>([](Value a, Value b) { return a < b ? a : b; }));
  add(forms, "max", types,
      each<Value, Value, Value>([](Value a, Value b) { return a < b ? b : a; }));
  add(forms, "div", types,
      each<Value, Value, Value>([](Wide a, Wide b) { return b == 0 ? 0 : a / b; }));
  add(forms, "rem", types,
      each<Value, Value, Value>([](Wide a, Wide b) { return b == 0 ? 0 : a % b; }));
  add(forms, "shr", types,
      each<Value, Value, u32>([](Wide a, u32 by) { return a >> std::min(by, 32U); }));
  add(forms, "mul.wide", types, each<Wide, Value, Value>([](Wide a, Wide b) { return a * b; }));
  add(forms, "mad.wide", types,
      each<u64, Value, Value, u64>([](Wide a, Wide b, u64 c) { return a * b + c; }));
  for (const char* name : {"cvt.s64", "cvt.u64"})
    add(forms, name, types, each<Wide, Value>(std::identity()));
  add(forms, "cvt.rn.f32", types, each<float, Value>(std::identity()));
  add(forms, "cvt.rn.f64", types, each<double, Value>(std::identity()));
}

template <typename Real>
void add_reals(Forms& forms, std::string_view type) {
  add_comparisons<Real>(forms, type);
  add(forms, "setp.geu", type,
      each<Predicate, Real, Real>([](Real a, Real b) { return !(a < b); }));
  for (const std::string rounding : {"", ".rn"}) {
    add(forms, "add" + rounding, type, each<Real, Real, Real>(std::plus()));
    add(forms, "sub" + rounding, type, each<Real, Real, Real>(std::minus()));
    add(forms, "mul" + rounding, type, each<Real, Real, Real>(std::multiplies()));
  }
  add(forms, "div.rn", type, each<Real, Real, Real>(std::divides()));
  add(forms, "rcp.rn", type, each<Real, Real>([](Real a) { return 1 / a; }));
  add(forms, "neg", type, each<Real, Real>(std::negate()));
  add(forms, "abs", type, each<Real, Real>([](Real a) { return std::abs(a); }));
}

Forms all_forms() {
  Forms forms = {
      {"fma.rn.f32", multiply_add},
      {"fma.rm.f32", each<float, float, float, float>(
                         [](auto... inputs) { return multiply_add_rounding_down(inputs...); })},
      {"fma.rn.f64",
       each<double, double, double, double>([](auto... inputs) { return std::fma(inputs...); })},
      {"ex2.approx.ftz.f32",
       each<float, float>([](float a) { return a < -126 ? 0 : std::exp2(a); })},
      {"cvt.sat.f32.f32", each<float, float>([](float a) { return a > 0 ? std::min(a, 1.F) : 0; })},
      {"cvt.u32.u64", each<u32, u64>(std::identity())},
      {"mov.b64.split", split_halves},
      {"mov.b64.join", each<u64, u32, u32>([](u64 low, u64 high) { return low | high << 32U; })},
      {"mov.pred", each<Predicate, Predicate>([](Predicate p) { return p != 0; })},
      {"and.pred", each<Predicate, Predicate, Predicate>(std::bit_and())},
      {"or.pred", each<Predicate, Predicate, Predicate>(std::bit_or())},
      {"xor.pred", each<Predicate, Predicate, Predicate>(std::bit_xor())},
      {"not.pred", each<Predicate, Predicate>(std::logical_not())}};
  forms.merge(matrix_forms());
  add_bitwise<u32>(forms, "b32 s32 u32 f32");
  add_bitwise<u64>(forms, "b64 s64 u64 f64");
  add_integers<s32, s64>(forms, "s32");
  add_integers<u32, u64>(forms, "u32 b32");
  add_reals<float>(forms, "f32");
  add_reals<double>(forms, "f64");
  return forms;
}

}  // namespace

Operation find_operation(std::string_view form) {
  static const Forms forms = all_forms();
  const auto found = forms.find(form);
  return found == forms.end() ? nullptr : found->second;
}

}  // namespace fake::ptx

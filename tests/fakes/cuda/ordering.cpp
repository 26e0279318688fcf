// Which work is complete, and when it really runs. Work counts as complete only once the program
// has waited for it, or for something that must follow it. So a missing wait gives a wrong answer
// every time, and not only when the GPU happens to be slow.
#include <algorithm>
#include <utility>

#include "tests/fakes/cuda/driver.hpp"

namespace fake {
namespace {

constexpr size_t least_stuck_bytes = 4 << 20;
constexpr size_t stuck_offset = 0x123450;

bool unchanged(const Versions& versions) {
  return std::ranges::all_of(versions,
                             [](const auto& then) { return then.first->writes == then.second; });
}

void repeat(Effect& effect) {
  if (unchanged(effect.outputs)) return;
  const char* next = effect.stored.data();
  for (const std::span<char> store : effect.stores) {
    std::copy_n(next, store.size(), store.data());
    next += store.size();
  }
  for (auto& [allocation, writes] : effect.outputs) writes = ++allocation->writes;
}

void execute(CUcontext context, const Work& work) {
  const auto known = context->effects.find(work.key);
  if (known != context->effects.end() && unchanged(known->second.inputs))
    return repeat(known->second);
  Versions before;
  for (auto& [address, allocation] : context->memory) {
    allocation.reads = 0;
    before.emplace_back(&allocation, allocation.writes);
  }
  context->stores.clear();
  work.execute();
  if (work.key.empty() || !work.repeats) return;
  Effect effect{.stores = context->stores};
  for (const auto& [allocation, writes] : before) {
    if (allocation->reads > 0) effect.inputs.emplace_back(allocation, writes);
    if (allocation->writes != writes) effect.outputs.emplace_back(allocation, allocation->writes);
  }
  for (const std::span<char> store : effect.stores)
    effect.stored.insert(effect.stored.end(), store.begin(), store.end());
  context->effects[work.key] = std::move(effect);
}

// What a faulty card does to the work that it has just run.
void damage(CUcontext context, const Work& work) {
  static const auto every =
      static_cast<uint64_t>(setting_for(context->device, "FAKE_CUDA_WRONG_EVERY", 0));
  if (every > 0 && work.product != 0 && ++context->products % every == 0)
    *touch(context, work.product + 2, 1, Access::write) ^= 1;
  static const auto bit = static_cast<int>(setting_for(context->device, "FAKE_CUDA_STUCK_BIT", -1));
  if (bit < 0) return;
  const auto holder = std::find_if(
      context->memory.rbegin(), context->memory.rend(),
      [](const auto& entry) { return entry.second.bytes.size() >= least_stuck_bytes; });
  if (holder == context->memory.rend()) return;
  char& byte = holder->second.bytes[stuck_offset + bit / 8];
  const int mask = 1 << bit % 8;
  byte = static_cast<char>(setting("FAKE_CUDA_STUCK_AT", 1) == 0 ? byte & ~mask : byte | mask);
}

// Kernels wait until their results are read, which keeps the emulation out of the timed slices.
template <typename IsDue>
void complete_where(CUcontext context, const IsDue& is_due) {
  bool has_copy = false;
  std::vector<Queued> left;
  for (size_t index = 0; index < context->queued.size(); ++index) {
    const Queued& entry = context->queued[index];
    if (!is_due(index)) {
      left.push_back(entry);
    } else if (entry.work != nullptr) {
      context->owed.push_back(entry.work);
      has_copy = has_copy || entry.work->key.empty();
    }
  }
  context->queued = std::move(left);
  if (has_copy) catch_up(context);
}

}  // namespace

void complete(CUcontext context, Mark mark) {
  std::map<CUstream, uint64_t> due_until = {{mark.stream, mark.number}};
  const auto raise = [&](Mark to) {
    due_until[to.stream] = std::max(due_until[to.stream], to.number);
  };
  bool blocking_streams_due = false;
  std::vector<bool> due(context->queued.size());
  for (size_t index = due.size(); index-- > 0;) {
    const auto& [own, blocking, work, after] = context->queued[index];
    due[index] = own.number <= due_until[own.stream] || (blocking && blocking_streams_due);
    if (!due[index]) continue;
    raise(own);
    raise(after);
    if (blocking) raise({nullptr, own.number});
    blocking_streams_due = blocking_streams_due || own.stream == nullptr;
  }
  complete_where(context, [&](size_t index) { return due[index]; });
}

void complete_all(CUcontext context) {
  complete_where(context, [](size_t /*index*/) { return true; });
}

void catch_up(CUcontext context) {
  try {
    for (const SharedWork& work : std::exchange(context->owed, {})) {
      execute(context, *work);
      damage(context, *work);
    }
  } catch (const Refusal& fault) {
    context->sticky = fault.code;
  }
  require(context->sticky == CUDA_SUCCESS, context->sticky);
}

}  // namespace fake

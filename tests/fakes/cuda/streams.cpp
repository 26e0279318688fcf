// Streams, events and the imagined GPU's clock.
#include <algorithm>
#include <atomic>
#include <thread>

#include <ctime>
#include "bench/os/clock.hpp"
#include "tests/fakes/cuda/driver.hpp"

struct CUevent_st : fake::Object {
  unsigned flags = 0;
  std::optional<double> time_s;
  fake::Mark mark;
};

namespace fake {
namespace {

using flopcheck::now_s;

constexpr double launch_s = 2e-5;

void use_cpu(double seconds) {
  const auto end = std::clock() + static_cast<std::clock_t>(seconds * CLOCKS_PER_SEC);
  while (std::clock() < end) {
  }
}

// Some real drivers keep a thread of their own busy for as long as the GPU works.
void spin_until(double time_s) {
  static std::atomic<double> until_s = 0;
  until_s = time_s;
  [[maybe_unused]] static const bool started = [] {
    std::thread([] {
      while (true) {
        if (now_s() > until_s) std::this_thread::sleep_for(std::chrono::microseconds(200));
      }
    }).detach();
    return true;
  }();
}

}  // namespace

Mark enqueue(CUstream stream, const SharedWork& work, Mark after) {
  if (stream != nullptr && lookup(stream).capture) {
    stream->capture->push_back(work);
    return {};
  }
  require(!capturing, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
  if (work != nullptr && !work->key.empty()) {
    static const double gflops = setting_for(current->device, "FAKE_CUDA_GFLOPS", 2);
    static const bool spins = setting("FAKE_CUDA_SPIN", 0) != 0;
    const bool fallen = has_come(current->device, "FAKE_CUDA_FALL_AFTER_S") &&
                        !has_come(current->device, "FAKE_CUDA_RECOVER_AFTER_S");
    const double stretch = fallen ? 2 : 1;
    current->busy_until_s = std::max(current->busy_until_s, now_s()) + launch_s +
                            stretch * work->operations / gflops * 1e-9;
    if (spins) spin_until(current->busy_until_s);
    static const bool on_host = setting("FAKE_CUDA_ON_HOST", 0) != 0;
    if (on_host) use_cpu(current->busy_until_s - now_s());
  }
  const Mark mark{stream, ++current->marks};
  current->queued.push_back({mark, stream == nullptr || stream->blocking, work, after});
  return mark;
}

// Unless the context asks for blocking waits, the waiting thread spins, as a real one does.
void await(double until_s) {
  require(!capturing, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
  const bool blocks = (current->flags & CU_CTX_SCHED_MASK) == CU_CTX_SCHED_BLOCKING_SYNC;
  static const double wake_s = 1e-6 * setting("FAKE_CUDA_WAKE_US", 0);
  static const auto late_every = static_cast<unsigned>(setting("FAKE_CUDA_LATE_EVERY", 1));
  static std::atomic<unsigned> waits = 0;
  if (blocks && wake_s > 0 && ++waits % late_every == 0)
    until_s = std::max(until_s, now_s()) + wake_s;
  while (now_s() < until_s) {
    if (blocks) std::this_thread::sleep_for(std::chrono::duration<double>(until_s - now_s()));
  }
}

}  // namespace fake

using namespace fake;

CUresult cuStreamCreate(CUstream* stream, unsigned flags) {
  return call_in_context(__func__, [&] {
    require(flags == CU_STREAM_DEFAULT || flags == CU_STREAM_NON_BLOCKING);
    *stream = create<CUstream_st>();
    (*stream)->blocking = flags == CU_STREAM_DEFAULT && !is_removed("implicit");
  });
}

CUresult cuStreamDestroy_v2(CUstream stream) {
  return destroy(__func__, stream);
}

CUresult cuStreamSynchronize(CUstream stream) {
  return call_in_context(__func__, [&] {
    await(current->busy_until_s);
    complete(current, enqueue(stream, nullptr));
  });
}

CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) {
  return call_in_context(__func__, [&] {
    require(flags == 0);
    enqueue(stream, nullptr, lookup(event).mark);
  });
}

CUresult cuEventCreate(CUevent* event, unsigned flags) {
  return call_in_context(__func__, [&] {
    require(flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING));
    *event = create<CUevent_st>();
    (*event)->flags = flags;
  });
}

CUresult cuEventDestroy_v2(CUevent event) {
  return destroy(__func__, event);
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
  return call_in_context(__func__, [&] {
    // An event recorded in a capture cannot be timed or waited for.
    require(stream == nullptr || !lookup(stream).capture, CUDA_ERROR_CAPTURED_EVENT);
    lookup(event).time_s = std::max(current->busy_until_s, now_s());
    event->mark = enqueue(stream, nullptr);
  });
}

CUresult cuEventQuery(CUevent event) {
  return call_in_context(__func__, [&] {
    require(lookup(event).time_s.value_or(0) <= now_s(), CUDA_ERROR_NOT_READY);
    complete(current, event->mark);
  });
}

CUresult cuEventSynchronize(CUevent event) {
  return call_in_context(__func__, [&] {
    await(lookup(event).time_s.value_or(0));
    complete(current, event->mark);
  });
}

#undef cuEventElapsedTime
extern "C" __attribute__((visibility("default"))) CUresult cuEventElapsedTime(float* elapsed_ms,
                                                                              CUevent start,
                                                                              CUevent end) {
  return call_in_context(__func__, [&] {
    for (CUevent event : {start, end}) {
      require(lookup(event).time_s && (event->flags & CU_EVENT_DISABLE_TIMING) == 0,
              CUDA_ERROR_INVALID_HANDLE);
      require(event->time_s <= now_s(), CUDA_ERROR_NOT_READY);
    }
    static const double share = setting("FAKE_CUDA_TIMER_SHARE", 1);
    *elapsed_ms = static_cast<float>((*end->time_s - *start->time_s) * 1e3 * share);
  });
}

// flopcheck-control: keeps the CPUs busy for the fallback test, from its one request until it ends.
#include <latch>
#include <memory>
#include <system_error>
#include <thread>

#include "bench/children/protocol.hpp"
#include "bench/os/host.hpp"

namespace flopcheck {
namespace {

// With three of ours beside it, a thread that computes on the host keeps a quarter of its core.
constexpr size_t load_threads_per_cpu = 3;
// On a larger host, or under a quota, the load takes only some of the CPUs, and the worker under
// test is kept to those.
constexpr unsigned max_loaded_cpus = 8;

// The threads touch no memory and no vector unit, which would take an integrated GPU's bandwidth or
// power and make it look like the host. Returns the CPUs that they occupy.
std::vector<int> start_load(std::vector<std::jthread>& threads) {
  std::vector<int> loaded = allowed_cpus();
  loaded.resize(std::min(usable_cpu_count(), max_loaded_cpus));
  const size_t count = load_threads_per_cpu * loaded.size();
  const auto started = std::make_shared<std::latch>(count);
  try {
    for (size_t index = 0; index < count; ++index) {
      threads.emplace_back(
          [started, cpu = loaded[index % loaded.size()]](const std::stop_token& stop) {
            set_allowed_cpus(0, {cpu});
            started->count_down();
            while (!stop.stop_requested()) {
            }
          });
    }
  } catch (const std::system_error&) {  // A limit on threads. Half a load would tell nothing.
    return {};
  }
  started->wait();
  return loaded;
}

}  // namespace
}  // namespace flopcheck

int main() {
  std::vector<std::jthread> threads;
  flopcheck::serve([&](const std::string& /*op*/, const flopcheck::RawJson& /*request*/) {
    return flopcheck::RawJson(flopcheck::start_load(threads));
  });
  for (std::jthread& thread : threads) thread.request_stop();
}

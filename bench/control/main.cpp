// flopcheck-control: runs slices of the control, and occupies the CPUs for the fallback check.
// Its threads live for one request, so nothing of it runs during a device's slice.
#include <future>
#include <latch>
#include <numeric>
#include <thread>

#include "bench/control/gemm.hpp"
#include "bench/facts/clock.hpp"
#include "bench/facts/host.hpp"
#include "bench/worker/protocol.hpp"

namespace flopcheck::control {
namespace {

// With three of ours beside it, a thread that computes on the host keeps a quarter of its core.
constexpr size_t load_threads_per_cpu = 3;

// One thread's rate, in GFLOP/s.
double run_thread(const Gemm& gemm, double seconds) {
  Gemm::Product product;
  gemm.multiply(product);
  const double start_s = now_s();
  double elapsed_s = 0;
  double products = 0;
  while (elapsed_s < seconds) {
    gemm.multiply(product);
    ++products;
    elapsed_s = now_s() - start_s;
  }
  if (!gemm.is_right(product))
    throw Setback(Outcome::wrong_result, "a product of small integers was wrong");
  return products * Gemm::operations / elapsed_s * 1e-9;
}

class Control {
 public:
  Json handle(const std::string& op, const Json& request) {
    if (op == "describe") {
      return {
          {"revision", revision}, {"instruction_set", instruction_set()}, {"threads", threads_}};
    }
    if (op == "slice") return run_slice(request.at("seconds"));
    if (op != "load") throw Setback(Outcome::error, "the control knows no request '" + op + "'");
    stop_load();
    try {
      if (request.at("on")) start_load();
      return true;
    } catch (const std::system_error&) {  // A limit on threads. Half a load would tell nothing.
      stop_load();
      return false;
    }
  }

 private:
  Json run_slice(double seconds) {
    const double cpu_before_s = process_cpu_s();
    const double start_s = now_s();
    std::vector<std::future<double>> rates;
    for (size_t index = 0; index < threads_; ++index) {
      rates.push_back(std::async(std::launch::async, [=, this] {
        // Under a quota there are CPUs to spare, and the system knows which are free.
        if (threads_ == cpus_.size()) set_allowed_cpus(0, {cpus_[index]});
        return run_thread(gemm_, seconds);
      }));
    }
    Numbers each;
    each.reserve(rates.size());
    for (auto& rate : rates) each.push_back(rate.get());
    const double total = std::accumulate(each.begin(), each.end(), 0.0);
    const double offered_s = (now_s() - start_s) * static_cast<double>(threads_);
    return {{"gflops", total},
            {"balance", std::ranges::min(each) * static_cast<double>(each.size()) / total},
            {"cpu_share", (process_cpu_s() - cpu_before_s) / offered_s}};
  }

  void stop_load() {
    for (std::jthread& thread : load_) thread.request_stop();
    load_.clear();
  }

  // The threads touch no memory and no vector unit, which would take an integrated GPU's bandwidth
  // or power and make it look like the host.
  void start_load() {
    const size_t count = load_threads_per_cpu * cpus_.size();
    const auto started = std::make_shared<std::latch>(count);
    for (size_t index = 0; index < count; ++index) {
      load_.emplace_back([started, cpu = cpus_[index % cpus_.size()]](const std::stop_token& stop) {
        set_allowed_cpus(0, {cpu});
        started->count_down();
        while (!stop.stop_requested()) {
        }
      });
    }
    started->wait();
  }

  std::vector<int> cpus_ = allowed_cpus();
  size_t threads_ = usable_cpu_count();
  Gemm gemm_;
  std::vector<std::jthread> load_;
};

}  // namespace
}  // namespace flopcheck::control

int main() {
  flopcheck::control::Control control;
  flopcheck::serve([&](const std::string& op, const flopcheck::Json& request) {
    return control.handle(op, request);
  });
}

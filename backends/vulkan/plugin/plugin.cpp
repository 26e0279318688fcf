// The plugin's table and its session.
#include <cstring>

#include "backends/vulkan/plugin/drivers.hpp"
#include "backends/vulkan/plugin/memory.hpp"
#include "backends/vulkan/plugin/pipelines.hpp"
#include "bench/os/clock.hpp"

namespace flopcheck::vulkan {
namespace {

// A twentieth of the watchdog's time, and long beside the gap between two submissions.
constexpr double submission_s = 0.1;
// The device waits while the first submission is recorded.
constexpr size_t max_launches_in_submission = 1024;

struct Launch final : FlopcheckStep {
  template <typename Value>
  void push(Value value) {
    bytes = (bytes + sizeof value - 1) / sizeof value * sizeof value;
    if (bytes + sizeof value > constants.size())
      throw kit::Failure(FLOPCHECK_UNSUPPORTED, "the kernel has too many arguments");
    std::memcpy(&constants[bytes], &value, sizeof value);
    bytes += sizeof value;
  }

  VkPipeline pipeline = nullptr;
  uint32_t groups = 0;
  std::array<char, push_constant_bytes> constants{};
  uint32_t bytes = sizeof groups;  // The constants start with a dispatch's first group.
  // The mean of the launches in its last batch. Until it has run, it fills a submission.
  double expected_s = submission_s;
};

class Session final : public FlopcheckSession {
 public:
  Session(const Instance& instance, VkPhysicalDevice device, bool for_16_bit)
      : device_(instance, device),
        matrices_(for_16_bit ? device_.ask_about_matrices() : nullptr),
        context_{instance.vkGetDeviceProcAddr.unchecked, device_.open(matrices_.get())} {}

  std::unique_ptr<FlopcheckBuffer> allocate(uint64_t bytes) override {
    return std::make_unique<Buffer>(context_, device_, staging_, bytes);
  }

  std::unique_ptr<FlopcheckStep> prepare_kernel(const FlopcheckKernel& kernel) override {
    auto launch = std::make_unique<Launch>();
    launch->pipeline = pipelines_.of(kernel);
    launch->groups = kernel.group_count;
    for (const auto [buffer, value] : std::span(kernel.arguments, kernel.argument_count)) {
      if (buffer == nullptr) {
        launch->push(static_cast<int32_t>(value));
      } else {
        launch->push(static_cast<Buffer*>(buffer)->address() + value);
      }
    }
    return launch;
  }

  uint64_t read_spills(const FlopcheckKernel& kernel) override { return pipelines_.spills(kernel); }

  void submit(std::span<FlopcheckStep* const> steps, uint32_t repeats) override {
    running_.assign(steps.begin(), steps.end());
    launches_ = steps.size() * repeats;
    start_s_ = now_s();
    queue_.start(Queue::Timing::on);
    double filled = 0;  // The share of a submission.
    for (size_t index = 0; index < launches_; ++index) {
      auto& launch = *static_cast<Launch*>(steps[index % steps.size()]);
      const double share =
          std::max(launch.expected_s / submission_s, 1.0 / max_launches_in_submission);
      if (index > 0) {
        queue_.order_dispatches();
        if (filled + share > 1) {
          queue_.flush();
          filled = 0;
        }
      }
      record(launch);
      filled += share;
    }
    queue_.finish();
  }

  bool poll() override { return queue_.is_done(); }

  double wait() override {
    const double device_s = queue_.wait();
    const double launch_s = (now_s() - start_s_) / static_cast<double>(launches_);
    for (FlopcheckStep* step : running_) static_cast<Launch*>(step)->expected_s = launch_s;
    return device_s;
  }

  kit::Pairs read_telemetry() override {
    const auto free = device_.free_bytes();
    return free ? kit::Pairs{{"free_memory_bytes", std::to_string(*free)}} : kit::Pairs();
  }

 private:
  void record(Launch& launch) const {
    VkCommandBuffer commands = queue_.commands();
    context_.vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, launch.pipeline);
    const uint32_t most = device_.limits().maxComputeWorkGroupCount[0];
    for (uint32_t first = 0, groups = 0; first < launch.groups; first += groups) {
      groups = std::min(most, launch.groups - first);
      std::memcpy(launch.constants.data(), &first, sizeof first);
      context_.vkCmdPushConstants(commands, pipelines_.layout(), VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                  push_constant_bytes, launch.constants.data());
      context_.vkCmdDispatch(commands, groups, 1, 1);
    }
  }

  PhysicalDevice device_;
  std::unique_ptr<Matrices> matrices_;
  Context context_;
  Owned<VkDevice> closed_last_{
      context_.handle, [this](VkDevice device) { context_.vkDestroyDevice(device, nullptr); }};
  Queue queue_{context_, device_};
  Staging staging_{context_, device_, queue_};
  Pipelines pipelines_{context_, device_.has_statistics(), matrices_.get()};
  std::vector<FlopcheckStep*> running_;
  size_t launches_ = 0;
  double start_s_ = 0;
};

struct Backend {
  static constexpr const char* name = "vulkan";
  static constexpr const char* libraries = "";

  static kit::Pairs list_drivers() { return registered_drivers(); }

  static std::vector<kit::Device> list_devices(const std::string& driver_key) {
    const auto& [instance, handles] = start_driver(driver_key);
    std::vector<kit::Device> devices;
    devices.reserve(handles.size());
    for (VkPhysicalDevice handle : handles)
      devices.push_back(PhysicalDevice(instance, handle).describe());
    return devices;
  }

  static std::unique_ptr<FlopcheckSession> open(const std::string& driver_key, uint32_t index,
                                                bool for_16_bit = false) {
    const auto& [instance, handles] = start_driver(driver_key);
    if (index >= handles.size()) throw kit::Failure(FLOPCHECK_ERROR, "the device has vanished");
    return std::make_unique<Session>(instance, handles[index], for_16_bit);
  }

  static std::unique_ptr<FlopcheckSession> open_for_16_bit(const std::string& driver_key,
                                                           uint32_t index) {
    return open(driver_key, index, true);
  }
};

}  // namespace
}  // namespace flopcheck::vulkan

const FlopcheckPlugin* flopcheck_plugin() {
  return flopcheck::kit::table<flopcheck::vulkan::Backend>();
}

// The plugin's table and its session.
#include "backends/cuda/plugin/checks/checks.hpp"
#include "backends/cuda/plugin/device.hpp"
#include "backends/cuda/plugin/images.hpp"
#include "backends/cuda/plugin/libraries/libraries.hpp"
#include "backends/cuda/plugin/submission.hpp"

namespace flopcheck::cuda {
namespace {

class Session final : public FlopcheckSession {
 public:
  explicit Session(uint32_t index) : context_(device_at(index)) {}

  std::unique_ptr<FlopcheckBuffer> allocate(uint64_t bytes) override {
    return std::make_unique<Buffer>(bytes);
  }

  std::unique_ptr<FlopcheckStep> prepare_kernel(const FlopcheckKernel& kernel) override {
    return bind_kernel(module_for(kernel.schedule), kernel, stream_.get());
  }

  std::unique_ptr<FlopcheckStep> prepare_routine(const FlopcheckRoutine& routine) override {
    const std::string call = fmt::format("{} {}", routine.library, routine.operation);
    if (call == "cublas gemm")
      return prepare_cublas_gemm(routine, context_.device(), stream_.get());
    if (call == "cudnn lstm" && std::string_view(routine.precision) == "f32") {
      return prepare_cudnn_lstm(routine, context_.device(), stream_.get());
    }
    throw kit::no_such_routine(routine);
  }

  kit::Pairs read_telemetry() override {
    if (!peer_readings_.empty()) return std::exchange(peer_readings_, {});
    return cuda::read_telemetry(context_.device(), has_worked_);
  }

  kit::Measurement run_check(const std::string& name) override {
    if (name == "ptx-compile") return check_ptx_compiler(stream_.get());
    return name == "peer-copy" ? check_peer_copies(context_, peer_readings_)
                               : FlopcheckSession::run_check(name);
  }

  void submit(std::span<FlopcheckStep* const> steps, uint32_t repeats) override {
    has_worked_ = true;
    const Submission submission(steps, repeats, stream_.get());
    api_.record_event(start_.get(), stream_.get());
    submission.enqueue();
    api_.record_event(stop_.get(), stream_.get());
  }

  bool poll() override {
    const CUresult result = api_.query_event.unchecked(stop_.get());
    if (result == CUDA_ERROR_NOT_READY) return false;
    api_.query_event.check(result);
    return true;
  }

  double wait() override {
    api_.await_event(stop_.get());
    float elapsed_ms = 0;
    api_.elapsed_ms(&elapsed_ms, start_.get(), stop_.get());
    return elapsed_ms * 1e-3;
  }

 private:
  CUmodule module_for(const std::string& schedule) {
    const auto image = build.images.find(schedule);
    if (image == build.images.end()) {
      throw kit::Failure(FLOPCHECK_UNSUPPORTED, schedule + " is not compiled for CUDA");
    }
    Module& loaded = modules_[schedule];
    if (!loaded) loaded = load_module(image->second, architecture_of(context_.device()));
    return loaded.get();
  }

  const ComputeApi& api_ = compute_api();
  Context context_;
  Stream stream_ = make_stream();
  Event start_ = make_event();
  Event stop_ = make_event();
  std::map<std::string, Module> modules_;
  kit::Pairs peer_readings_;
  bool has_worked_ = false;
};

struct Backend {
  static constexpr const char* name = "cuda";
  static constexpr const char* libraries = "cublas cudnn";
  static constexpr const char* standard_libraries = "cublas";
  static constexpr const char* checks = "ptx-compile peer-copy";

  static kit::Pairs list_drivers() { return {{cuda_library, "nvidia"}}; }

  static std::vector<kit::Device> list_devices(const std::string& /*driver_key*/) {
    std::vector<kit::Device> devices(device_count());
    for (uint32_t index = 0; index < devices.size(); ++index) {
      devices[index] = describe(device_at(index));
    }
    return devices;
  }

  static std::unique_ptr<FlopcheckSession> open(const std::string& /*driver_key*/, uint32_t index) {
    return std::make_unique<Session>(index);
  }
};

}  // namespace
}  // namespace flopcheck::cuda

const FlopcheckPlugin* flopcheck_plugin() {
  return flopcheck::kit::table<flopcheck::cuda::Backend>();
}

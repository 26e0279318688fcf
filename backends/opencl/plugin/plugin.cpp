// The plugin's table and its session.
#include <fmt/format.h>

#include <limits>

#include "backends/opencl/plugin/icd.hpp"
#include "backends/opencl/plugin/programs.hpp"
#include "backends/opencl/plugin/step.hpp"
#include "bench/os/host.hpp"

namespace flopcheck::opencl {
namespace {

// CL_KERNEL_SPILL_MEM_SIZE_INTEL. Intel's driver leaves spills out of a kernel's private memory.
constexpr cl_kernel_work_group_info spill_bytes_intel = 0x4109;

struct KernelStep final : Step {
  void enqueue(cl::CommandQueue& queue, cl::Event* done) override {
    queue.enqueueNDRangeKernel(kernel, cl::NullRange, all_threads, group, nullptr, done);
  }
  bool is_one_launch() const override { return true; }

  cl::Kernel kernel;
  cl::NDRange all_threads;
  cl::NDRange group;
};

// NVIDIA's driver answers so while another process holds a GPU that is in exclusive mode.
cl::Context context_for(const cl::Device& device) {
  try {
    return {device};
  } catch (const cl::Error& error) {
    const bool busy = error.err() == CL_DEVICE_NOT_AVAILABLE ||
                      (error.err() == CL_INVALID_DEVICE && describe(device).driver == "nvidia");
    if (!busy) throw;
    const kit::Failure failure = failure_of(error.what(), error.err());
    throw kit::Failure(FLOPCHECK_UNSUPPORTED,
                       fmt::format("{}; another process likely holds the device", failure.what()),
                       failure.code());
  }
}

class Session final : public FlopcheckSession {
 public:
  explicit Session(const cl::Device& device)
      : device_(device),
        context_(context_for(device)),
        queue_(context_, device, CL_QUEUE_PROFILING_ENABLE) {}

  std::unique_ptr<FlopcheckBuffer> allocate(uint64_t bytes) override {
    auto buffer = std::make_unique<Buffer>(context_, queue_, bytes);
    // Huge pages, as in the CPU plugin. A CPU driver maps the memory that its kernels use.
    if (is_cpu_ && bytes >= min_huge_bytes) {
      void* data = queue_.enqueueMapBuffer(buffer->from(0), CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                                           0, bytes);
      prefer_huge_pages(data, bytes);
      queue_.enqueueUnmapMemObject(buffer->from(0), data);
    }
    return buffer;
  }

  std::unique_ptr<FlopcheckStep> prepare_kernel(const FlopcheckKernel& request) override {
    auto step = std::make_unique<KernelStep>();
    step->kernel = compile(request);
    for (cl_uint i = 0; i < request.argument_count; ++i) {
      const auto [buffer, value] = request.arguments[i];
      if (buffer == nullptr) {
        step->kernel.setArg(i, static_cast<cl_int>(value));
      } else {
        step->kernel.setArg(i, static_cast<Buffer*>(buffer)->from(value));
      }
    }
    step->all_threads = cl::NDRange(size_t{request.group_count} * request.group_size);
    step->group = cl::NDRange(request.group_size);
    return step;
  }

  uint64_t read_spills(const FlopcheckKernel& request) override {
    const cl::Kernel kernel = compile(request);
    cl_ulong spilled = 0;
    if (describe(device_).driver == "intel-gpu") {
      clGetKernelWorkGroupInfo(kernel(), device_(), spill_bytes_intel, sizeof spilled, &spilled,
                               nullptr);
    }
    return spilled + kernel.getWorkGroupInfo<CL_KERNEL_PRIVATE_MEM_SIZE>(device_);
  }

  std::unique_ptr<FlopcheckStep> prepare_routine(const FlopcheckRoutine& routine) override {
    return prepare_clblast(routine);
  }

  kit::Pairs read_programs() override { return programs_.take_new(); }
  void reuse_program(const std::string& name, const std::string& text) override {
    programs_.reuse(name, text);
  }

  void submit(std::span<FlopcheckStep* const> steps, uint32_t repeats) override {
    const size_t launches = steps.size() * repeats;
    for (size_t launch = 0; launch < launches; ++launch) {
      auto* step = static_cast<Step*>(steps[launch % steps.size()]);
      const bool timed = launch == 0 || launch + 1 == launches;
      step->enqueue(queue_, timed ? &last_ : nullptr);
      if (launch == 0) first_ = step->is_one_launch() ? last_ : cl::Event();
    }
    queue_.flush();
  }

  bool poll() override { return last_.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() <= CL_COMPLETE; }

  double wait() override {
    queue_.finish();
    last_.wait();  // In rusticl 22.3, clFinish returns at once if the queue has been flushed.
    const cl_int state = last_.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>();
    if (state < 0) throw failure_of("the kernel", state);
    if (first_() == nullptr) return std::numeric_limits<double>::quiet_NaN();
    try {
      const cl_ulong start_ns = first_.getProfilingInfo<CL_PROFILING_COMMAND_START>();
      const cl_ulong end_ns = last_.getProfilingInfo<CL_PROFILING_COMMAND_END>();
      return static_cast<double>(static_cast<int64_t>(end_ns - start_ns)) * 1e-9;
    } catch (const cl::Error&) {
      return std::numeric_limits<double>::quiet_NaN();
    }
  }

 private:
  cl::Kernel compile(const FlopcheckKernel& request) {
    require_group_size(request);
    cl::Kernel kernel(programs_.of(request), request.name);
    const size_t most = kernel.getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(device_);
    if (most < request.group_size) max_group_size_ = most;
    require_group_size(request);
    return kernel;
  }

  void require_group_size(const FlopcheckKernel& request) const {
    if (request.group_size <= max_group_size_) return;
    throw kit::Failure(FLOPCHECK_UNSUPPORTED,
                       fmt::format("{} needs groups of {} threads, and the driver allows {}",
                                   request.schedule, request.group_size, max_group_size_));
  }

  cl::Device device_;
  cl::Context context_;
  cl::CommandQueue queue_;
  Programs programs_{context_, device_};
  bool is_cpu_ = describe(device_).numbers.vector_width > 0;
  // Learnt from the first kernel that was too large, to spare compiling the others like it.
  size_t max_group_size_ = std::numeric_limits<size_t>::max();
  cl::Event first_;
  cl::Event last_;
};

struct Backend {
  static constexpr const char* name = "opencl";
  static constexpr const char* libraries = "clblast";

  static void rethrow() {
    try {
      throw;
    } catch (const cl::Error& error) {
      throw failure_of(error.what(), error.err());
    }
  }

  static kit::Pairs list_drivers() { return registered_drivers(); }

  static std::vector<kit::Device> list_devices(const std::string& driver_key) {
    std::vector<kit::Device> devices;
    for (const cl::Device& device : load_driver(driver_key)) devices.push_back(describe(device));
    complete_from_kernel(devices);
    return devices;
  }

  static std::unique_ptr<FlopcheckSession> open(const std::string& driver_key, uint32_t index) {
    const std::vector<cl::Device> devices = load_driver(driver_key);
    if (index >= devices.size()) throw kit::Failure(FLOPCHECK_ERROR, "the device has vanished");
    return std::make_unique<Session>(devices[index]);
  }
};

}  // namespace
}  // namespace flopcheck::opencl

const FlopcheckPlugin* flopcheck_plugin() {
  return flopcheck::kit::table<flopcheck::opencl::Backend>();
}

// The plugin's table and its session.
#include <limits>

#include "backends/cpu/plugin/libraries.hpp"
#include "bench/os/host.hpp"
#include "kernels/programs.hpp"

namespace flopcheck::cpu {
namespace {

// A kernel's arguments, in the form that host_kernel::Entry::call takes.
class BoundArguments {
 public:
  explicit BoundArguments(std::span<const FlopcheckArgument> arguments)
      : ints_(arguments.size()), pointers_(arguments.size()) {
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (arguments[i].buffer == nullptr) {
        ints_[i] = static_cast<int>(arguments[i].value);
        addresses_.push_back(&ints_[i]);
        signature_ += 'i';
      } else {
        pointers_[i] = pointer_of(arguments[i]);
        addresses_.push_back(&pointers_[i]);
        signature_ += 'p';
      }
    }
  }
  void* const* addresses() const { return addresses_.data(); }
  const std::string& signature() const { return signature_; }

 private:
  std::vector<int> ints_;
  std::vector<void*> pointers_;
  std::vector<void*> addresses_;
  std::string signature_;
};

bool defines(const FlopcheckKernel& kernel, const std::string& parameter) {
  return (" " + std::string(kernel.parameters) + " ").find(" " + parameter + " ") !=
         std::string::npos;
}

class Session final : public FlopcheckSession {
 public:
  Session(InstructionSet set, unsigned threads) : set_(set), pool_(threads) {}

  std::unique_ptr<FlopcheckBuffer> allocate(uint64_t bytes) override {
    return std::make_unique<Buffer>(bytes, pool_);
  }

  std::unique_ptr<FlopcheckStep> prepare_kernel(const FlopcheckKernel& kernel) override {
    const host_kernel::Entry* entry = host_kernel::find_entry(kernel.schedule, kernel.name);
    // A schedule is compiled for the instruction set of its width, and for no other.
    const unsigned floats_in_real = defines(kernel, "REAL_BYTES=8") ? 2 : 1;
    if (entry == nullptr || (defines(kernel, "INPUT_BF16=1") && !set_.has_bf16) ||
        !defines(kernel, "VECTOR_WIDTH=" + std::to_string(set_.vector_width / floats_in_real))) {
      throw kit::Failure(FLOPCHECK_UNSUPPORTED, std::string(kernel.schedule) + " has no " +
                                                    kernel.name + " for " + std::string(set_.name));
    }
    const auto bound =
        std::make_shared<BoundArguments>(std::span(kernel.arguments, kernel.argument_count));
    if (bound->signature() != entry->signature) {
      throw kit::Failure(FLOPCHECK_UNSUPPORTED,
                         std::string(kernel.name) + " takes other arguments in this plugin");
    }
    const ThreadPool::Task task = [entry, bound](uint32_t group) {
      host_kernel::place.group = static_cast<int>(group);
      entry->call(bound->addresses());
    };
    auto step = std::make_unique<Step>();
    step->run = [this, task, groups = kernel.group_count] { pool_.run(groups, task); };
    return step;
  }

  std::unique_ptr<FlopcheckStep> prepare_routine(const FlopcheckRoutine& routine) override {
    auto step = std::make_unique<Step>();
    const std::string library = routine.library;
    const auto threads = static_cast<int>(pool_.size());
    if (library == "eigen") bind_eigen(*step, routine, set_, pool_);
    if (library == "openblas") bind_openblas(*step, routine, threads);
    if (library == "mkl") bind_mkl(*step, routine, threads);
    if (library == "onednn" || library == "onednn-matmul")
      bind_onednn(*step, routine, set_, threads);
    if (library == "assembly") bind_assembly(*step, routine, set_, pool_);
    if (!step->run) throw kit::no_such_routine(routine);
    return step;
  }

  void submit(std::span<FlopcheckStep* const> steps, uint32_t repeats) override {
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
      for (FlopcheckStep* step : steps) static_cast<Step*>(step)->run();
    }
  }
  bool poll() override { return true; }
  double wait() override { return std::numeric_limits<double>::quiet_NaN(); }

 private:
  InstructionSet set_;
  ThreadPool pool_;
};

struct Backend {
  static constexpr const char* name = "cpu";
  static constexpr const char* libraries = "eigen openblas mkl onednn onednn-matmul assembly";

  static kit::Pairs list_drivers() { return {{"native", "native"}}; }

  static std::vector<kit::Device> list_devices(const std::string& /*driver_key*/) {
    const InstructionSet set = choose_instruction_set();
    kit::Device device;
    device.driver = "native";
    device.driver_version = FLOPCHECK_VERSION;
    device.name = cpu_model();
    device.hardware_id = "cpu";
    device.architecture = set.name;
    device.numbers.type = FLOPCHECK_DEVICE_CPU;
    device.numbers.compute_units = usable_cpu_count();
    device.numbers.vector_width = set.vector_width;
    device.numbers.max_group_size = 1;
    device.numbers.memory_bytes = total_memory_bytes();
    device.numbers.max_buffer_bytes = device.numbers.memory_bytes;
    device.numbers.uses_host_memory = 1;
    device.numbers.features = FLOPCHECK_FEATURE_F64;
    if (set.has_bf16) device.numbers.features |= FLOPCHECK_FEATURE_BF16;
    device.why_no_16_bit =
        set.has_bf16 ? "a CPU has instructions only for bf16 products with f32 sums" : lacks_bf16;
    return {device};
  }

  static std::unique_ptr<FlopcheckSession> open(const std::string& /*driver_key*/,
                                                uint32_t /*index*/) {
    return std::make_unique<Session>(choose_instruction_set(), usable_cpu_count());
  }
};

}  // namespace
}  // namespace flopcheck::cpu

const FlopcheckPlugin* flopcheck_plugin() {
  return flopcheck::kit::table<flopcheck::cpu::Backend>();
}

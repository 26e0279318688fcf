// Modules and launches. What runs is the PTX in the image that the program loads.
#include <fmt/format.h>

#include <chrono>
#include <cstdio>
#include <cstring>
#include <string_view>
#include <thread>

#include "tests/fakes/cuda/ptx.hpp"

struct CUfunc_st : fake::Object {
  CUmodule module = nullptr;
  std::string name;
  int serial = 0;  // Unlike its address, never that of an earlier function.
  std::shared_ptr<const fake::ptx::Kernel> kernel;
  int max_threads = 0;
  int64_t fragments = 0;  // That each warp stores.
  double speed = 1;       // As a share of that in f32.
};

struct CUmod_st : fake::Object {
  std::string ptx;
};

using namespace fake;

namespace {

template <typename Value>
Value field(const char* at) {
  Value value{};
  std::memcpy(&value, at, sizeof value);
  return value;
}

// The number that follows `mark`; 0 if the mark is not there.
int number_after(std::string_view text, std::string_view mark) {
  const size_t at = text.find(mark);
  return at == std::string_view::npos ? 0
                                      : std::stoi(std::string(text.substr(at + mark.size(), 12)));
}

int attribute(CUdevice_attribute which) {
  int value = 0;
  cuDeviceGetAttribute(&value, which, current->device);
  return value;
}

struct Image {
  std::string ptx;
  bool has_machine_code = false;
};

// Machine code runs on its own major version, from its minor version up.
Image read_image(const char* image, int architecture) {
  // Only PTX can be run here, so machine code by itself must be from the fatbin that came last.
  static std::string fitting;
  static Image last;
  if (std::memcmp(image, "\177ELF", 4) == 0) {
    require(injected("cubin") == 0, static_cast<CUresult>(injected("cubin")));
    require(!fitting.empty() && std::equal(fitting.begin(), fitting.end(), image),
            CUDA_ERROR_NO_BINARY_FOR_GPU);
    return last;
  }
  if (field<uint32_t>(image) != 0xBA55ED50) return {image};
  fitting.clear();
  Image found;
  const char* entry = image + field<uint16_t>(image + 6);
  for (const char* end = entry + field<uint64_t>(image + 8); entry < end;) {
    const char* payload = entry + field<uint32_t>(entry + 4);
    const auto bytes = field<uint64_t>(entry + 8);
    const auto target = field<int32_t>(entry + 28);
    if (field<uint16_t>(entry) == 1) {
      const int last_target = number_after(found.ptx, ".target sm_");
      if (found.ptx.empty() || last_target > architecture ||
          (target <= architecture && target > last_target))
        found.ptx.assign(payload, strnlen(payload, bytes));
    } else {
      require(std::memcmp(payload, "\177ELF", 4) == 0, CUDA_ERROR_INVALID_IMAGE);
      if (target / 10 == architecture / 10 && target <= architecture)
        fitting.assign(payload, bytes);
    }
    entry = payload + bytes;
  }
  found.has_machine_code = !fitting.empty();
  last = found;
  require(injected("fatbin") == 0, static_cast<CUresult>(injected("fatbin")));
  return found;
}

// PTX 8.4 came with CUDA 12.4, and 9.0 with 13.0.
int api_for(const std::string& ptx) {
  const int major = number_after(ptx, ".version ");
  return 1000 * (major + 4) + 10 * number_after(ptx, ".version " + std::to_string(major) + ".");
}

void write_log(unsigned option_count, const CUjit_option* options, void** values) {
  std::map<CUjit_option, void*> given;
  for (unsigned i = 0; i < option_count; ++i) given[options[i]] = values[i];
  std::snprintf(static_cast<char*>(given[CU_JIT_ERROR_LOG_BUFFER]),
                reinterpret_cast<size_t>(given[CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES]),
                "the compiler's log");
}

// `sums` counts those that the threads store as fragments.
double operations_of(std::string_view kernel, const std::vector<uint64_t>& values, double threads,
                     double sums) {
  const auto number = [&](size_t index) { return static_cast<double>(values[index]); };
  static const double memory_speed = setting_for(current->device, "FAKE_CUDA_MEMORY_SPEED", 1);
  if (kernel == "fma_tiled") return 2 * 16 * threads * number(0);
  if (kernel == "memory_tiled") return 4 * 16 * threads * number(0) / memory_speed;
  if (kernel.ends_with("_pattern")) return number(0) / 16;
  if (kernel == "mma_matrix") return 2 * sums * number(0);
  if (kernel == "gemm_tiled" || kernel == "gemm_matrix")
    return 2 * number(0) * number(1) * number(2);
  return kernel == "lstm_tiled" ? 8 * number(0) * number(2) * (number(1) + number(2)) : 0;
}

// The arguments are copied now, as a real launch copies them.
Work bind(const CUfunc_st& function, unsigned blocks, unsigned threads, void** parameters) {
  std::vector<uint64_t> values;
  std::vector<CUdeviceptr> pointers;
  std::string key = fmt::format("{} {} {}", function.serial, blocks, threads);
  for (const ptx::Constant& parameter : function.kernel->parameters) {
    const char* given = static_cast<const char*>(parameters[values.size()]);
    values.push_back(parameter.wide ? field<uint64_t>(given) : field<uint32_t>(given));
    if (parameter.wide) pointers.push_back(values.back());
    key += fmt::format(" {}", values.back());
  }
  return {key,
          operations_of(function.name, values, 1.0 * blocks * threads,
                        8 * static_cast<double>(function.fragments) * blocks * threads) /
              function.speed,
          [=, context = current, kernel = function.kernel] {
            ptx::run_grid(context, *kernel, values, blocks, threads);
          },
          pointers,
          function.name == "gemm_tiled" || function.name == "gemm_matrix" ? pointers.back() : 0,
          !function.name.starts_with("compare_") && function.name != "write_pattern"};
}

}  // namespace

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned option_count,
                            CUjit_option* options, void** values) {
  return call_in_context(__func__, [&] {
    require(option_count == 0 || (options != nullptr && values != nullptr));
    const int architecture = architectures().at(current->device);
    const auto [ptx, has_machine_code] = read_image(static_cast<const char*>(image), architecture);
    const auto api = static_cast<int>(setting("FAKE_CUDA_API", CUDA_VERSION));
    require(api / 1000 >= api_for(ptx) / 1000, CUDA_ERROR_INVALID_IMAGE);
    if (!has_machine_code) {
      require(number_after(ptx, ".target sm_") <= architecture, CUDA_ERROR_NO_BINARY_FOR_GPU);
      require(api >= api_for(ptx), CUDA_ERROR_UNSUPPORTED_PTX_VERSION);
      if (injected("jit") != 0) write_log(option_count, options, values);
      require(injected("jit") == 0, static_cast<CUresult>(injected("jit")));
      // Otherwise the check would time 20 to 50 microseconds of our own parsing, which is noise.
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    *module = create<CUmod_st>();
    (*module)->ptx = ptx;
  });
}

CUresult cuModuleUnload(CUmodule module) {
  return destroy(__func__, module);
}

CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name) {
  return call_in_context(__func__, [&] {
    const std::string& ptx = lookup(module).ptx;
    const size_t start = ptx.find(".entry " + std::string(name) + "(");
    require(start != std::string::npos, CUDA_ERROR_NOT_FOUND);
    const auto text = std::string_view(ptx).substr(start, ptx.find(".entry ", start + 1) - start);
    static int serial = 0;
    const auto kernel = std::make_shared<const ptx::Kernel>(ptx::parse_kernel(text));
    *function = create<CUfunc_st>();
    (*function)->module = module;
    (*function)->name = name;
    (*function)->serial = ++serial;
    (*function)->kernel = kernel;
    if (flopcheck::mentions(text, "fma.rn.f64"))
      (*function)->speed = setting("FAKE_CUDA_F64_SHARE", 1);
    if (flopcheck::mentions(text, "wmma.mma"))
      (*function)->speed = matrix_gain(current->device, flopcheck::mentions(text, ".bf16"));
    (*function)->fragments =
        std::ranges::count(kernel->instructions, ptx::find_operation(ptx::store_of_sums),
                           &ptx::Instruction::operation);
    (*function)->max_threads =
        std::min(kernel->max_threads, attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK));
  });
}

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction function) {
  return call_in_context(__func__, [&] {
    require(which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ||
            which == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    *value = which == CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES ? lookup(function).kernel->shared_bytes
                                                          : lookup(function).max_threads;
  });
}

// Our launches have one dimension, so the others are refused instead of emulated.
CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void** parameters, void** extra) {
  return call_in_context(__func__, [&] {
    lookup(lookup(function).module);
    require(grid_x >= 1 && grid_x <= INT32_MAX && grid_y == 1 && grid_z == 1);
    require(block_x >= 1 && static_cast<int>(block_x) <= function->max_threads && block_y == 1 &&
            block_z == 1);
    require(function->kernel->shared_bytes + static_cast<int>(shared_bytes) <=
            attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK));
    require(parameters != nullptr && extra == nullptr);
    static const double cost_us = setting("FAKE_CUDA_LAUNCH_US", 0);
    // A real launch keeps its CPU. One that slept would wait for a time slice on a busy host.
    for (const double until_s = flopcheck::now_s() + 1e-6 * cost_us;
         flopcheck::now_s() < until_s;) {
    }
    note_launch(function->name);
    enqueue(stream, bind(*function, grid_x, block_x, parameters));
  });
}

// A whole backend: one CPU thread, whose "driver" is the system's C++ compiler. Like an OpenCL
// driver, it is handed each kernel's source and builds it on the spot.
#include <dlfcn.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <flopcheck/plugin_kit.hpp>
#include <map>
#include <sstream>

namespace {

namespace kit = flopcheck::kit;

class Buffer final : public FlopcheckBuffer {
 public:
  explicit Buffer(uint64_t bytes) : lines_(bytes / sizeof(Line) + 1) {}

  char* at(uint64_t offset) { return reinterpret_cast<char*>(lines_.data()) + offset; }
  void write(uint64_t offset, const void* from, uint64_t bytes) override {
    std::memcpy(at(offset), from, bytes);
  }
  void read(uint64_t offset, void* to, uint64_t bytes) override {
    std::memcpy(to, at(offset), bytes);
  }

 private:
  struct alignas(64) Line {
    char bytes[64];
  };
  std::vector<Line> lines_;
};

struct Step final : FlopcheckStep {
  void (*launch)(int groups, const intptr_t* arguments) = nullptr;
  int groups = 0;
  std::vector<intptr_t> arguments;
};

// The kernel's source, between what the dialect expects of a host and an entry point of ours.
std::string program_for(const FlopcheckKernel& kernel) {
  std::ostringstream text;
  text << "#include <cstdint>\n#include <type_traits>\n"
       << "namespace flopcheck::host_kernel { static struct { int group; } place; }\n";
  std::istringstream parameters(kernel.parameters);
  for (std::string name, value; std::getline(parameters >> std::ws, name, '=') >> value;)
    text << "#define " << name << ' ' << value << '\n';
  text << kernel.source << "\nextern \"C\" void launch(int groups, const intptr_t* at) {\n"
       << "for (GROUP_ID = 0; GROUP_ID < groups; ++GROUP_ID) " << kernel.name << '(';
  for (uint32_t i = 0; i < kernel.argument_count; ++i) {
    text << (i == 0 ? "" : ", ") << (kernel.arguments[i].buffer == nullptr ? "(int)" : "(real*)")
         << "at[" << i << ']';
  }
  text << ");\n}\n";
  return text.str();
}

// The library stays loaded until the worker ends.
void* compile(const std::string& program) {
  std::string library = std::filesystem::temp_directory_path() / "flopcheck-example-XXXXXX";
  close(mkstemp(library.data()));
  setenv("LIBRARY", library.c_str(), 1);
  FILE* compiler = popen(R"(c++ -std=c++20 -O1 -w -shared -fPIC -x c++ - -o "$LIBRARY")", "w");
  if (compiler != nullptr) std::fputs(program.c_str(), compiler);
  const bool built = compiler != nullptr && pclose(compiler) == 0;
  void* handle = built ? dlopen(library.c_str(), RTLD_NOW) : nullptr;
  unlink(library.c_str());
  if (handle == nullptr) throw kit::Failure(FLOPCHECK_ERROR, "c++ could not build the kernel");
  return handle;
}

class Session final : public FlopcheckSession {
 public:
  std::unique_ptr<FlopcheckBuffer> allocate(uint64_t bytes) override {
    return std::make_unique<Buffer>(bytes);
  }

  std::unique_ptr<FlopcheckStep> prepare_kernel(const FlopcheckKernel& kernel) override {
    if (kernel.group_size != 1) throw kit::Failure(FLOPCHECK_UNSUPPORTED, "it has no barriers");
    const std::string program = program_for(kernel);
    void*& library = libraries_[program];
    if (library == nullptr) library = compile(program);
    auto step = std::make_unique<Step>();
    step->launch = reinterpret_cast<decltype(step->launch)>(dlsym(library, "launch"));
    step->groups = static_cast<int>(kernel.group_count);
    for (const auto& [buffer, value] : std::span(kernel.arguments, kernel.argument_count)) {
      step->arguments.push_back(
          buffer == nullptr ? value
                            : reinterpret_cast<intptr_t>(static_cast<Buffer*>(buffer)->at(value)));
    }
    return step;
  }

  void submit(std::span<FlopcheckStep* const> steps, uint32_t repeats) override {
    for (uint32_t repeat = 0; repeat < repeats; ++repeat) {
      for (const FlopcheckStep* any : steps) {
        const auto* step = static_cast<const Step*>(any);
        step->launch(step->groups, step->arguments.data());
      }
    }
  }
  bool poll() override { return true; }
  double wait() override { return std::nan(""); }

 private:
  std::map<std::string, void*> libraries_;
};

struct Backend {
  static constexpr const char* name = "example";
  static constexpr const char* libraries = "";

  static kit::Pairs list_drivers() { return {{"c++", "compiler"}}; }

  static std::vector<kit::Device> list_devices(const std::string& /*driver_key*/) {
    kit::Device device;
    device.driver = "compiler";
    device.driver_version = "1";
    device.name = "One thread";
    // Not "cpu", which would hold it to the speed of all the cores.
    device.hardware_id = "thread";
    device.numbers.type = FLOPCHECK_DEVICE_ACCELERATOR;
    device.numbers.memory_bytes = device.numbers.max_buffer_bytes = uint64_t{1} << 32U;
    device.numbers.compute_units = device.numbers.max_group_size = 1;
    device.numbers.vector_width = 4;
    device.numbers.uses_host_memory = 1;
    return {device};
  }

  static std::unique_ptr<FlopcheckSession> open(const std::string& /*driver_key*/,
                                                uint32_t /*index*/) {
    return std::make_unique<Session>();
  }
};

}  // namespace

const FlopcheckPlugin* flopcheck_plugin() {
  return kit::table<Backend>();
}

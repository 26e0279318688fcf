// One session's programs: one for each schedule, built when it is first needed.
#pragma once

#include <map>

#include "backends/opencl/plugin/bindings.hpp"

namespace flopcheck::opencl {

class Programs {
 public:
  Programs(cl::Context context, const cl::Device& device);

  const cl::Program& of(const FlopcheckKernel& request);
  // The programs compiled since the last call that are worth passing to reuse() in another worker.
  kit::Pairs take_new();
  void reuse(const std::string& schedule, const std::string& text);

 private:
  cl::Context context_;
  cl::Device device_;
  std::string driver_;
  std::map<std::string, cl::Program> built_;
  std::vector<std::string> new_;
};

}  // namespace flopcheck::opencl

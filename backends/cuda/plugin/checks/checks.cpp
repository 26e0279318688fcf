#include "backends/cuda/plugin/checks/checks.hpp"

#include <random>

#include "backends/cuda/plugin/device.hpp"
#include "backends/cuda/plugin/images.hpp"
#include "bench/os/clock.hpp"

namespace flopcheck::cuda {

kit::Measurement check_ptx_compiler(CUstream stream) {
  // The driver caches what it has compiled. A name that it has never seen defeats that.
  const int offset = static_cast<int>(std::random_device()() % 1000000);
  const std::string ptx = fmt::format("{}\n.visible .global .u32 unseen_{}_{};\n", build.check_ptx,
                                      offset, std::random_device()());
  std::array<float, 64> squares{};
  Buffer out(sizeof squares);
  out.write(0, squares.data(), sizeof squares);
  const std::array<FlopcheckArgument, 2> arguments = {{{nullptr, offset}, {&out, 0}}};

  // A driver that loads lazily compiles when it is asked for the kernel.
  const double start_s = now_s();
  const Module module = load_module(ptx.c_str());
  const auto step = bind_kernel(module.get(),
                                {.name = "write_squares",
                                 .arguments = arguments.data(),
                                 .argument_count = arguments.size(),
                                 .group_count = 1,
                                 .group_size = squares.size()},
                                stream);
  const double seconds = now_s() - start_s;

  step->enqueue();
  compute_api().synchronize();
  out.read(0, squares.data(), sizeof squares);
  for (int i = 0; i < static_cast<int>(squares.size()); ++i) {
    if (squares[i] == static_cast<float>(i * i + offset)) continue;
    throw kit::Failure(FLOPCHECK_WRONG_RESULT,
                       "a kernel that the driver compiled from PTX gave wrong values");
  }
  return {seconds * 1e6, "us"};
}

}  // namespace flopcheck::cuda

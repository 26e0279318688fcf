#include <gtest/gtest.h>

#include "backends/cuda/doctor/visible_devices.hpp"
#include "bench/base/version.hpp"
#include "bench/model/library.hpp"
#include "bench/programs/toolkit_parts.hpp"
#include "bench/vendors/nvidia/kernel_module.hpp"

namespace flopcheck {
namespace {

TEST(ModuleVersion, IsTheFirstLinesFirstDottedNumber) {
  EXPECT_EQ(parse_module_version(
                "NVRM version: NVIDIA UNIX x86_64 Kernel Module  460.80  Fri May  7 2021\n"),
            "460.80");
  EXPECT_EQ(
      parse_module_version(
          "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  550.90.07  Release Build\n"),
      "550.90.07");
  EXPECT_EQ(parse_module_version("NVRM version: unknown\nGCC version:  gcc version 12.2.0\n"), "");
}

TEST(DllNames, GiveTheStemAndVersionOfTheirCounterparts) {
  for (const auto& [name, stem, version] : std::vector<std::array<const char*, 3>>{
           {"cudart64_101.dll", "libcudart", "10.1"},
           {"cudart64_12.dll", "libcudart", "12"},
           {"cublasLt64_11.dll", "libcublasLt", "11"},
           {"nvrtc64_120_0.dll", "libnvrtc", "12.0"},
           {"cudnn_ops_infer64_8.dll", "libcudnn_ops_infer", "8"},
           {"NVCUDA.DLL", "libcuda", ""},
           {"ggml-cuda.dll", "libggml-cuda", ""},
           {"libcudart.so.11.0", "libcudart", "11.0"}}) {
    EXPECT_EQ(library_stem(name), stem);
    EXPECT_EQ(library_version(name), version);
  }
  EXPECT_EQ(toolkit_file_name("libnvrtc", 11, System::windows), "nvrtc64_112_0.dll");
  EXPECT_EQ(toolkit_file_name("libcufft", 12, System::windows), "cufft64_11.dll");
}

TEST(Versions, CompareByEveryNumber) {
  EXPECT_LT(compare_versions("570.124.04", "570.124.06"), 0);
  EXPECT_LT(compare_versions("570.86.15", "570.124.06"), 0);
  EXPECT_GT(compare_versions("GLIBC_2.27", "GLIBC_2.4"), 0);
  EXPECT_EQ(compare_versions("580.65.06", "580.65.06"), 0);
}

TEST(VisibleDevices, FollowsNvidiasGuide) {
  const Strings uuids = {"GPU-aa11", "GPU-ab22", "GPU-cc33"};
  using Indices = std::vector<size_t>;
  const std::tuple<const char*, Indices, ListEnd> cases[] = {
      {"2,0", {2, 0}, ListEnd::complete},
      {" 1, +2", {1, 2}, ListEnd::complete},
      {"", {}, ListEnd::deliberate},
      {"0,2,-1,1", {0, 2}, ListEnd::deliberate},
      {"0,", {0}, ListEnd::deliberate},
      {"0,3,1", {0}, ListEnd::no_such_gpu},
      {"0-2", {0}, ListEnd::complete},
      {"all", {}, ListEnd::malformed},
      {"0,1,0", {}, ListEnd::repeated},
      {"GPU-c,GPU-ab", {2, 1}, ListEnd::complete},
      {"GPU-a", {}, ListEnd::no_such_gpu},
      {"GPU-c,0", {2}, ListEnd::malformed},
      {"99999999999999999999", {}, ListEnd::no_such_gpu},
      {"MIG-GPU-aa11/1/0", {}, ListEnd::complete}};
  for (const auto& [value, indices, end] : cases) {
    const VisibleDevices visible = parse_visible_devices(value, uuids);
    EXPECT_EQ(std::pair(visible.indices, visible.end), std::pair(indices, end)) << value;
  }
}

}  // namespace
}  // namespace flopcheck

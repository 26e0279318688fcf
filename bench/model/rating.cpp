#include "bench/model/rating.hpp"

#include <map>

#include "bench/model/vendors.hpp"
#include "bench/model/version.hpp"

namespace flopcheck {
namespace {

// For each multiprocessor, as NVIDIA's CUDA samples give them.
int nvidia_lanes(int architecture) {
  static const std::map<int, int> lanes = {
      {30, 192}, {32, 192}, {35, 192},  {37, 192},  {50, 128},  {52, 128},  {53, 128},  {60, 64},
      {61, 128}, {62, 128}, {70, 64},   {72, 64},   {75, 64},   {80, 64},   {86, 128},  {87, 128},
      {89, 128}, {90, 128}, {100, 128}, {101, 128}, {103, 128}, {110, 128}, {120, 128}, {121, 128}};
  const auto known = lanes.find(architecture);
  return known == lanes.end() ? 0 : known->second;
}

// From gfx10 on a reported unit is two compute units. Some issue two operations to a lane.
int amd_lanes(const std::string& name) {
  const auto is = [&](const char* family) { return name.size() == 7 && name.starts_with(family); };
  if (is("gfx11") || is("gfx12")) return 256;
  if (is("gfx10") || name == "gfx942" || name == "gfx950") return 128;
  return name.size() == 6 ? 64 : 0;
}

int intel_lanes(const std::string& name) {
  const int major = version_part(name, 0);
  if (major >= 20 || (major == 12 && version_part(name, 1) / 10 == 6)) return 16;
  return major >= 8 ? 8 : 0;
}

}  // namespace

std::optional<double> rated_gflops(const DeviceClaims& device) {
  const std::string& name = device.architecture;
  const int lanes = name.starts_with("sm_")   ? nvidia_lanes(version_part(name, 0))
                    : name.starts_with("gfx") ? amd_lanes(name)
                    : name.starts_with("xe_") ? intel_lanes(name)
                                              : 0;
  const double gflops = 2e-6 * lanes * device.compute_units * device.clock_khz;
  return gflops > 0 && device.type != "cpu" ? std::optional(gflops) : std::nullopt;
}

}  // namespace flopcheck

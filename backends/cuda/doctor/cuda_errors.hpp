// CUDA's library and its error codes, for the plugin and for the rules.
#pragma once

#include <fmt/format.h>

#include <map>
#include <string>

#include "bench/os/system.hpp"

namespace flopcheck {

inline constexpr const char* cuda_library = by_system("libcuda.so.1", "nvcuda.dll");

inline constexpr int cuda_invalid_value = 1;
inline constexpr int cuda_out_of_memory = 2;
inline constexpr int cuda_stub_library = 34;
inline constexpr int cuda_no_device = 100;
inline constexpr int cuda_ecc_uncorrectable = 214;
inline constexpr int cuda_invalid_ptx = 218;
inline constexpr int cuda_jit_not_found = 221;
inline constexpr int cuda_system_call_failed = 304;
inline constexpr int cuda_not_found = 500;
inline constexpr int cuda_out_of_resources = 701;
inline constexpr int cuda_launch_timeout = 702;
inline constexpr int cuda_system_not_ready = 802;
inline constexpr int cuda_driver_mismatch = 803;
inline constexpr int cuda_compat_unsupported = 804;
inline constexpr int cuda_mps_connection_failed = 805;
inline constexpr int cuda_mps_call_failed = 806;
// The MPS server is not ready, is full, or has ended its client.
inline constexpr std::array cuda_mps_busy = {807, 808, 809, 810};
inline constexpr int cuda_unknown_error = 999;

// Names the code from a table of our own: the link-time stub cannot name even its own error.
inline std::string cuda_error_name(int code) {
  static const std::map<int, const char*> names = {
      {1, "INVALID_VALUE"},
      {2, "OUT_OF_MEMORY"},
      {3, "NOT_INITIALIZED"},
      {4, "DEINITIALIZED"},
      {34, "STUB_LIBRARY"},
      {46, "DEVICE_UNAVAILABLE"},
      {100, "NO_DEVICE"},
      {101, "INVALID_DEVICE"},
      {102, "DEVICE_NOT_LICENSED"},
      {200, "INVALID_IMAGE"},
      {201, "INVALID_CONTEXT"},
      {209, "NO_BINARY_FOR_GPU"},
      {214, "ECC_UNCORRECTABLE"},
      {218, "INVALID_PTX"},
      {220, "NVLINK_UNCORRECTABLE"},
      {221, "JIT_COMPILER_NOT_FOUND"},
      {222, "UNSUPPORTED_PTX_VERSION"},
      {223, "JIT_COMPILATION_DISABLED"},
      {304, "OPERATING_SYSTEM"},
      {400, "INVALID_HANDLE"},
      {500, "NOT_FOUND"},
      {600, "NOT_READY"},
      {700, "ILLEGAL_ADDRESS"},
      {701, "LAUNCH_OUT_OF_RESOURCES"},
      {702, "LAUNCH_TIMEOUT"},
      {715, "ILLEGAL_INSTRUCTION"},
      {716, "MISALIGNED_ADDRESS"},
      {719, "LAUNCH_FAILED"},
      {800, "NOT_PERMITTED"},
      {801, "NOT_SUPPORTED"},
      {802, "SYSTEM_NOT_READY"},
      {803, "SYSTEM_DRIVER_MISMATCH"},
      {804, "COMPAT_NOT_SUPPORTED_ON_DEVICE"},
      {805, "MPS_CONNECTION_FAILED"},
      {806, "MPS_RPC_FAILURE"},
      {807, "MPS_SERVER_NOT_READY"},
      {808, "MPS_MAX_CLIENTS_REACHED"},
      {809, "MPS_MAX_CONNECTIONS_REACHED"},
      {810, "MPS_CLIENT_TERMINATED"},
      {999, "UNKNOWN"},
  };
  const auto name = names.find(code);
  return name == names.end() ? "" : fmt::format(" (CUDA_ERROR_{})", name->second);
}

// "cuInit returned 100 (CUDA_ERROR_NO_DEVICE)"
inline std::string cuda_failure_text(std::string_view call, int code) {
  return fmt::format("{} returned {}{}", call, code, cuda_error_name(code));
}

}  // namespace flopcheck

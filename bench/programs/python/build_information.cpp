#include "bench/programs/python/packages.hpp"

#include <fmt/format.h>

#include "backends/cuda/doctor/versions.hpp"
#include "bench/os/files.hpp"
#include "bench/programs/toolkit_parts.hpp"

namespace flopcheck {
namespace {

// From this version on, NVRTC needs the runtime's headers for CuPy's kernels.
constexpr int first_cuda_with_headers = 12020;
// LightGBM's library with OpenCL has about 10 MiB, and the one with CUDA links that instead.
constexpr size_t max_lightgbm_bytes = 32 << 20;

std::string text_of(const std::string& path) {
  return read_file(path).value_or("");
}

// The first quoted text after the key, on the key's line.
std::string quoted_after(const std::string& text, const std::string& key) {
  const size_t at = text.find(key);
  if (at == std::string::npos) return "";
  const size_t first = text.find_first_of("'\"\n", at + key.size());
  if (first == std::string::npos || text[first] == '\n') return "";
  return text.substr(first + 1, text.find(text[first], first + 1) - first - 1);
}

// On Windows TensorFlow gives "64_112" for CUDA 11.2, and "64_8" for cuDNN 8.
std::string plain_version(const std::string& text) {
  return text.starts_with("64_") ? library_version(text + ".dll") : text;
}

// TensorFlow puts the names of the libraries together at run time.
Strings tensorflow_libraries(const std::string& package, const std::string& cuda,
                             const std::string& cudnn) {
  const int version = cuda_version_number(cuda);
  const std::string major = std::to_string(version / 1000);
  Properties suffixes;
  if (version > 0) {
    suffixes["cudart"] = version >= 12000 ? major : version >= 11000 ? "11.0" : cuda;
    suffixes["cublas"] = version >= 10010 ? major : cuda;
  }
  if (!cudnn.empty()) suffixes["cudnn"] = std::to_string(version_part(cudnn, 0));
  for (const char* folder :
       {"external/local_config_cuda/cuda/cuda", "third_party/gpus/cuda",
        "external/local_config_cuda/cuda/_virtual_includes/cuda_headers_virtual/"
        "third_party/gpus/cuda"}) {
    const std::string header = text_of(package + "/include/" + folder + "/cuda_config.h");
    for (const char* name :
         {"CUDART", "CUBLAS", "CUDNN", "CUFFT", "CURAND", "CUSOLVER", "CUSPARSE"}) {
      const std::string suffix = quoted_after(header, std::string("TF_") + name + "_VERSION");
      if (!suffix.empty()) suffixes.try_emplace(lower_case(name), plain_version(suffix));
    }
  }
  // Releases from 2.12 on, which are built with CUDA 11.8 or later, list cuRAND and never open it.
  // The newest do not state their CUDA version.
  if (version == 0 || version >= 11080) suffixes.erase("curand");
  if (version >= 11000 && version < 11080) suffixes["cublasLt"] = major;
  Strings names;
  for (const auto& [name, suffix] : suffixes) {
    names.push_back(this_system == System::windows
                        ? lower_case(name) + "64_" + replaced(suffix, ".", "") + ".dll"
                        : join({"lib" + name, suffix}, ".so."));
  }
  return names;
}

// The patterns are separated by spaces.
bool has_any(const Strings& folders, std::string_view patterns) {
  for (const std::string& folder : folders) {
    for (const std::string& pattern : split(patterns, " ")) {
      if (!list_matching(folder, pattern).empty()) return true;
    }
  }
  return false;
}

// The version of an installed toolkit wheel for this major version of CUDA, or 0.
int wheel_version(const PackageDraft& draft, std::string_view wheel, int major) {
  for (const DistInfo& info :
       draft.installed.like(fmt::format("nvidia-{0} nvidia-{0}-cu1?", wheel))) {
    if (version_part(info.version, 0) == major) return cuda_version_number(info.version);
  }
  return 0;
}

bool lacks_headers(const PackageDraft& draft, int major) {
  const int compiler = wheel_version(draft, "cuda-nvrtc", major);
  if (std::max(compiler, 1000 * major) < first_cuda_with_headers) return false;
  const int runtime = wheel_version(draft, "cuda-runtime", major);
  if (runtime > 0 && (runtime == compiler || compiler == 0)) return false;
  for (const std::string& folder : toolkit_folders(draft.program.package.prefix)) {
    for (const char* pattern : {"include", by_system("targets/*/include", "Library/include")}) {
      for (const std::string& headers : list_matching(folder, pattern)) {
        const auto version =
            number_after(text_of(headers + "/cuda_runtime_api.h"), "#define CUDART_VERSION");
        if (version ? *version >= 1000 * major && *version < 1000 * (major + 1)
                    : path_exists(headers + "/vector_types.h"))
          return false;
      }
    }
  }
  return true;
}

void set_api(Program& program, std::optional<Api> api) {
  program.cpu_only = !api;
  if (api) program.built_for = {*api};
}

// On Windows, a CPU build can use any GPU if this DirectML package is installed.
void use_directml_if_installed(PackageDraft& draft, std::string_view companion) {
  if (draft.program.cpu_only && !draft.installed.like(companion).empty())
    set_api(draft.program, Api::directml);
}

void read_tensorflow_build(PackageDraft& draft) {
  Program& program = draft.program;
  const std::string build = text_of(program.path + "/python/platform/build_info.py");
  const auto built_with = [&](const std::string& library) {
    const std::string version = quoted_after(build, "'" + library + "_version'");
    return plain_version(version.empty() ? quoted_after(build, "\n" + library + "_version_number")
                                         : version);
  };
  const auto is_set = [&](const char* name) {
    const size_t flag = build.find(name);
    return flag != std::string::npos && build.find("True", flag) < build.find("False", flag);
  };
  draft.is_supported = !build.empty();
  set_api(program, is_set("is_rocm_build")   ? Api::rocm
                   : is_set("is_cuda_build") ? std::optional(Api::cuda)
                                             : std::nullopt);
  if (!is_set("is_cuda_build"))
    return use_directml_if_installed(draft, "tensorflow-directml-plugin");
  program.cuda_version = cuda_version_number(built_with("cuda"));
  draft.startup.declared =
      tensorflow_libraries(program.path, built_with("cuda"), built_with("cudnn"));
}

void read_pytorch_build(PackageDraft& draft) {
  Program& program = draft.program;
  const std::string versions = "\n" + text_of(program.path + "/version.py");
  draft.is_supported = versions != "\n";
  program.name = trim("PyTorch " + quoted_after(versions, "__version__ ="));
  program.cuda_version = cuda_version_number(quoted_after(versions, "\ncuda"));
  const bool xpu =
      !quoted_after(versions, "\nxpu").empty() ||
      path_exists(program.path + by_system("/lib/libtorch_xpu.so", "/lib/torch_xpu.dll"));
  set_api(program, !quoted_after(versions, "\nhip").empty() ? Api::rocm
                   : xpu                                    ? Api::level_zero
                   : program.cuda_version > 0               ? std::optional(Api::cuda)
                                                            : std::nullopt);
  use_directml_if_installed(draft, "torch-directml");
  if (this_system == System::windows) {
    const std::string toolkit =
        "CUDA_PATH_V" + replaced(quoted_after(versions, "\ncuda"), ".", "_");
    draft.startup.own.push_back({program.package.prefix + "/Library/bin", "the environment"});
    if (const std::string folder = environment_text(toolkit.c_str()); !folder.empty())
      draft.startup.own.push_back({with_slashes(folder) + "/bin", toolkit});
  }
  // AMD's own wheels put ROCm here, and PyTorch loads it first.
  for (const std::string& folder : list_matching(program.package.site, "_rocm_sdk_*/lib"))
    draft.startup.preloaded.push_back({folder, "AMD's wheel"});
}

void read_tensorrt_build(PackageDraft& draft) {
  const std::string& site = draft.program.package.site;
  draft.is_supported = !draft.startup.roots.empty();
  for (const std::string& wheel : list_like(site, "tensorrt_cu"))
    draft.program.cuda_version = 1000 * version_part(file_name(wheel), 0);
  draft.startup.preloaded = {{site + "/tensorrt_libs", "TensorRT's wheel"}};
}

void read_jax_build(PackageDraft& draft) {
  Program& program = draft.program;
  const std::string plugins = program.package.site + "/jax_plugins";
  const Strings cuda = list_like(plugins, "xla_cuda");
  const Strings rocm = list_like(plugins, "xla_rocm");
  // Before the plugins, CUDA was built into jaxlib.
  draft.startup.roots = !cuda.empty()   ? list_matching(cuda.back(), "xla_cuda_plugin*.so")
                        : !rocm.empty() ? list_matching(rocm.back(), "xla_rocm_plugin*.so")
                                        : list_matching(program.path, "cuda/_blas*.so");
  set_api(program, cuda.empty() && !rocm.empty()                   ? Api::rocm
                   : !cuda.empty() || !draft.startup.roots.empty() ? std::optional(Api::cuda)
                                                                   : std::nullopt);
  draft.is_supported = !program.cpu_only || list_matching(plugins, "*/*.so").empty();
  if (!cuda.empty()) program.cuda_version = 1000 * version_part(file_name(cuda.back()), 0);
}

void read_onnx_runtime_build(PackageDraft& draft) {
  Program& program = draft.program;
  const std::string folder = program.path + "/capi";
  const std::string build = text_of(folder + "/build_and_package_info.py");
  const std::string start =
      folder + by_system("/libonnxruntime_providers_", "/onnxruntime_providers_");
  draft.is_supported = path_exists(folder) && !path_exists(start + "openvino" + module_suffix);
  program.cuda_version = cuda_version_number(quoted_after(build, "cuda_version"));
  program.cpu_only = true;
  // The CPU package overwrites the GPU package's files and leaves its provider behind.
  if (quoted_after(build, "package_name") == "onnxruntime") return;
  for (const auto& [name, api] :
       {std::pair("cuda", Api::cuda), {"migraphx", Api::rocm}, {"rocm", Api::rocm}}) {
    const std::string provider = start + name + module_suffix;
    if (!program.cpu_only || !path_exists(provider)) continue;
    set_api(program, api);
    draft.startup.roots.push_back(provider);
  }
  use_directml_if_installed(draft, "onnxruntime-directml");
  // Recent releases put cuDNN's name together at run time, when an operator needs it.
  if (!program.cudnn_built_with.empty())
    draft.startup.partly_declared = {
        cudnn_file_name("", version_part(program.cudnn_built_with, 0), this_system)};
}

void read_cupy_build(PackageDraft& draft) {
  // From this release on, CuPy looks for NVIDIA's wheels and toolkits by itself.
  constexpr int first_with_pathfinder = 14;
  Program& program = draft.program;
  const std::vector<Distribution>& owners = program.package.owners;
  const auto last = std::ranges::find(owners, true, &Distribution::intact);
  const Distribution owner = last != owners.end() ? *last
                             : owners.empty()     ? Distribution()
                                                  : owners.front();
  set_api(program,
          mentions(owner.name, "rocm") || owner.name == "amd-cupy" ? Api::rocm : Api::cuda);
  draft.loads_wheels = version_part(owner.version, 0) >= first_with_pathfinder;
  for (const std::string& folder :
       draft.loads_wheels ? toolkit_folders(program.package.prefix) : Strings())
    draft.startup.preloaded.push_back(
        {folder + by_system("/lib64", "/bin"), "the toolkit in " + folder});
  // On Windows every release tells Python of one toolkit.
  if (this_system == System::windows) {
    const std::string chosen = with_slashes(environment_text("CUDA_PATH"));
    const std::string folder = chosen.empty() ? folder_name(find_on_path("nvcc")) : chosen + "/bin";
    for (const char* below : {"", "/x64"}) {
      if (!folder.empty())
        draft.startup.own.push_back({folder + below, "the toolkit in " + folder_name(folder)});
    }
  }
  if (!owner.name.starts_with("cupy-cuda") || !owner.name.ends_with('x')) return;
  const int major = version_part(owner.name, 0);
  program.cuda_version = 1000 * major;
  if (lacks_headers(draft, major)) program.lacking = {"headers"};
}

void read_numba_build(PackageDraft& draft) {
  Program& program = draft.program;
  const std::string& site = program.package.site;
  // Without its CUDA package, Numba is mostly used for the CPU.
  program.incidental = !path_exists(site + "/numba_cuda");
  const char* in_wheel = by_system("cuda_nvcc/nvvm/lib64/libnvvm.so* cu*/lib/libnvvm.so*",
                                   "cuda_nvcc/nvvm/bin/nvvm*.dll cu*/bin/*/nvvm*.dll");
  const char* in_toolkit =
      by_system("nvvm/lib64/libnvvm.so* lib/libnvvm.so* lib/*-linux-gnu/libnvvm.so*",
                "nvvm/bin/nvvm*.dll nvvm/bin/x64/nvvm*.dll Library/bin/nvvm*.dll "
                "Library/nvvm/bin/nvvm*.dll");
  const bool from_wheel = !program.incidental && has_any({site + "/nvidia"}, in_wheel);
  if (!from_wheel && !has_any(toolkit_folders(program.package.prefix), in_toolkit))
    program.lacking = {"libnvvm"};
  for (const DistInfo& info :
       draft.installed.like(from_wheel ? "nvidia-nvvm nvidia-cuda-nvcc-cu1?" : ""))
    program.cuda_version = std::max(program.cuda_version, 1000 * version_part(info.version, 0));
}

void read_triton_build(PackageDraft& draft) {
  Program& program = draft.program;
  // PyTorch installs Triton, which has its own compilers.
  program.incidental = true;
  program.built_for = {path_exists(program.path + "/backends/intel") ? Api::level_zero : Api::cuda};
  if (path_exists(program.path + "/backends/amd")) program.built_for.push_back(Api::rocm);
}

void read_lightgbm_build(PackageDraft& draft) {
  for (const std::string& root : draft.startup.roots) {
    if (!mentions(read_file(root, max_lightgbm_bytes).value_or(""),
                  by_system("/OpenCL/vendors", "Khronos\\OpenCL")))
      continue;
    set_api(draft.program, Api::opencl);
    draft.own_loader = root;
    // The OpenCL build is the only one on PyPI, so it is mostly used for the CPU.
    draft.program.incidental = true;
  }
}

// The wheel has cuDNN's main library but not its parts, which convolutions such as Whisper's need.
void read_ctranslate2_build(PackageDraft& draft) {
  for (const std::string& path : list_matching(draft.program.path + by_system(".libs", ""),
                                               by_system("libcudnn-*.so.*", "cudnn64_*.dll"))) {
    const int major = version_part(library_version(file_name(path)), 0);
    draft.startup.partly_declared = {
        cudnn_file_name(major < 9 ? "_ops_infer" : "_ops", major, this_system)};
  }
}

// bitsandbytes has one library for each version of CUDA, and loads the one that matches PyTorch.
void read_bitsandbytes_build(PackageDraft& draft) {
  Program& program = draft.program;
  const int cuda = draft.host == nullptr ? 0 : draft.host->cuda_version;
  set_api(program, draft.host == nullptr || draft.host->built_for.empty()
                       ? Api::cuda
                       : draft.host->built_for.front());
  if (cuda == 0) {
    program.cpu_only = std::ranges::all_of(
        list_matching(program.path, std::string("libbitsandbytes_*") + module_suffix),
        [](const std::string& path) { return file_name(path).starts_with("libbitsandbytes_cpu"); });
    return;
  }
  const std::string chosen = environment_text("BNB_CUDA_VERSION");
  const std::string name = fmt::format(
      "libbitsandbytes_cuda{}{}",
      chosen.empty() ? replaced(cuda_version_text(cuda), ".", "") : chosen, module_suffix);
  if (path_exists(program.path + "/" + name)) {
    draft.startup.roots = {program.path + "/" + name};
    return;
  }
  // Later releases fall back to the nearest one of that major version, and prefer an older one.
  const Strings others = list_matching(
      program.path, fmt::format("libbitsandbytes_cuda{}?{}", cuda / 1000, module_suffix));
  if (!chosen.empty() || others.empty() ||
      !mentions(text_of(program.path + "/cextension.py"), "_find_cuda_libs")) {
    program.package.absent_file = name;
    return;
  }
  const auto newer = std::ranges::upper_bound(others, program.path + "/" + name);
  draft.startup.roots = {newer == others.begin() ? *newer : *std::prev(newer)};
}

// By the title in known_packages.cpp.
constexpr std::pair<std::string_view, void (*)(PackageDraft&)> build_readers[] = {
    {"TensorFlow", read_tensorflow_build},
    {"PyTorch", read_pytorch_build},
    {"TensorRT", read_tensorrt_build},
    {"JAX", read_jax_build},
    {"ONNX Runtime", read_onnx_runtime_build},
    {"CuPy", read_cupy_build},
    {"Numba", read_numba_build},
    {"Triton", read_triton_build},
    {"LightGBM", read_lightgbm_build},
    {"CTranslate2", read_ctranslate2_build},
    {"bitsandbytes", read_bitsandbytes_build},
};

}  // namespace

void read_build_information(PackageDraft& draft) {
  for (const auto& [title, read] : build_readers) {
    if (title == draft.program.kind) read(draft);
  }
}

}  // namespace flopcheck

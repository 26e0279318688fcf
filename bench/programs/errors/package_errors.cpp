// The errors of frameworks and other packages.
#include "bench/component/known_error.hpp"

namespace flopcheck {
namespace {

constexpr std::string_view no_gpu_cause =
    "The program found no GPU that it can use. It may be a CPU-only build, lack a CUDA library, "
    "or get no working driver.";
constexpr const char* no_gpu_fix = "run `flopcheck doctor --for PROGRAM`, which tells these apart";

constexpr KnownError package_error_table[] = {
    {"cpu-build", "a build without CUDA",
     "not compiled with cuda|not compiled with gpu|not linked with support for cuda|"
     "not built with cuda|compiled without cuda|compiled without gpu support|"
     "pytorch is not linked with support|compiled without support for gpu|"
     "could not run torchvision & cuda backend|no module named vllm._c|cpu version of paddle|"
     "module faiss has no attribute standardgpu",
     "A CPU-only build of the package is installed.",
     "uninstall it, and install its CUDA build; `flopcheck doctor --for ENVIRONMENT` gives the "
     "command"},
    {"cpu-build", "a build without Intel's GPUs", "not compiled with xpu",
     "This PyTorch was built without support for Intel's GPUs.",
     "install its XPU build; `flopcheck doctor --for ENVIRONMENT` gives the command"},
    {"no-gpu", "llama.cpp finds no GPU", "no usable gpu found & ignored",
     "Either this is a CPU-only build, compiled without GPU support, or its GPU backend could not "
     "start; an earlier line then says why.",
     no_gpu_fix},
    {"no-symbol", "JAX cannot load a CUDA library",
     "unable to load cusparse|unable to load cusolver|unable to load cublas|unable to load cufft",
     "That library is not installed, or an older libnvJitLink on LD_LIBRARY_PATH keeps it from "
     "loading.",
     "run `unset LD_LIBRARY_PATH`; `flopcheck doctor --for ENVIRONMENT` names the file"},
    {"no-symbol", "MKL is too new for this PyTorch", "undefined symbol: ijit_notifyevent",
     "MKL dropped this function in 2024.1, and older conda builds of PyTorch need it.",
     "run `conda install 'mkl<2024.1'`, or upgrade PyTorch"},
    {"precision", "xFormers has no kernel", "no operator found for & memory_efficient_attention",
     "xFormers was built without CUDA or for another PyTorch, or this GPU or data type is not "
     "supported. The lines below the message say which.",
     "install the xFormers release for the installed PyTorch, or turn it off"},
    {"harmless", "a message that is no fault",
     "unable to initialize backend & tpu|libtpu.so & cannot open|libnccl-net & cannot open|"
     "unable to register & factory|libcuda.so.1 is not a symbolic link|"
     "tf-trt warning & could not find tensorrt",
     "Healthy installations print this too. It is about an optional part, and does not keep the "
     "program from the GPU.",
     "none; look for another error"},
    {"cpu-build",
     "JAX has no CUDA plugin",
     "cuda enabled jaxlib is not installed|backend cuda is not in the list of known backends|"
     "unknown backend: gpu|unknown backend cuda",
     "JAX was installed without its CUDA plugin, or the plugin did not load.",
     {"run `pip install -U 'jax[cuda12]'`, or cuda13 for a driver from 580 on",
      "JAX has no GPU build for Windows itself; run it under WSL 2"}},
    {"no-symbol", "JAX and its plugin differ",
     "jax plugin & not compatible with the installed jaxlib|pjrt api version|"
     "jaxlib version & incompatible with jax|unexpected pjrt & size",
     "jax, jaxlib and the CUDA plugin are installed in versions that do not match.",
     "run `pip install -U 'jax[cuda12]'`, which brings all to one version"},
    {"cpu-build",
     "ONNX Runtime has no CUDA provider",
     "not in available provider",
     "The CPU-only package onnxruntime is installed, or has overwritten onnxruntime-gpu.",
     {"run `pip uninstall -y onnxruntime onnxruntime-gpu && pip install onnxruntime-gpu`",
      "run `pip uninstall -y onnxruntime onnxruntime-gpu; pip install onnxruntime-gpu`"}},
    {"no-library", "ONNX Runtime's CUDA provider does not load",
     "failed to create cudaexecutionprovider|failed to load library & providers_cuda|"
     "providers_cuda.dll|cuda_path is set but cuda wasn",
     "CUDA, cuBLAS or cuDNN is missing in the major version that this release needs, so it falls "
     "back to the CPU.",
     "run `pip install 'onnxruntime-gpu[cuda,cudnn]'`, and call onnxruntime.preload_dlls() first"},
    {"cpu-build", "LightGBM has no GPU support", "tree learner was not enabled",
     "This LightGBM was built without support for that device.",
     "run `pip install --force-reinstall --no-binary lightgbm "
     "--config-settings=cmake.define.USE_CUDA=ON lightgbm`, or USE_GPU for OpenCL"},
    {"no-gpu", "XGBoost falls back to the CPU",
     "device is changed from gpu to cpu|no visible gpu is found|"
     "xgboost is not compiled with cuda|xgboost version not compiled with gpu",
     "CUDA shows XGBoost no GPU, or this XGBoost was built without CUDA, as xgboost-cpu and some "
     "wheels for Arm are.",
     "check CUDA_VISIBLE_DEVICES and the driver, and install the CUDA build; `flopcheck doctor "
     "--for ENVIRONMENT` tells which it is"},
    {"bitsandbytes", "bitsandbytes has no GPU library",
     "configured cuda binary not found|bitsandbytes was compiled without gpu|"
     "libbitsandbytes_cuda & not found|could not find the bitsandbytes cuda binary|"
     "cuda setup failed despite|libbitsandbytes_cpu.so: undefined symbol|"
     "required library version not found",
     "This release has no library for PyTorch's CUDA version, or could not load it, so it took its "
     "CPU library.",
     "upgrade bitsandbytes with `pip install -U bitsandbytes`, or set BNB_CUDA_VERSION to a "
     "version that it has"},
    {"no-gpu", "vLLM finds no platform",
     "failed to infer device type|no platform detected|running on unspecifiedplatform",
     "vLLM found no GPU: NVML does not work here, or this vLLM is a build for another maker's "
     "GPUs.",
     "check that nvidia-smi works in the same container, and install vLLM's build for this GPU"},
    {"precision", "the GPU is too old for this precision or kernel",
     "bfloat16 is only supported|does not support bfloat16|doesn't support bf16|"
     "feature .bf16 requires|only supports ampere gpus|"
     "quantization method & not supported for the current gpu|fp8e4nv & not supported|"
     "too old to be supported by the triton|requires compute capability|"
     "only supported on cuda devices with compute capability|do not support efficient float16",
     "bfloat16 and FlashAttention need compute capability 8.0 or later, FP8 needs 8.9, and fast "
     "float16 needs 7.0. This GPU is older.",
     "choose another dtype, such as float16 (in vLLM, --dtype half) or float32, and turn the newer "
     "kernels off"},
    {"libdevice",
     "XLA cannot find the CUDA toolkit",
     "libdevice not found|can't find libdevice|libdevice is required|couldn't invoke ptxas|"
     "failed to launch ptxas|couldn't find a suitable version of ptxas|"
     "no ptx compilation provider",
     "XLA compiles kernels with ptxas and the toolkit's nvvm/libdevice folder, and does not find "
     "them.",
     {"install nvidia-cuda-nvcc-cu12, or set XLA_FLAGS=--xla_gpu_cuda_data_dir=/usr/local/cuda",
      "install the toolkit, and set XLA_FLAGS=--xla_gpu_cuda_data_dir= to its folder"}},
    {"nvvm", "Numba cannot find the CUDA toolkit",
     "libnvvm cannot be found|nvvm support error|missing libdevice file|"
     "libnvvm.so: cannot open",
     "The CUDA toolkit's compiler library is not installed where Numba looks.",
     "run `pip install 'numba-cuda[cu12]'`, or set CUDA_HOME to the toolkit's folder"},
    {"nvcc", "a build cannot find the right CUDA toolkit",
     "cuda_home environment variable is not set|cuda_home does not exist|"
     "no cuda toolset found|no cmake_cuda_compiler|could not find nvcc|nvcc: not found|"
     "nvcc: command not found|detected cuda version & mismatches|cuda toolkit not found",
     "The package compiles GPU code, and finds no CUDA toolkit, or one of another major version "
     "than PyTorch's. The driver alone has no compiler.",
     "install the toolkit in PyTorch's CUDA version, and set CUDA_HOME to its folder"},
    {"nvcc",
     "the host compiler does not fit nvcc",
     "unsupported gnu version|unsupported microsoft visual studio version",
     "This nvcc does not support so new a C++ compiler.",
     {"install an older gcc and name it in CUDAHOSTCXX or with -ccbin, or install a newer toolkit",
      "install an older Visual Studio and name its cl.exe with -ccbin, or install a newer "
      "toolkit"}},
    {"no-library", "CuPy cannot compile kernels",
     "cannot open source file & cuda_fp16|cannot open source file & vector_types|"
     "failed to find cuda headers|cupy failed to load libnvrtc|"
     "failed to open libnvrtc-builtins|failed to import cupy",
     "NVRTC or the CUDA runtime's headers are missing in the version that this package is for.",
     "install them, for CuPy with `pip install 'cupy-cuda12x[ctk]'`, or install the package for "
     "the CUDA that is there"},
    {"compiler",
     "Triton has no C compiler",
     "failed to find c compiler|python.h: no such file",
     "Triton compiles a small C file as it starts, and finds no compiler or no Python headers.",
     {"install gcc and python3-dev, or name a compiler in CC",
      "install Microsoft's C++ Build Tools, or name a compiler in CC"}},
    {"engine", "a TensorRT engine is for another GPU or version",
     "engine plan file is generated on an incompatible|engine plan file is not compatible|"
     "version tag does not match|using an engine plan file across different|"
     "magic tag does not match",
     "A TensorRT engine works only on the kind of GPU and with the TensorRT version that built it. "
     "This one was built on another GPU or with another version.",
     "build the engine again on this GPU, from its ONNX file"},
    {"placement", "tensors are on different devices",
     "expected all tensors to be on the same device|"
     "input type & weight type & should be the same|can't convert cuda & tensor to numpy",
     "It is a bug in the program, and not in the machine: some data is on the CPU and some on the "
     "GPU.",
     "move the model and all its inputs to one device with .to(device)"},
    {"no-gpu", "no GPU is found",
     "falling back to cpu|skipping registering gpu|is available false|is available() is false|"
     "is available returns false|cuda is not available|gpus available: 0|"
     "could not find cuda drivers|no compatible gpus were discovered|"
     "torch is not able to use gpu|no supported gpu backend found|0 active drivers|"
     "no gpu found|no gpu detected|no gpu/tpu found|offloaded 0/ & layers to gpu|"
     "inference compute & library=cpu|fp16 is not supported on cpu",
     no_gpu_cause, no_gpu_fix, "", Exactness::general},
    {"no-gpu", "no GPU", "no gpu|not using the gpu|not using gpu|gpu not found|gpu not detected",
     no_gpu_cause, no_gpu_fix, "", Exactness::vague},
};

}  // namespace

extern constexpr std::span<const KnownError> package_errors = package_error_table;

}  // namespace flopcheck

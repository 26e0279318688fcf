// An LSTM cell as cuDNN sees it: one layer, one direction, sequences of length 1.
#include "backends/cuda/plugin/libraries/libraries.hpp"

namespace flopcheck::cuda {
namespace {

constexpr int standard_algorithm = 0;
constexpr int cell_lstm = 2;
constexpr int single_input_bias = 1;
constexpr int unidirectional = 0;
constexpr int linear_input = 0;
constexpr int data_float = 0;
constexpr int fma_math = 3;  // The default would allow TF32.
constexpr int sequence_major_packed = 1;
constexpr int inference = 0;

// cuDNN 9 renumbered its statuses, and both versions name them alike.
kit::Failure explain_cudnn(const SharedLibrary& library, int status) {
  const std::string name = library.require<const char* (*)(int)>("cudnnGetErrorString")(status);
  const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
  if (has("ALLOC")) return {FLOPCHECK_OUT_OF_MEMORY, name};
  const bool broken = has("INCOMPATIBLE") || has("MISSING") || has("UNAVAILABLE");
  const bool declined = has("NOT_SUPPORTED") || has("ARCH_MISMATCH");
  return {declined && !broken ? FLOPCHECK_UNSUPPORTED : FLOPCHECK_ERROR, name};
}

class LstmStep final : public Step {
 public:
  LstmStep(const FlopcheckArgument* at, CUdevice device, CUstream stream)
      : cudnn_(SharedLibrary::first_of(
                   "FLOPCHECK_CUDNN",
                   split(by_system("libcudnn.so.9 libcudnn.so.8", "cudnn64_9.dll cudnn64_8.dll"),
                         " ")),
               explain_cudnn, device),
        at_(at, at + 11),
        batch_(static_cast<int>(at[0].value)),
        inputs_(static_cast<int>(at[1].value)),
        hidden_(static_cast<int>(at[2].value)) {
    // Nothing promises that its RNN calls can be captured.
    capturable = false;
    library_version = cudnn_.version("cudnnGetProperty");
    cudnn_.call("cudnnSetStream", handle_.get(), stream);
    describe();
    size_t reserve_bytes = 0;
    cudnn_.call("cudnnGetRNNWeightSpaceSize", handle_.get(), rnn_.get(), &weight_bytes_);
    cudnn_.call("cudnnGetRNNTempSpaceSizes", handle_.get(), rnn_.get(), inference, x_.get(),
                &work_bytes_, &reserve_bytes);
    weights_.emplace(weight_bytes_);
    work_.emplace(std::max<size_t>(work_bytes_, 1));
    copy_weights();
  }

  // The output of the one step is the next h, so it is not asked for a second time.
  void enqueue() override {
    const auto pointer = [this](size_t index) { return as_pointer(address_of(at_[index])); };
    cudnn_.call("cudnnRNNForward", handle_.get(), rnn_.get(), inference,
                as_pointer(lengths_.address()), x_.get(), pointer(3), y_.get(), pointer(9),
                state_.get(), pointer(4), nullptr, state_.get(), pointer(5), pointer(10),
                weight_bytes_, as_pointer(weights_->address()), work_bytes_,
                as_pointer(work_->address()), size_t{0}, nullptr);
  }

 private:
  VendorLibrary::Handle descriptor(const std::string& kind) const {
    return cudnn_.create(("cudnnCreate" + kind + "Descriptor").c_str(),
                         ("cudnnDestroy" + kind + "Descriptor").c_str());
  }

  void describe() {
    // With no dropout the generator needs no state.
    cudnn_.call("cudnnSetDropoutDescriptor", dropout_.get(), handle_.get(), 0.0F, nullptr,
                size_t{0}, 0ULL);
    // A projection as wide as the hidden state means none.
    cudnn_.call("cudnnSetRNNDescriptor_v8", rnn_.get(), standard_algorithm, cell_lstm,
                single_input_bias, unidirectional, linear_input, data_float, data_float, fma_math,
                inputs_, hidden_, hidden_, 1, dropout_.get(), 0U);
    const std::vector<int> lengths(batch_, 1);
    lengths_.write(0, lengths.data(), batch_ * sizeof(int));
    cudnn_.call("cudnnSetRNNDataDescriptor", x_.get(), data_float, sequence_major_packed, 1, batch_,
                inputs_, lengths.data(), nullptr);
    cudnn_.call("cudnnSetRNNDataDescriptor", y_.get(), data_float, sequence_major_packed, 1, batch_,
                hidden_, lengths.data(), nullptr);
    const std::array sizes = {1, batch_, hidden_};
    const std::array strides = {batch_ * hidden_, hidden_, 1};
    cudnn_.call("cudnnSetTensorNdDescriptor", state_.get(), data_float, 3, sizes.data(),
                strides.data());
  }

  // cuDNN numbers the input's matrices 0 to 3 and the hidden state's 4 to 7, in our order of the
  // gates, and stores each as we do: one row for each unit.
  void copy_weights() {
    const auto matrix = descriptor("Tensor");
    const auto bias = descriptor("Tensor");
    const auto copy_gate = [](void* to, const FlopcheckArgument& from, int gate, size_t bytes) {
      compute_api().copy_on_device(std::bit_cast<CUdeviceptr>(to), address_of(from) + gate * bytes,
                                   bytes);
    };
    for (int id = 0; id < 8; ++id) {
      void* matrix_at = nullptr;
      void* bias_at = nullptr;
      cudnn_.call("cudnnGetRNNWeightParams", handle_.get(), rnn_.get(), 0, weight_bytes_,
                  as_pointer(weights_->address()), id, matrix.get(), &matrix_at, bias.get(),
                  &bias_at);
      const size_t column_bytes = hidden_ * sizeof(float);
      copy_gate(matrix_at, at_[id < 4 ? 6 : 7], id % 4,
                column_bytes * (id < 4 ? inputs_ : hidden_));
      if (id < 4) copy_gate(bias_at, at_[8], id, column_bytes);
    }
    compute_api().synchronize();
  }

  VendorLibrary cudnn_;
  std::vector<FlopcheckArgument> at_;
  int batch_, inputs_, hidden_;
  VendorLibrary::Handle handle_ = cudnn_.create("cudnnCreate", "cudnnDestroy");
  VendorLibrary::Handle dropout_ = descriptor("Dropout");
  VendorLibrary::Handle rnn_ = descriptor("RNN");
  VendorLibrary::Handle x_ = descriptor("RNNData");
  VendorLibrary::Handle y_ = descriptor("RNNData");
  VendorLibrary::Handle state_ = descriptor("Tensor");
  Buffer lengths_{batch_ * sizeof(int)};
  size_t weight_bytes_ = 0;
  size_t work_bytes_ = 0;
  std::optional<Buffer> weights_, work_;
};

}  // namespace

std::unique_ptr<Step> prepare_cudnn_lstm(const FlopcheckRoutine& routine, CUdevice device,
                                         CUstream stream) {
  return std::make_unique<LstmStep>(routine.arguments, device, stream);
}

}  // namespace flopcheck::cuda

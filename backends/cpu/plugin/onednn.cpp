// oneDNN 2 and 3, through their C interfaces.
#include <fmt/format.h>

#include <bit>

#include "backends/cpu/plugin/libraries.hpp"
#include "backends/shared_library.hpp"

namespace flopcheck::cpu {
namespace {

constexpr int cpu_engine = 1;
constexpr unsigned in_order = 1;
constexpr int type_bf16 = 2;
constexpr int type_f32 = 3;
constexpr int any_layout = 1;
constexpr int forward_inference = 96;
constexpr int query_argument_layout = 255;

enum DnnlSlot {
  slot_source = 1,
  slot_hidden = 2,
  slot_cell = 3,
  slot_output = 17,
  slot_next_hidden = 18,
  slot_next_cell = 19,
  slot_weights = 33,
  slot_hidden_weights = 34,
  slot_bias = 41
};

struct DnnlArgument {
  int slot;
  void* memory;
};
using DnnlArguments = std::vector<DnnlArgument>;
using Sizes = std::vector<int64_t>;

// Owns every object that it makes. An argument's type must be exactly the parameter's.
class Dnnl : kit::Handle {
 public:
  explicit Dnnl(int threads)
      : library_(SharedLibrary::first_of(
            "FLOPCHECK_ONEDNN", split(by_system("libdnnl.so.3 libdnnl.so.2", "dnnl.dll"), " "))),
        version_(library_.require<const int* (*)()>("dnnl_version")()) {
    if (version_[0] != 2 && version_[0] != 3) {
      throw kit::Failure(FLOPCHECK_UNSUPPORTED, "flopcheck knows oneDNN 2 and 3, not " + version());
    }
    if (const auto set_threads = library_.find<void (*)(int)>("omp_set_num_threads"))
      set_threads(threads);
    engine_ = make("engine", "dnnl_engine_create", cpu_engine, size_t{0});
    stream_ = make("stream", "dnnl_stream_create", engine_, in_order);
  }
  ~Dnnl() override {
    while (!owned_.empty()) owned_.pop_back();
  }

  std::string version() const {
    return fmt::format("{}.{}.{}", version_[0], version_[1], version_[2]);
  }

  // Without strides, the primitive that is given this layout chooses it.
  void* layout(Sizes sizes, Sizes strides = {}, int type = type_f32) {
    const auto rank = static_cast<int>(sizes.size());
    const bool any = strides.empty();
    if (version_[0] == 2) {
      return any ? fill("dnnl_memory_desc_init_by_tag", rank, sizes.data(), type, any_layout)
                 : fill("dnnl_memory_desc_init_by_strides", rank, sizes.data(), type,
                        strides.data());
    }
    return any ? make("memory_desc", "dnnl_memory_desc_create_with_tag", rank, sizes.data(), type,
                      any_layout)
               : make("memory_desc", "dnnl_memory_desc_create_with_strides", rank, sizes.data(),
                      type, strides.data());
  }

  void* memory(const void* layout, const void* data) {
    return make("memory", "dnnl_memory_create", layout, engine_, data);
  }
  void* new_memory(const void* layout) { return memory(layout, std::bit_cast<void*>(SIZE_MAX)); }

  // A copy of `data` in the layout that an operation has chosen for one of its arguments.
  void* reordered(void* layout, const float* data, void* operation, int slot) {
    const void* chosen = library_.require<const void* (*)(void*, int, int)>(
        "dnnl_primitive_desc_query_md")(operation, query_argument_layout, slot);
    void* copy = new_memory(chosen);
    execute(primitive(make("primitive_desc", "dnnl_reorder_primitive_desc_create", layout, engine_,
                           chosen, engine_, nothing)),
            {{slot_source, memory(layout, data)}, {slot_output, copy}});
    return copy;
  }

  void* matmul(void* a, void* b, void* c) {
    return version_[0] == 2 ? from_old(fill("dnnl_matmul_desc_init", a, b, nothing, c))
                            : make("primitive_desc", "dnnl_matmul_primitive_desc_create", engine_,
                                   a, b, nothing, c, nothing);
  }

  // The two versions give "left to right" different numbers.
  void* lstm(void* x, void* state, void* weights, void* hidden_weights, void* bias, void* output) {
    if (version_[0] == 2) {
      return from_old(fill("dnnl_lstm_forward_desc_init", forward_inference, 0, x, state, state,
                           weights, hidden_weights, bias, output, state, state, 0U));
    }
    return make("primitive_desc", "dnnl_lstm_forward_primitive_desc_create", engine_,
                forward_inference, 1, x, state, state, weights, hidden_weights, nothing, nothing,
                bias, output, state, state, 0U, nothing);
  }

  void* primitive(void* operation) { return make("primitive", "dnnl_primitive_create", operation); }

  void execute(void* primitive, const DnnlArguments& arguments) const {
    check("dnnl_primitive_execute",
          execute_(primitive, stream_, static_cast<int>(arguments.size()), arguments.data()));
    check("dnnl_stream_wait", wait_(stream_));
  }

  void sgemm(const GemmOperands<float>& at) const {
    check("dnnl_sgemm",
          sgemm_('N', 'N', at.m, at.n, at.k, 1, at.a, at.k, at.b, at.n, 0, at.c, at.n));
  }

 private:
  static constexpr void* nothing = nullptr;
  // Version 2 describes things in structs of the caller's. The largest takes about 20 kB.
  static constexpr size_t descriptor_bytes = 1 << 16;

  void check(const char* symbol, int status) const {
    if (status == 0) return;
    const FlopcheckStatus meaning = status == 1   ? FLOPCHECK_OUT_OF_MEMORY
                                    : status == 3 ? FLOPCHECK_UNSUPPORTED
                                                  : FLOPCHECK_ERROR;
    throw kit::Failure(meaning,
                       fmt::format("{} of {} returned {}", symbol, library_.name(), status));
  }

  template <typename... Arguments>
  void* make(const char* kind, const char* symbol, Arguments... arguments) {
    const auto destroy =
        library_.require<int (*)(void*)>(fmt::format("dnnl_{}_destroy", kind).c_str());
    void* object = nullptr;
    check(symbol, library_.require<int (*)(void**, Arguments...)>(symbol)(&object, arguments...));
    return owned_.emplace_back(object, destroy).get();
  }

  template <typename... Arguments>
  void* fill(const char* symbol, Arguments... arguments) {
    void* descriptor = owned_.emplace_back(std::make_shared<char[]>(descriptor_bytes)).get();
    check(symbol, library_.require<int (*)(void*, Arguments...)>(symbol)(descriptor, arguments...));
    return descriptor;
  }

  void* from_old(void* descriptor) {
    return make("primitive_desc", "dnnl_primitive_desc_create", descriptor, nothing, engine_,
                nothing);
  }

  using Execute = int (*)(void*, void*, int, const DnnlArgument*);
  using Sgemm = int (*)(char, char, int64_t, int64_t, int64_t, float, const float*, int64_t,
                        const float*, int64_t, float, float*, int64_t);

  SharedLibrary library_;
  const int* version_;  // Major, minor and patch.
  Execute execute_ = library_.require<Execute>("dnnl_primitive_execute");
  int (*wait_)(void*) = library_.require<int (*)(void*)>("dnnl_stream_wait");
  Sgemm sgemm_ = library_.require<Sgemm>("dnnl_sgemm");
  std::vector<std::shared_ptr<void>> owned_;
  void* engine_ = nullptr;
  void* stream_ = nullptr;
};

std::function<void()> dnnl_matmul(const std::shared_ptr<Dnnl>& dnnl,
                                  const GemmOperands<float>& at) {
  void* a = dnnl->layout({at.m, at.k}, {at.k, 1});
  void* b = dnnl->layout({at.k, at.n}, {at.n, 1});
  void* c = dnnl->layout({at.m, at.n}, {at.n, 1});
  const DnnlArguments arguments = {{slot_source, dnnl->memory(a, at.a)},
                                   {slot_weights, dnnl->memory(b, at.b)},
                                   {slot_output, dnnl->memory(c, at.c)}};
  return [=, matmul = dnnl->primitive(dnnl->matmul(a, b, c))] { dnnl->execute(matmul, arguments); };
}

// The inputs are narrowed here, once. B is taken as weights, and gets the layout that suits it
// best.
std::function<void()> dnnl_bf16_matmul(const std::shared_ptr<Dnnl>& dnnl,
                                       const GemmOperands<float>& at) {
  void* c = dnnl->layout({at.m, at.n}, {at.n, 1});
  void* product = dnnl->matmul(dnnl->layout({at.m, at.k}, {at.k, 1}, type_bf16),
                               dnnl->layout({at.k, at.n}, {}, type_bf16), c);
  const auto narrowed = [&](int slot, const float* data, int64_t rows, int64_t cols) {
    return DnnlArgument{
        slot, dnnl->reordered(dnnl->layout({rows, cols}, {cols, 1}), data, product, slot)};
  };
  const DnnlArguments arguments = {narrowed(slot_source, at.a, at.m, at.k),
                                   narrowed(slot_weights, at.b, at.k, at.n),
                                   {slot_output, dnnl->memory(c, at.c)}};
  return [=, matmul = dnnl->primitive(product)] { dnnl->execute(matmul, arguments); };
}

// One step of one layer in one direction. The weights are reordered here, once.
std::function<void()> dnnl_lstm(const std::shared_ptr<Dnnl>& dnnl, const LstmOperands& at) {
  const int64_t batch = at.batch;
  const int64_t hidden = at.hidden;
  const int64_t size = batch * hidden;
  void* x = dnnl->layout({1, batch, at.inputs}, {batch * at.inputs, at.inputs, 1});
  void* output = dnnl->layout({1, batch, hidden}, {size, hidden, 1});
  void* state = dnnl->layout({1, 1, batch, hidden}, {size, size, hidden, 1});
  void* bias = dnnl->layout({1, 1, 4, hidden}, {4 * hidden, 4 * hidden, hidden, 1});
  void* cell = dnnl->lstm(x, state, dnnl->layout({1, 1, at.inputs, 4, hidden}),
                          dnnl->layout({1, 1, hidden, 4, hidden}), bias, output);
  const auto weights = [&](int slot, const float* data, int64_t depth) {
    const int64_t all = 4 * hidden * depth;
    void* given = dnnl->layout({1, 1, depth, 4, hidden}, {all, all, 1, hidden * depth, depth});
    return DnnlArgument{slot, dnnl->reordered(given, data, cell, slot)};
  };
  const DnnlArguments arguments = {{slot_source, dnnl->memory(x, at.x)},
                                   {slot_hidden, dnnl->memory(state, at.h)},
                                   {slot_cell, dnnl->memory(state, at.c)},
                                   weights(slot_weights, at.input_weights, at.inputs),
                                   weights(slot_hidden_weights, at.hidden_weights, hidden),
                                   {slot_bias, dnnl->memory(bias, at.bias)},
                                   {slot_output, dnnl->memory(output, at.h_next)},
                                   {slot_next_hidden, dnnl->new_memory(state)},
                                   {slot_next_cell, dnnl->memory(state, at.c_next)}};
  return [=, lstm = dnnl->primitive(cell)] { dnnl->execute(lstm, arguments); };
}

}  // namespace

void bind_onednn(Step& step, const FlopcheckRoutine& routine, InstructionSet set, int threads) {
  if (asks_for(routine, "gemm", "bf16")) {
    // oneDNN would emulate it. Every CPU with AMX has these instructions too.
    if (!set.has_bf16) throw kit::Failure(FLOPCHECK_UNSUPPORTED, lacks_bf16);
    const auto dnnl = std::make_shared<Dnnl>(threads);
    step.library_version = dnnl->version();
    step.run = dnnl_bf16_matmul(dnnl, gemm_operands<float>(routine));
    return;
  }
  const bool is_gemm = asks_for(routine, "gemm", "f32");
  // Neither of its two ways to multiply is the faster one for every shape.
  const bool by_matmul = std::string_view(routine.library) == "onednn-matmul";
  if (!is_gemm && (by_matmul || !asks_for(routine, "lstm", "f32"))) return;
  const auto dnnl = std::make_shared<Dnnl>(threads);
  step.library_version = dnnl->version();
  if (!is_gemm) {
    step.run = dnnl_lstm(dnnl, lstm_operands(routine));
  } else if (by_matmul) {
    step.run = dnnl_matmul(dnnl, gemm_operands<float>(routine));
  } else {
    step.run = [dnnl, at = gemm_operands<float>(routine)] { dnnl->sgemm(at); };
  }
}

}  // namespace flopcheck::cpu

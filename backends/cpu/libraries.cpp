#include "backends/cpu/libraries.hpp"

#include <algorithm>
#include <atomic>
#include <sstream>
#include <string>
#include <string_view>

#include "backends/cpu/eigen_module.hpp"
#include "backends/cpu/step.hpp"
#include "backends/shared_library.hpp"

namespace flopcheck::cpu {
namespace {

// Below this many multiply-adds, handing a piece to another thread costs more than it saves.
constexpr double min_piece_work = 1e5;

GemmOperands gemm_operands(const FlopcheckArgument* at) {
  return {at[0].value,       at[1].value,       at[2].value,
          pointer_of(at[3]), pointer_of(at[4]), pointer_of(at[5])};
}

LstmOperands lstm_operands(const FlopcheckArgument* at) {
  return {at[0].value,       at[1].value,       at[2].value,       pointer_of(at[3]),
          pointer_of(at[4]), pointer_of(at[5]), pointer_of(at[6]), pointer_of(at[7]),
          pointer_of(at[8]), pointer_of(at[9]), pointer_of(at[10])};
}

// `length` is the dimension that the pieces divide.
template <typename Operands>
std::function<void()> in_pieces(bool (*call)(const Operands&, long, long), const Operands& operands,
                                long length, double work, ThreadPool& pool) {
  const double most = std::min<double>(pool.size(), static_cast<double>(length));
  const auto pieces = static_cast<uint32_t>(std::clamp(work / min_piece_work, 1.0, most));
  return [call, operands, pieces, &pool] {
    std::atomic<bool> complete = true;
    pool.run(pieces, [&](uint32_t piece) {
      if (!call(operands, piece, pieces)) complete = false;
    });
    if (!complete) throw std::bad_alloc();
  };
}

void bind_eigen(Step& step, const FlopcheckRoutine& routine, InstructionSet set, ThreadPool& pool) {
  const auto folder = file_holding(&min_piece_work).parent_path() / "cpu";
  const SharedLibrary eigen(folder / ("eigen-" + std::string(set.name) + ".so"),
                            FLOPCHECK_UNSUPPORTED);
  step.library_version =
      eigen.require<decltype(&flopcheck_eigen_version)>("flopcheck_eigen_version")();
  const auto product = [](long a, long b, long c) {
    return static_cast<double>(a) * static_cast<double>(b) * static_cast<double>(c);
  };
  if (std::string_view(routine.operation) == "gemm") {
    const GemmOperands gemm = gemm_operands(routine.arguments);
    step.run = in_pieces(eigen.require<decltype(&flopcheck_eigen_gemm)>("flopcheck_eigen_gemm"),
                         gemm, std::max(gemm.m, gemm.n), product(gemm.m, gemm.n, gemm.k), pool);
  } else if (std::string_view(routine.operation) == "lstm") {
    const LstmOperands lstm = lstm_operands(routine.arguments);
    step.run = in_pieces(eigen.require<decltype(&flopcheck_eigen_lstm)>("flopcheck_eigen_lstm"),
                         lstm, lstm.hidden,
                         product(lstm.batch, 4 * lstm.hidden, lstm.inputs + lstm.hidden), pool);
  }
}

void bind_openblas(Step& step, const FlopcheckRoutine& routine, const ThreadPool& pool) {
  if (std::string_view(routine.operation) != "gemm") return;
  const SharedLibrary blas("libopenblas.so.0", FLOPCHECK_ABSENT);
  blas.require<void (*)(int)>("openblas_set_num_threads")(static_cast<int>(pool.size()));
  std::string product_name;
  std::istringstream(blas.require<const char* (*)()>("openblas_get_config")()) >> product_name >>
      step.library_version;

  using Sgemm = void (*)(int, int, int, int, int, int, float, const float*, int, const float*, int,
                         float, float*, int);
  step.run = [sgemm = blas.require<Sgemm>("cblas_sgemm"), gemm = gemm_operands(routine.arguments)] {
    constexpr int row_major = 101;
    constexpr int no_transpose = 111;
    const int n = static_cast<int>(gemm.n);
    const int k = static_cast<int>(gemm.k);
    sgemm(row_major, no_transpose, no_transpose, static_cast<int>(gemm.m), n, k, 1.0F, gemm.a, k,
          gemm.b, n, 0.0F, gemm.c, n);
  };
}

}  // namespace

std::unique_ptr<FlopcheckStep> prepare_library_call(const FlopcheckRoutine& routine,
                                                    InstructionSet set, ThreadPool& pool) {
  auto step = std::make_unique<Step>();
  const std::string library = routine.library;
  if (std::string_view(routine.precision) == "f32") {
    if (library == "eigen") bind_eigen(*step, routine, set, pool);
    if (library == "openblas") bind_openblas(*step, routine, pool);
  }
  if (!step->run) {
    throw kit::Failure(FLOPCHECK_UNSUPPORTED, "flopcheck has no " + std::string(routine.precision) +
                                                  " " + routine.operation + " through " + library);
  }
  return step;
}

}  // namespace flopcheck::cpu

// Eigen, from our own library for each instruction set, on our own threads.
#include "backends/cpu/plugin/eigen_module.hpp"
#include "backends/cpu/plugin/libraries.hpp"
#include "backends/shared_library.hpp"

namespace flopcheck::cpu {
namespace {

// Below this many multiply-adds, handing a piece to another thread costs more than it saves.
constexpr double min_piece_work = 1e5;

// `length` is the dimension that the pieces divide.
template <typename Operands>
std::function<void()> in_pieces(bool (*call)(const Operands&, int64_t, int64_t),
                                const Operands& operands, int64_t length, double work,
                                ThreadPool& pool) {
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

}  // namespace

void bind_eigen(Step& step, const FlopcheckRoutine& routine, InstructionSet set, ThreadPool& pool) {
  const std::string folder = folder_name(file_holding(&min_piece_work));
  const SharedLibrary eigen(folder + "/cpu/eigen-" + std::string(set.name) + module_suffix,
                            FLOPCHECK_UNSUPPORTED);
  step.library_version =
      eigen.require<decltype(&flopcheck_eigen_version)>("flopcheck_eigen_version")();
  const auto product = [](int64_t a, int64_t b, int64_t c) {
    return static_cast<double>(a) * static_cast<double>(b) * static_cast<double>(c);
  };
  if (asks_for(routine, "gemm", "f32")) {
    const auto gemm = gemm_operands<float>(routine);
    step.run = in_pieces(eigen.require<decltype(&flopcheck_eigen_gemm)>("flopcheck_eigen_gemm"),
                         gemm, std::max(gemm.m, gemm.n), product(gemm.m, gemm.n, gemm.k), pool);
  } else if (asks_for(routine, "lstm", "f32")) {
    const LstmOperands lstm = lstm_operands(routine);
    step.run = in_pieces(eigen.require<decltype(&flopcheck_eigen_lstm)>("flopcheck_eigen_lstm"),
                         lstm, lstm.hidden,
                         product(lstm.batch, 4 * lstm.hidden, lstm.inputs + lstm.hidden), pool);
  }
}

}  // namespace flopcheck::cpu

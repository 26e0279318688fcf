#include "../common/gates.h"

// Ends an LSTM cell's step, after gemm_matrix has multiplied x and h by the weights. The rows of
// its parts lie `step` quads apart, and a quad has the four gates of one of the `count` units.
KERNEL(THREADS)
void lstm_finish(int count, int hidden, int step, int part_size, int parts, Source RESTRICT partial,
                 Source RESTRICT c, Source RESTRICT bias, Target RESTRICT h_next,
                 Target RESTRICT c_next) {
  const int end = lesser(count, (GROUP_ID + 1) * SHARE);
  for (int at = GROUP_ID * SHARE + THREAD_ID; at < end; at += THREADS) {
    const Quad gates = add_gates(partial, at / hidden * step + at % hidden, part_size, parts);
    update_unit(gates, QUAD_AT(bias, at % hidden), at, c, h_next, c_next);
  }
}

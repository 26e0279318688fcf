#include "../common/gates.h"

// The units that a thread owns, in one row and in all.
#define ROW_UNITS (THREAD_COLS / 4)
#define UNITS (THREAD_ROWS * ROW_UNITS)

// One forward step of an LSTM cell. `weights` is inputs + hidden rows by 4 * hidden columns, with
// the four gates of a unit side by side, so one thread ends up holding all four. With several
// parts, the sums go to `partial` and lstm_add_parts finishes the job.
KERNEL(THREADS)
void lstm_tiled(int batch, int inputs, int hidden, int parts, Source RESTRICT x, Source RESTRICT h,
                Source RESTRICT c, Source RESTRICT weights, Source RESTRICT bias,
                Target RESTRICT h_next, Target RESTRICT c_next, Target RESTRICT partial) {
  USE_STAGE(stage);
  const int n = 4 * hidden;
  int place[3];
  find_place(place, batch, n);
  real sum[THREAD_ROWS][THREAD_COLS];
  clear_sums(sum);
  accumulate_tile(sum, stage, x, weights, batch, n, inputs, parts, place);
  accumulate_tile(sum, stage, h, weights + inputs * n, batch, n, hidden, parts, place);
  if (parts > 1) {
    store_tile(sum, partial, batch, n, place);
    return;
  }
  Quad gates[UNITS];
  UNROLL for (int r = 0; r < THREAD_ROWS; ++r) {
    UNROLL for (int j = 0; j < ROW_UNITS; ++j) {
      gates[r * ROW_UNITS + j] = fragment_row(sum[r], 4 * j);
    }
  }
  // Some compilers will not unroll a loop this long, and keep an array that it indexes in scratch
  // memory. So the units queue up, and it always takes the first.
  UNROLL for (int i = 0; i < UNITS; ++i) {
    const int row = place[TOP] + thread_row(i / ROW_UNITS);
    const int unit = (place[LEFT] + thread_col(i % ROW_UNITS * 4)) / 4;
    if (row < batch && unit < hidden)
      update_unit(gates[0], QUAD_AT(bias, unit), row * hidden + unit, c, h_next, c_next);
    UNROLL for (int j = 1; j < UNITS; ++j) gates[j - 1] = gates[j];
  }
}

// One thread for each unit of each row.
KERNEL(THREADS)
void lstm_add_parts(int batch, int hidden, int parts, Source RESTRICT partial, Source RESTRICT c,
                    Source RESTRICT bias, Target RESTRICT h_next, Target RESTRICT c_next) {
  const int at = GROUP_ID * THREADS + THREAD_ID;
  if (at >= batch * hidden) return;
  const Quad gates = add_gates(partial, at, batch * hidden, parts);
  update_unit(gates, QUAD_AT(bias, at % hidden), at, c, h_next, c_next);
}

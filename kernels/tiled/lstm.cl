INLINE real sigmoid(real x) {
  return RECIPROCAL(1 + EXP(-x));
}

INLINE real tanh_by_sigmoid(real x) {
  return 2 * sigmoid(x + x) - 1;
}

// Updates the state at index `at`. `gates` and `bias` hold i, f, g and o.
INLINE void update_unit(Quad gates, Quad bias, int at, Source c, Target h_next, Target c_next) {
  const real cell = sigmoid(gates.y + bias.y) * AT(c, at) +
                    sigmoid(gates.x + bias.x) * tanh_by_sigmoid(gates.z + bias.z);
  AT(c_next, at) = cell;
  AT(h_next, at) = sigmoid(gates.w + bias.w) * tanh_by_sigmoid(cell);
}

// One forward step of an LSTM cell. `weights` is inputs + hidden rows by 4 * hidden columns, with
// the four gates of a unit side by side, so one thread ends up holding all four. With several
// parts, the sums go to `partial` and lstm_add_parts finishes the job.
KERNEL(THREADS)
void lstm_tiled(int batch, int inputs, int hidden, int parts, Source RESTRICT x, Source RESTRICT h,
                Source RESTRICT c, Source RESTRICT weights, Source RESTRICT bias,
                Target RESTRICT h_next, Target RESTRICT c_next, Target RESTRICT partial) {
  USE_STAGE(stage);
  const int n = 4 * hidden;
  const Tile tile = own_tile(batch, n, parts);
  real sum[THREAD_ROWS][THREAD_COLS];
  clear_sums(sum);
  accumulate_tile(sum, stage, x, weights, batch, n, inputs, tile);
  accumulate_tile(sum, stage, h, weights + inputs * n, batch, n, hidden, tile);
  if (parts > 1) {
    store_tile(sum, partial, batch, n, tile);
    return;
  }
  UNROLL for (int r = 0; r < THREAD_ROWS; ++r) {
    UNROLL for (int j = 0; j < THREAD_COLS; j += 4) {
      const int row = tile.row + thread_row(r);
      const int unit = (tile.col + thread_col(j)) / 4;
      if (row < batch && unit < hidden) {
        update_unit(fragment_row(sum[r], j), QUAD_AT(bias, unit), row * hidden + unit, c, h_next,
                    c_next);
      }
    }
  }
}

// One thread for each unit of each row.
KERNEL(THREADS)
void lstm_add_parts(int batch, int hidden, int parts, Source RESTRICT partial, Source RESTRICT c,
                    Source RESTRICT bias, Target RESTRICT h_next, Target RESTRICT c_next) {
  const int at = GROUP_ID * THREADS + THREAD_ID;
  if (at >= batch * hidden) return;
  Quad gates = QUAD_AT(partial, at);
  for (int part = 1; part < parts; ++part) {
    const Quad more = QUAD_AT(partial, part * batch * hidden + at);
    gates.x += more.x;
    gates.y += more.y;
    gates.z += more.z;
    gates.w += more.w;
  }
  update_unit(gates, QUAD_AT(bias, at % hidden), at, c, h_next, c_next);
}

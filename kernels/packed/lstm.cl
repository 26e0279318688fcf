// e to the x within 2 ulp, for x clamped to [-80, 80]. A NaN stays a NaN.
INLINE vec vec_exp(vec x) {
  x = x < VEC_SPLAT(-80.0F) ? VEC_SPLAT(-80.0F) : x;
  x = x > VEC_SPLAT(80.0F) ? VEC_SPLAT(80.0F) : x;
  // Adding 1.5 * 2^23 rounds x / ln 2 to an integer n and leaves n + 127 in the lowest bits, from
  // where a shift makes it the exponent of 2^n.
  const vec bias = VEC_SPLAT(12582912.0F + 127.0F);
  const vec biased = VEC_FMA(x, VEC_SPLAT(1.44269504F), bias);
  const vec n = biased - bias;
  // ln 2 in two parts; n times the first is exact.
  const vec r = VEC_FMA(n, VEC_SPLAT(-1.42860677e-6F), VEC_FMA(n, VEC_SPLAT(-0.693145752F), x));
  vec series = VEC_SPLAT(1.0F / 5040.0F);
  series = VEC_FMA(series, r, VEC_SPLAT(1.0F / 720.0F));
  series = VEC_FMA(series, r, VEC_SPLAT(1.0F / 120.0F));
  series = VEC_FMA(series, r, VEC_SPLAT(1.0F / 24.0F));
  series = VEC_FMA(series, r, VEC_SPLAT(1.0F / 6.0F));
  series = VEC_FMA(series, r, VEC_SPLAT(0.5F));
  series = VEC_FMA(series, r, VEC_SPLAT(1.0F));
  series = VEC_FMA(series, r, VEC_SPLAT(1.0F));
  return series * VEC_SHIFT_BITS(biased, 23);
}

INLINE vec vec_sigmoid(vec x) {
  return VEC_SPLAT(1.0F) / (VEC_SPLAT(1.0F) + vec_exp(-x));
}

INLINE vec vec_tanh(vec x) {
  return VEC_FMA(VEC_SPLAT(2.0F), vec_sigmoid(x + x), VEC_SPLAT(-1.0F));
}

// Updates `count` units, at most one vector. `gates` and `bias` hold a vector each of i, f, g, o.
INLINE void update_units(int count, GLOBAL const float* gates, GLOBAL const float* bias,
                         GLOBAL const float* c, GLOBAL float* h_next, GLOBAL float* c_next) {
  float edge[2 * VECTOR_WIDTH];
  vec cell;
  if (count >= VECTOR_WIDTH) {
    cell = VEC_LOAD(c);
  } else {
    VEC_STORE(edge, VEC_SPLAT(0.0F));
    UNROLL_BY(1) for (int j = 0; j < count; ++j) {
      edge[j] = c[j];
    }
    cell = VEC_LOAD(edge);
  }

  vec gate[4];
  UNROLL for (int g = 0; g < 4; ++g) {
    gate[g] = VEC_LOAD(gates + g * VECTOR_WIDTH) + VEC_LOAD(bias + g * VECTOR_WIDTH);
  }
  cell = VEC_FMA(vec_sigmoid(gate[1]), cell, vec_sigmoid(gate[0]) * vec_tanh(gate[2]));
  const vec hidden = vec_sigmoid(gate[3]) * vec_tanh(cell);

  if (count >= VECTOR_WIDTH) {
    VEC_STORE(c_next, cell);
    VEC_STORE(h_next, hidden);
    return;
  }
  VEC_STORE(edge, cell);
  VEC_STORE(edge + VECTOR_WIDTH, hidden);
  UNROLL_BY(1) for (int j = 0; j < count; ++j) {
    c_next[j] = edge[j];
    h_next[j] = edge[VECTOR_WIDTH + j];
  }
}

// One forward step of an LSTM cell. The gate columns come in runs of 4 * VECTOR_WIDTH: a vector of
// units for each of i, f, g and o. `weights` holds them as panels of inputs + hidden rows.
// `block_cols` is a whole number of runs; `scratch` holds block_rows * block_cols for each group.
KERNEL(1)
void lstm_packed(int batch, int inputs, int hidden, int block_rows, int block_cols,
                 GLOBAL const float* x, GLOBAL const float* h, GLOBAL const float* c,
                 GLOBAL const float* weights, GLOBAL const float* bias, GLOBAL float* h_next,
                 GLOBAL float* c_next, GLOBAL float* scratch) {
  const int run = 4 * VECTOR_WIDTH;
  const int total = inputs + hidden;
  const Block block =
      own_block(batch, divide_up(hidden, VECTOR_WIDTH) * run, block_rows, block_cols);
  GLOBAL float* gates = scratch + GROUP_ID * block_rows * block_cols;

  for (int first = 0; first < total;) {
    const int from_x = first < inputs;
    const int step = from_x ? inputs : hidden;
    const int offset = from_x ? first : first - inputs;
    const int depth = lesser(BLOCK_DEPTH, step - offset);
    const Panels panels = {weights + block.col * total + first * PANEL, total * PANEL, PANEL};
    multiply_block(block.rows, block.cols, depth, (from_x ? x : h) + block.row * step + offset,
                   step, panels, gates, block_cols, first > 0);
    first += depth;
  }

  for (int row = 0; row < block.rows; ++row) {
    for (int col = 0; col < block.cols; col += run) {
      const int unit = (block.col + col) / 4;
      const int at = (block.row + row) * hidden + unit;
      update_units(hidden - unit, gates + row * block_cols + col, bias + block.col + col, c + at,
                   h_next + at, c_next + at);
    }
  }
}

// Adding ROUNDER rounds a real to an integer n and leaves n plus the exponent's bias in its lowest
// bits, from where a shift makes it 2^n. n times LN2_HIGH is exact.
#if REAL_BYTES == 8
#define ROUNDER (6755399441055744.0 + 1023.0)
#define MANTISSA_BITS 52
#define LN2_HIGH 0.6931471803691238
#define LN2_LOW 1.9082149292705877e-10
#define SERIES_TERMS 13
#else
#define ROUNDER (12582912.0F + 127.0F)
#define MANTISSA_BITS 23
#define LN2_HIGH 0.693145752F
#define LN2_LOW 1.42860677e-6F
#define SERIES_TERMS 7
#endif

// e to the x, less 1, with x clamped to [-40, 40]: beyond that no gate changes by a rounding error,
// and the product of two such values is still finite. A NaN stays a NaN.
INLINE vec vec_expm1(vec x) {
  x = VEC_SPLAT(-40) > x ? VEC_SPLAT(-40) : x;
  x = VEC_SPLAT(40) < x ? VEC_SPLAT(40) : x;
  const vec rounded = VEC_FMA(x, VEC_SPLAT(REAL(1.4426950408889634)), VEC_SPLAT(ROUNDER));
  const vec n = rounded - VEC_SPLAT(ROUNDER);
  const vec r = VEC_FMA(n, VEC_SPLAT(-LN2_LOW), VEC_FMA(n, VEC_SPLAT(-LN2_HIGH), x));

  // The compiler works out the factorials.
  real factorial = 1;
  UNROLL for (int term = 2; term <= SERIES_TERMS; ++term) {
    factorial *= (real)term;
  }
  vec series = VEC_SPLAT(1 / factorial);
  UNROLL for (int term = SERIES_TERMS; term > 1; --term) {
    factorial /= (real)term;
    series = VEC_FMA(series, r, VEC_SPLAT(1 / factorial));
  }
  const vec power = VEC_SHIFT_BITS(rounded, MANTISSA_BITS);
  return VEC_FMA(series * r, power, power - VEC_SPLAT(1));
}

// value * sigmoid(gate).
INLINE vec gated(vec value, vec gate) {
  return value / (vec_expm1(-gate) + VEC_SPLAT(2));
}

// tanh(value) * sigmoid(gate) in one division, within a few ulp even where the value is near 0.
INLINE vec gated_tanh(vec value, vec gate) {
  const vec rise = vec_expm1(value + value);
  return rise / ((rise + VEC_SPLAT(2)) * (vec_expm1(-gate) + VEC_SPLAT(2)));
}

// Updates `count` units, at most one vector. `gates` and `bias` hold a vector each of i, f, g, o.
INLINE void update_units(int count, GLOBAL const real* gates, GLOBAL const real* bias,
                         GLOBAL const real* c, GLOBAL real* h_next, GLOBAL real* c_next) {
  real edge[2 * VECTOR_WIDTH];
  vec cell;
  if (count >= VECTOR_WIDTH) {
    cell = VEC_LOAD(c);
  } else {
    VEC_STORE(edge, VEC_SPLAT(0));
    UNROLL_BY(1) for (int j = 0; j < count; ++j) {
      edge[j] = c[j];
    }
    cell = VEC_LOAD(edge);
  }

  vec gate[4];
  UNROLL for (int g = 0; g < 4; ++g) {
    gate[g] = VEC_LOAD(gates + g * VECTOR_WIDTH) + VEC_LOAD(bias + g * VECTOR_WIDTH);
  }
  cell = gated(cell, gate[1]) + gated_tanh(gate[2], gate[0]);
  const vec hidden = gated_tanh(cell, gate[3]);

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
// Unless `fetches`, the weights are taken to be in the L2 cache already.
KERNEL(1)
void lstm_packed(int batch, int inputs, int hidden, int block_rows, int block_cols, int block_depth,
                 int fetches, GLOBAL const real* x, GLOBAL const real* h, GLOBAL const real* c,
                 GLOBAL const real* weights, GLOBAL const real* bias, GLOBAL real* h_next,
                 GLOBAL real* c_next, GLOBAL real* scratch) {
  const int run = 4 * VECTOR_WIDTH;
  inputs = DEPTH_OF(inputs);
  const int total = inputs + DEPTH_OF(hidden);
  const Block block =
      own_block(batch, divide_up(hidden, VECTOR_WIDTH) * run, block_rows, block_cols);
  GLOBAL real* gates = scratch + GROUP_ID * block_rows * block_cols;

  for (int first = 0; first < total;) {
    const int from_x = first < inputs;
    const int step = from_x ? inputs : DEPTH_OF(hidden);
    const int offset = from_x ? first : first - inputs;
    const int depth = lesser(block_depth, step - offset);
    GLOBAL const real* state = (from_x ? x : h) + block.row * step + offset;
    GLOBAL const real* slab = weights + block.col * total + first * PANEL;
    Product all = product_of(block.rows, depth, state, step, gates, block_cols, first > 0);
    all.b.data = slab;
    all.b.step = PANEL;
    all.panel_step = total * PANEL;
    first += depth;
    // The weights are packed already, so all the rows make one band.
    multiply_band(
        all, block.cols / PANEL, fetches ? FETCHES : PLAIN, 0,
        first < total ? slab + depth * PANEL : weights + (block.col + block.cols) * total);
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

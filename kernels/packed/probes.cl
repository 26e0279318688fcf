// As many sums as a register tile has: enough to fill the FMA units, and few enough not to spill.
#define CHAINS (TILE_ROWS * TILE_VECTORS)

// Takes each chain through `steps` of x * terms[0] + terms[1]. The chains start from the vector
// that follows those two. The compiler knows none of these values, so it can fold nothing.
KERNEL(1)
void fma_packed(int steps, GLOBAL const real* terms, GLOBAL real* sums) {
  const vec factor = VEC_SPLAT(terms[0]);
  const vec addend = VEC_SPLAT(terms[1]);
  vec chain[CHAINS];
  UNROLL for (int i = 0; i < CHAINS; ++i) {
    chain[i] = VEC_LOAD(terms + 2) + VEC_SPLAT(i);
  }
  UNROLL_BY(1) for (int step = 0; step < steps; ++step) {
    UNROLL for (int i = 0; i < CHAINS; ++i) {
      chain[i] = VEC_FMA(chain[i], factor, addend);
    }
  }
  UNROLL for (int i = 1; i < CHAINS; ++i) {
    chain[0] += chain[i];
  }
  VEC_STORE(sums + GROUP_ID * VECTOR_WIDTH, chain[0]);
}

// Adds up the group's `rows` vectors, as 8 streams: a core reads several faster than one.
KERNEL(1)
void memory_packed(int rows, GLOBAL const real* values, GLOBAL real* sums) {
  const int length = rows / 8 * VECTOR_WIDTH;
  values += GROUP_ID * 8 * length;
  vec sum[8];
  UNROLL for (int i = 0; i < 8; ++i) {
    sum[i] = VEC_SPLAT(0);
  }
  UNROLL_BY(1) for (int at = 0; at < length; at += VECTOR_WIDTH) {
    UNROLL for (int i = 0; i < 8; ++i) {
      sum[i] += VEC_LOAD(values + i * length + at);
    }
  }
  UNROLL for (int i = 1; i < 8; ++i) {
    sum[0] += sum[i];
  }
  VEC_STORE(sums + GROUP_ID * VECTOR_WIDTH, sum[0]);
}

// The least that shows each group to have run.
KERNEL(1)
void launch_packed(int mark, GLOBAL real* marks) {
  marks[GROUP_ID] = (real)(mark + GROUP_ID);
}

#define CHAINS 16
#define RUN_STEPS 8

INLINE void advance(INOUT real chain[CHAINS], real factor, real addend) {
  UNROLL for (int i = 0; i < CHAINS; ++i) {
    chain[i] = chain[i] * factor + addend;
  }
}

// Takes each chain through `steps` of x * terms[0] + terms[1]. The chains start from the values
// that follow those two, one for each thread. The compiler knows none, so it can fold nothing.
KERNEL(THREADS)
void fma_tiled(int steps, Source RESTRICT terms, Target RESTRICT sums) {
  const real factor = AT(terms, 0);
  const real addend = AT(terms, 1);
  real chain[CHAINS];
  UNROLL for (int i = 0; i < CHAINS; ++i) {
    chain[i] = AT(terms, 2 + THREAD_ID) + TO_REAL(i);
  }
  // Counting takes the same issue slots as an FMA, and not every compiler unrolls on request.
  UNROLL_BY(1) for (; steps >= RUN_STEPS; steps -= RUN_STEPS) {
    UNROLL for (int step = 0; step < RUN_STEPS; ++step) advance(chain, factor, addend);
  }
  UNROLL_BY(1) for (; steps > 0; --steps) advance(chain, factor, addend);
  UNROLL for (int i = 1; i < CHAINS; ++i) {
    chain[0] += chain[i];
  }
  AT(sums, GROUP_ID * THREADS + THREAD_ID) = chain[0];
}

// Adds up the group's `rows`, which have a quad for each thread.
KERNEL(THREADS)
void memory_tiled(int rows, Source RESTRICT values, Target RESTRICT sums) {
  QuadSource own = AS_QUADS(values) + (GROUP_ID * rows * THREADS + THREAD_ID);
  EXACT real sum = 0;
  UNROLL_BY(8) for (int row = 0; row < rows; ++row) {
    const Quad value = AT(own, row * THREADS);
    sum += (value.x + value.y) + (value.z + value.w);
  }
  AT(sums, GROUP_ID * THREADS + THREAD_ID) = sum;
}

// The least that shows each group to have run.
KERNEL(THREADS)
void launch_tiled(int mark, Target RESTRICT marks) {
  if (THREAD_ID == 0) AT(marks, GROUP_ID) = TO_REAL(mark + GROUP_ID);
}

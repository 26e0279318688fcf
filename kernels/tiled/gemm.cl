// Row-major out (m by n) = a (m by k) * b (k by n), with one group for each tile and part. With
// several parts, `out` receives their partial sums and gemm_add_parts finishes the job.
KERNEL(THREADS)
void gemm_tiled(int m, int n, int k, int parts, GLOBAL const real* RESTRICT a,
                GLOBAL const real* RESTRICT b, GLOBAL real* RESTRICT out) {
  LOCAL_QUADS(stage, STAGE_QUADS);
  const Tile tile = own_tile(m, n, parts);
  real sum[THREAD_ROWS][THREAD_COLS];
  clear_sums(sum);
  accumulate_tile(sum, stage, a, b, m, n, k, tile);
  store_tile(sum, out, m, n, tile);
}

// One thread for each of the `count` elements of c.
KERNEL(THREADS)
void gemm_add_parts(int count, int parts, GLOBAL const real* RESTRICT partial,
                    GLOBAL real* RESTRICT c) {
  const int at = GROUP_ID * THREADS + THREAD_ID;
  if (at >= count) return;
  real sum = 0;
  for (int part = 0; part < parts; ++part) sum += partial[part * count + at];
  c[at] = sum;
}

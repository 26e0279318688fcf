// Rows of B that are read together when B is not packed: few enough for the hardware prefetcher to
// follow each as a stream.
#define STREAM_DEPTH 8

// Copies `depth` by `cols` of b into panels, filling the last panel with zeros.
INLINE void pack_panels(GLOBAL float* panels, GLOBAL const float* b, int b_step, int depth,
                        int cols) {
  const int whole = cols / PANEL * PANEL;
  for (int first = 0; first < depth; first += STREAM_DEPTH) {
    const int last = lesser(depth, first + STREAM_DEPTH);
    for (int col = 0; col < whole; col += PANEL) {
      UNROLL_BY(1) for (int k = first; k < last; ++k) {
        UNROLL for (int j = 0; j < PANEL; j += VECTOR_WIDTH) {
          VEC_STORE(panels + col * depth + k * PANEL + j, VEC_LOAD(b + k * b_step + col + j));
        }
      }
    }
  }
  if (whole == cols) return;
  for (int k = 0; k < depth; ++k) {
    GLOBAL float* to = panels + whole * depth + k * PANEL;
    UNROLL for (int j = 0; j < PANEL; j += VECTOR_WIDTH) {
      VEC_STORE(to + j, VEC_SPLAT(0.0F));
    }
    UNROLL_BY(1) for (int j = whole; j < cols; ++j) {
      to[j - whole] = b[k * b_step + j];
    }
  }
}

// Row-major c (m by n) = a (m by k) * b (k by n). `block_cols` is a multiple of PANEL, and
// `scratch` holds min(k, BLOCK_DEPTH) * block_cols floats for each group.
KERNEL(1)
void gemm_packed(int m, int n, int k, int block_rows, int block_cols, GLOBAL const float* a,
                 GLOBAL const float* b, GLOBAL float* c, GLOBAL float* scratch) {
  const Block block = own_block(m, n, block_rows, block_cols);
  GLOBAL float* packed = scratch + GROUP_ID * lesser(k, BLOCK_DEPTH) * block_cols;
  // A single strip of A meets each element of B once, so packing B would not pay.
  const int in_place = block.rows <= TILE_ROWS && block.cols % PANEL == 0;
  const int step = in_place ? STREAM_DEPTH : BLOCK_DEPTH;

  for (int first = 0; first < k; first += step) {
    const int depth = lesser(step, k - first);
    Panels panels = {b + first * n + block.col, PANEL, n};
    if (!in_place) {
      pack_panels(packed, panels.data, n, depth, block.cols);
      panels.data = packed;
      panels.panel_step = depth * PANEL;
      panels.row_step = PANEL;
    }
    multiply_block(block.rows, block.cols, depth, a + block.row * k + first, k, panels,
                   c + block.row * n + block.col, n, first > 0);
  }
}

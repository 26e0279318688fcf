// The matrix family, for a GPU's matrix units: 16-bit inputs and f32 sums. A group computes one
// tile of the output from slabs in local memory, and each of its warps a part of that tile.
//
// B holds weights. It is stored N by K, as PyTorch's Linear has it, and padded to whole tiles.

#define WARPS_ACROSS (TILE_COLS / WARP_COLS)
#define THREADS (TILE_ROWS / WARP_ROWS * WARPS_ACROSS * LANES)
#define WARP_TOP (WARP_ID / WARPS_ACROSS * WARP_ROWS)
#define WARP_LEFT (WARP_ID % WARPS_ACROSS * WARP_COLS)
// The fragments of a warp's sums.
#define DOWN (WARP_ROWS / FRAG_M)
#define ACROSS (WARP_COLS / FRAG_N)

// A slab has the tile's rows of A, and then those of B. One octet of padding spreads eight rows
// over all the banks.
#define ROW_OCTETS (TILE_DEPTH / 8)
#define STEP (ROW_OCTETS + 1)
#define SLAB ((TILE_ROWS + TILE_COLS) * STEP)
OCTETS_OF(2 * SLAB);

// Where in a slab the warp's operands for fragment row r and fragment column j start.
#define A_PLACE(r) ((WARP_TOP + (r)*FRAG_M) * STEP)
#define B_PLACE(j) ((TILE_ROWS + WARP_LEFT + (j)*FRAG_N) * STEP)

// Stores the warp's sums in the tile that starts at c[corner].
#define STORE_TILE(c, corner, step, sum)                                                           \
  UNROLL for (int f = 0; f < DOWN * ACROSS; ++f) {                                                 \
    STORE_SUMS(                                                                                    \
        c, (corner) + (WARP_TOP + f / ACROSS * FRAG_M) * (step) + WARP_LEFT + f % ACROSS * FRAG_N, \
        step, sum[f]);                                                                             \
  }

// The elements that a group takes in the kernels that finish a product.
#define SHARE 256

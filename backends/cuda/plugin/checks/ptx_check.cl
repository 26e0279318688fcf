// The kernel that the driver is given to compile. It ships as PTX alone.
#include "kernels/dialect.h"

KERNEL(64)
void write_squares(int offset, GLOBAL float* out) {
  out[THREAD_ID] = (float)(THREAD_ID * THREAD_ID + offset);
}

// The dialect in GLSL, with the extensions that the Vulkan plugin's shaders.cmake asks for.
// clang-format off
#define real REAL_TYPE
#define unsigned uint
#if REAL_BYTES == 8
#define Quad dvec4
#else
#define Quad vec4
#endif
layout(buffer_reference, buffer_reference_align = REAL_BYTES) buffer Reals { real value; };
layout(buffer_reference, buffer_reference_align = 4 * REAL_BYTES) buffer Quads { Quad value; };
layout(buffer_reference, buffer_reference_align = 4) buffer Words { uint value; };
// clang-format on

int group_id;  // A launch may take several dispatches, so `main` works it out.
#define KERNEL(threads)
#define INLINE
#define RESTRICT
#define GROUP_ID group_id
#define THREAD_ID int(gl_LocalInvocationID.x)
#define BARRIER() barrier()
#define UNROLL [[unroll]]
#define UNROLL_BY(count)
#define Source Reals
#define Target Reals
#define QuadSource Quads
#define AS_QUADS Quads
#define AT(pointer, index) (pointer)[index].value
#define WORD_AT(pointer, index) Words(pointer)[index].value
// Not of quads: two threads may not safely write parts of one vector on every driver.
#define STAGE_OF(reals) shared real staged[reals]
#define USE_STAGE(name) const int name = 0
#define Staged int
#define STAGED_AT(place, index) staged[(place) + (index)]
#define LOAD_STAGED(from, at)                                                     \
  Quad(STAGED_AT(from, at), STAGED_AT(from, (at) + 1), STAGED_AT(from, (at) + 2), \
       STAGED_AT(from, (at) + 3))
#define STORE_STAGED(to, quad)                                                           \
  STAGED_AT(to, 0) = (quad).x, STAGED_AT(to, 1) = (quad).y, STAGED_AT(to, 2) = (quad).z, \
                STAGED_AT(to, 3) = (quad).w
#define INOUT inout
#define TO_REAL real
#define TO_UNSIGNED uint
#define TO_INT int
#define EXACT precise

#if REAL_BYTES == 8
// GLSL has no exp for doubles, and may divide them as roughly as floats.
double EXP(double x) {
  const double bounded = clamp(x, -700, 700);
  const double twos = round(bounded * 1.4426950408889634LF);
  precise double rest = bounded - twos * 0.693145751953125LF - twos * 1.4286068203094173e-6LF;
  double series = 1;
  double factor = 1;
  UNROLL for (int term = 13; term > 0; --term) {
    factor *= term;
    series = series * rest + factor;
  }
  return ldexp(series * (1 / 6227020800.0LF), int(twos));
}

double RECIPROCAL(double x) {
  precise double guess = 1 / x;
  UNROLL for (int newton = 0; newton < 2; ++newton) guess += guess * fma(-x, guess, 1);
  return guess;
}
#else
#define EXP exp
#define RECIPROCAL(x) (1 / (x))
#endif

// The gates of an LSTM cell, for the families in which a thread has all four of a unit.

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

// The sum of the parts' quads number `at`. The parts lie `part_size` quads apart.
INLINE Quad add_gates(Source partial, int at, int part_size, int parts) {
  Quad gates = QUAD_AT(partial, at);
  for (int part = 1; part < parts; ++part) {
    const Quad more = QUAD_AT(partial, part * part_size + at);
    gates.x += more.x;
    gates.y += more.y;
    gates.z += more.z;
    gates.w += more.w;
  }
  return gates;
}

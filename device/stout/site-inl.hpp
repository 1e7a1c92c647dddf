// One item's arithmetic, for SIMD and CUDA alike. Included after short_series-inl.hpp, as that is.

/// No lane's result depends on the others.
template <class L, bool Derivatives>
ULPGATE_LANES Expansion<L> expand(typename L::Vector c0, typename L::Vector c1) {
  constexpr int short_order = sizeof(typename L::Number) == sizeof(double) ? 15 : 8;
  const auto is_long = L::greater(c1, L::splat(short_series_limit));
  Expansion<L> e = Derivatives ? short_expansion<L>(c0, c1) : taylor_expansion<L, short_order, false>(c0, c1);
  if (__builtin_expect(L::any(is_long), 0)) {
    const Expansion<L> other = long_expansion<L, Derivatives>(c0, c1);
    ULPGATE_UNROLL
    for (int j = 0; j < 3; ++j) {
      e.f[j] = e.f[j].replaced(is_long, other.f[j]);
      e.b2[j] = e.b2[j].replaced(is_long, other.b2[j]);
    }
  }
  return e;
}

/// df/dc1 is x df/dc0, modulo p.
template <class L>
ULPGATE_LANES void c1_derivative(const Expansion<L>& e, typename L::Vector c0, typename L::Vector c1,
                                 Complex<L> (&b1)[3]) {
  b1[0] = e.b2[2] * c0;
  b1[1] = e.b2[0].plus(e.b2[2], c1);
  b1[2] = e.b2[1];
}

template <class L>
using Matrix = typename L::Vector[18];

template <class L>
ULPGATE_LANES Complex<L> entry(const Matrix<L>& m, int row, int column) {
  return {m[6 * row + 2 * column], m[6 * row + 2 * column + 1]};
}

template <class L>
ULPGATE_LANES void invariants(const Matrix<L>& q, const Matrix<L>& q2, typename L::Vector& c0,
                              typename L::Vector& c1) {
  typename L::Vector diagonal[3];
  ULPGATE_UNROLL
  for (int i = 0; i < 3; ++i) {
    diagonal[i] = (entry<L>(q2, i, 0) * entry<L>(q, 0, i))
                      .plus(entry<L>(q2, i, 1), entry<L>(q, 1, i))
                      .plus(entry<L>(q2, i, 2), entry<L>(q, 2, i))
                      .re;
  }
  c0 = (diagonal[0] + diagonal[1] + diagonal[2]) / L::splat(3);
  c1 = (q2[0] + q2[8] + q2[16]) * L::splat(0.5);
}

template <class L>
ULPGATE_LANES void exponentiate(const Matrix<L>& q, Matrix<L>& u) {
  Matrix<L> q2;
  ULPGATE_UNROLL
  for (int at = 0; at < 9; ++at) {
    const int i = at / 3;
    const int j = at % 3;
    const Complex<L> sum = (entry<L>(q, i, 0) * entry<L>(q, 0, j))
                               .plus(entry<L>(q, i, 1), entry<L>(q, 1, j))
                               .plus(entry<L>(q, i, 2), entry<L>(q, 2, j));
    q2[2 * at] = sum.re;
    q2[2 * at + 1] = sum.im;
  }
  typename L::Vector c0;
  typename L::Vector c1;
  invariants<L>(q, q2, c0, c1);
  const Expansion<L> e = expand<L, false>(c0, c1);
  ULPGATE_UNROLL
  for (int at = 0; at < 9; ++at) {
    Complex<L> sum = (e.f[2] * entry<L>(q2, at / 3, at % 3)).plus(e.f[1], entry<L>(q, at / 3, at % 3));
    if (at % 4 == 0) sum = sum + e.f[0];
    u[2 * at] = sum.re;
    u[2 * at + 1] = sum.im;
  }
}

template <class L>
ULPGATE_LANES void flatten(const Complex<L> (&triple)[3], typename L::Vector (&values)[6]) {
  ULPGATE_UNROLL
  for (int j = 0; j < 3; ++j) {
    values[2 * j] = triple[j].re;
    values[2 * j + 1] = triple[j].im;
  }
}

/// Calls `store(triple, array)` for f, and for b1 and b2 if they are wanted.
template <class L, bool Derivatives, class Store>
ULPGATE_LANES void store_coefficients(typename L::Vector c0, typename L::Vector c1,
                                      const Coefficients<typename L::Number>& out, const Store& store) {
  const Expansion<L> e = expand<L, Derivatives>(c0, c1);
  store(e.f, out.f);
  if constexpr (Derivatives) {
    Complex<L> b1[3];
    c1_derivative<L>(e, c0, c1, b1);
    store(b1, out.b1);
    store(e.b2, out.b2);
  }
}

// exp(ix) modulo p(x) = x^3 - c1 x - c0, which Q satisfies. It needs no libm call and divides by nothing,
// so equal or zero eigenvalues are no special case. Included after complex-inl.hpp, as that is.

/// exp(ix) = f(x) + p(x) b2(x) modulo p^2. Differentiating by c0 shows that b2 is df/dc0.
template <class L>
struct Expansion {
  Complex<L> f[3];
  Complex<L> b2[3];
};

/// i^n / n!
template <class L>
ULPGATE_LANES Complex<L> taylor_coefficient(int n) {
  double factorial = 1;
  ULPGATE_UNROLL
  for (int k = 2; k <= n; ++k) factorial *= k;
  const auto size = L::splat(static_cast<typename L::Number>((n % 4 < 2 ? 1 : -1) / factorial));
  return {n % 2 == 0 ? size : L::splat(0), n % 2 == 0 ? L::splat(0) : size};
}

/// Divides the polynomial `a` by p in place: a[0..2] become the remainder, and the rest the quotient.
template <class L, int Degree>
ULPGATE_LANES void divide_by_cubic(Complex<L>* a, typename L::Vector c0, typename L::Vector c1) {
  ULPGATE_UNROLL
  for (int n = Degree; n >= 0; --n) {
    if (n + 3 <= Degree) a[n] = a[n].plus(a[n + 3], c0);
    if (n + 2 <= Degree && n > 0) a[n] = a[n].plus(a[n + 2], c1);
  }
}

template <class L, int Order, bool Derivatives>
ULPGATE_LANES Expansion<L> taylor_expansion(typename L::Vector c0, typename L::Vector c1) {
  Complex<L> a[Order + 1];
  ULPGATE_UNROLL
  for (int n = 0; n <= Order; ++n) a[n] = taylor_coefficient<L>(n);
  divide_by_cubic<L, Order>(a, c0, c1);
  if constexpr (Derivatives) divide_by_cubic<L, Order - 3>(a + 3, c0, c1);
  return {{a[0], a[1], a[2]}, {a[3], a[4], a[5]}};
}

template <class L>
ULPGATE_LANES void multiply_modulo(const Complex<L> (&a)[3], const Complex<L> (&b)[3], typename L::Vector c0,
                                   typename L::Vector c1, Complex<L> (&product)[5]) {
  product[0] = a[0] * b[0];
  product[1] = (a[0] * b[1]).plus(a[1], b[0]);
  product[2] = (a[0] * b[2]).plus(a[2], b[0]).plus(a[1], b[1]);
  product[3] = (a[1] * b[2]).plus(a[2], b[1]);
  product[4] = a[2] * b[2];
  divide_by_cubic<L, 4>(product, c0, c1);
}

/// From the expansion of Q / 2, whose invariants are given, to that of Q, in the lanes of `mask`.
template <class L, bool Derivatives>
ULPGATE_LANES void square_where(typename L::Mask mask, typename L::Vector c0, typename L::Vector c1,
                                Expansion<L>& e) {
  using Number = typename L::Number;
  Complex<L> square[5];
  Complex<L> cross[5];
  multiply_modulo<L>(e.f, e.f, c0, c1, square);
  if constexpr (Derivatives) multiply_modulo<L>(e.f, e.b2, c0, c1, cross);
  ULPGATE_UNROLL
  for (int j = 0; j < 3; ++j) {
    const Number power = Number{1} / static_cast<Number>(1 << j);
    e.f[j] = e.f[j].replaced(mask, square[j] * L::splat(power));
    if constexpr (Derivatives) {
      const Complex<L> quotient = (j < 2 ? square[j + 3] : Complex<L>::zero()).plus(cross[j], L::splat(2));
      e.b2[j] = e.b2[j].replaced(mask, quotient * L::splat(power / 8));
    }
  }
}

template <class L, bool Derivatives>
ULPGATE_LANES Expansion<L> long_expansion(typename L::Vector c0, typename L::Vector c1) {
  using Number = typename L::Number;
  constexpr auto limit = static_cast<Number>(halving_limits[0]);
  constexpr int halvings = sizeof halving_limits / sizeof(double);
  typename L::Mask is_halved[halvings];
  ULPGATE_UNROLL
  for (typename L::Mask& halve : is_halved) {
    halve = L::greater(c1, L::splat(limit));
    c0 = L::select(halve, c0 * L::splat(0.125), c0);
    c1 = L::select(halve, c1 * L::splat(0.25), c1);
  }
  constexpr int order = sizeof(Number) == sizeof(double) ? 24 : 15;
  Expansion<L> e = taylor_expansion<L, order, Derivatives>(c0, c1);
  // A lane that drops out keeps its result, so its invariants no longer matter.
  for (int times = 0; times < halvings && L::any(is_halved[times]); ++times) {
    square_where<L, Derivatives>(is_halved[times], c0, c1, e);
    c0 = c0 * L::splat(8);
    c1 = c1 * L::splat(4);
  }
  return e;
}

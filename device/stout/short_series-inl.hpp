// The expansion with derivatives for the c1 of real fields. As polynomials in c0 and c1, the b2 need only
// their terms that matter, and f then follows from them. Included after series-inl.hpp, as that is.

/// The coefficient of c0^b c1^a in b2[j], without its power of i. It comes from the series' term of order
/// n = 2a + 3b + 3 + j, which also gives its sign.
constexpr double b2_coefficient(int j, int b, int a) {
  const int n = 2 * a + 3 * b + 3 + j;
  double value = (n % 4 < 2 ? 1.0 : -1.0) * (j == 0 ? b + 1 : a + b + 1);
  for (int k = 1; k <= b; ++k) value = value * (a + k) / k;
  for (int k = 2; k <= n; ++k) value /= k;
  return value;
}

template <class Number>
constexpr bool term_matters(int j, int b, int a) {
  constexpr double largest_c0 = 0.0527;
  static_assert(27 * largest_c0 * largest_c0 >=
                4 * short_series_limit * short_series_limit * short_series_limit);
  double size = b2_coefficient(j, b, a);
  for (int k = 0; k < a + b; ++k) size *= k < a ? short_series_limit : largest_c0;
  return (size < 0 ? -size : size) > std::numeric_limits<Number>::epsilon() / 24;
}

/// The terms of b2[J] with c0^B, from c1^A up. b2[0] is left without its constant, -i / 6.
template <class L, int J, int B, int A = 0>
ULPGATE_LANES typename L::Vector terms_in_c1(typename L::Vector c1) {
  constexpr auto coefficient = static_cast<typename L::Number>(J + B + A == 0 ? 0 : b2_coefficient(J, B, A));
  if constexpr (term_matters<typename L::Number>(J, B, A + 1)) {
    return L::mul_add(terms_in_c1<L, J, B, A + 1>(c1), c1, L::splat(coefficient));
  } else {
    return L::splat(coefficient);
  }
}

/// Those with c0^B, c0^(B + 2) and so on, which are all real or all imaginary, over c0^B.
template <class L, int J, int B>
ULPGATE_LANES typename L::Vector terms_of_one_parity(typename L::Vector c0_squared, typename L::Vector c1) {
  if constexpr (term_matters<typename L::Number>(J, B + 2, 0)) {
    return L::mul_add(terms_of_one_parity<L, J, B + 2>(c0_squared, c1), c0_squared, terms_in_c1<L, J, B>(c1));
  } else {
    return terms_in_c1<L, J, B>(c1);
  }
}

template <class L, int J>
ULPGATE_LANES Complex<L> short_b2(typename L::Vector c0, typename L::Vector c1) {
  const auto even = terms_of_one_parity<L, J, 0>(c0 * c0, c1);
  const auto odd = terms_of_one_parity<L, J, 1>(c0 * c0, c1) * c0;
  return {J == 1 ? even : odd, J == 1 ? odd : even};
}

/// Scaling Q by t and differentiating gives 2 c1 b1[j] + 3 c0 b2[j] + j f[j] = i (x f)[j], which is solved
/// for f from f2 down. The leading constants are added last, so that they bring no rounding error along.
template <class L>
ULPGATE_LANES Expansion<L> short_expansion(typename L::Vector c0, typename L::Vector c1) {
  using Number = typename L::Number;
  const Complex<L> rest = short_b2<L, 0>(c0, c1);
  const Complex<L> b2[3] = {
      {rest.re, rest.im - L::splat(Number{1} / 6)}, short_b2<L, 1>(c0, c1), short_b2<L, 2>(c0, c1)};
  const auto twice_c1 = c1 + c1;
  const auto thrice_c0 = c0 * L::splat(3);
  // These are i (f2 + 1 / 2), the conjugate of f1 - i, and i (f0 - 1 + c1 f2).
  const Complex<L> second = (b2[2] * twice_c1).plus(rest, L::splat(3));
  const Complex<L> mixed = (b2[2] * thrice_c0).plus(b2[1], twice_c1);
  const Complex<L> first{L::mul_sub_from(second.re, L::splat(2), mixed.im),
                         L::mul_add(second.im, L::splat(2), mixed.re)};
  const Complex<L> zeroth = first.conjugate().plus(b2[1], thrice_c0).plus(b2[0].plus(b2[2], c1), twice_c1);
  const Complex<L> f2{second.im - L::splat(0.5), L::splat(0) - second.re};
  const Complex<L> f0{L::splat(1) + L::mul_sub_from(f2.re, c1, zeroth.im),
                      L::mul_add(second.re, c1, L::splat(0) - zeroth.re)};
  return {{f0, {first.re, L::splat(1) - first.im}, f2}, {b2[0], b2[1], b2[2]}};
}

// (A^2 + a^2)^-1 for one block. Included after site-inl.hpp.

/// The lower triangle of A^2 + a^2.
template <class L, class Real>
ULPGATE_LANES void square_block(const Reader<L, Real>& block, Real a, Complex<L> (&m)[6][6]) {
  ULPGATE_UNROLL_ON_GPU
  for (std::size_t i = 0; i < 6; ++i) {
    ULPGATE_UNROLL_ON_GPU
    for (std::size_t j = 0; j <= i; ++j) m[i][j] = {L::splat(i == j ? a * a : 0), L::splat(0)};
  }
  ULPGATE_UNROLL_ON_GPU
  for (std::size_t k = 0; k < 6; ++k) {
    Complex<L> column[6];
    ULPGATE_UNROLL_ON_GPU
    for (std::size_t i = 0; i < 6; ++i) {
      column[i] = i == k  ? Complex<L>{block[i], L::splat(0)}
                  : i > k ? block.pair(packed_index(i, k))
                          : block.pair(packed_index(k, i)).conjugate();
      ULPGATE_UNROLL_ON_GPU
      for (std::size_t j = 0; j <= i; ++j) m[i][j] = m[i][j].plus_conjugate(column[j], column[i]);
    }
  }
}

/// M = L D L^H in place, keeping -L below the diagonal and 1 / D on it. Returns 1 where a pivot is not
/// positive.
template <class L>
ULPGATE_LANES typename L::Vector factorise(Complex<L> (&m)[6][6]) {
  typename L::Vector singular = L::splat(0);
  ULPGATE_UNROLL_ON_GPU
  for (std::size_t k = 0; k < 6; ++k) {
    singular = L::select(L::greater(m[k][k].re, L::splat(0)), singular, L::splat(1));
    const typename L::Vector pivot = m[k][k].re;
    m[k][k] = {L::splat(1) / pivot, L::splat(0)};
    // From the bottom up, so that the entries above are still unscaled when a row needs them.
    ULPGATE_UNROLL_ON_GPU
    for (std::size_t i = 5; i > k; --i) {
      const Complex<L> factor = Complex<L>::zero() - m[i][k] * m[k][k].re;
      ULPGATE_UNROLL_ON_GPU
      for (std::size_t j = k + 1; j <= i; ++j) m[i][j] = m[i][j].plus_conjugate(m[j][k], factor);
      m[i][k] = factor;
    }
  }
  return singular;
}

/// Returns 1 where the block is singular, and else 0.
template <class L, class Real>
ULPGATE_LANES typename L::Vector invert_block(Real a, const Cursor<const Real>& clover,
                                              const Cursor<Real>& inverse, std::size_t block) {
  Complex<L> m[6][6];
  square_block<L>(Reader<L, Real>(clover, block, block_size), a, m);
  const typename L::Vector singular = factorise<L>(m);

  // X = L^-1, in place.
  ULPGATE_UNROLL_ON_GPU
  for (std::size_t i = 2; i < 6; ++i) {
    ULPGATE_UNROLL_ON_GPU
    for (std::size_t j = 0; j < i; ++j) {
      ULPGATE_UNROLL_ON_GPU
      for (std::size_t k = j + 1; k < i; ++k) m[i][j] = m[i][j].plus(m[i][k], m[k][j]);
    }
  }
  // B = X^H D^-1 X.
  typename L::Vector packed[block_size];
  ULPGATE_UNROLL_ON_GPU
  for (std::size_t i = 0; i < 6; ++i) {
    ULPGATE_UNROLL_ON_GPU
    for (std::size_t j = 0; j <= i; ++j) {
      Complex<L> sum = i == j ? m[i][i] : m[i][j] * m[i][i].re;
      ULPGATE_UNROLL_ON_GPU
      for (std::size_t k = i + 1; k < 6; ++k) sum = sum.plus_conjugate(m[k][i], m[k][j] * m[k][k].re);
      packed[i == j ? i : packed_index(i, j)] = sum.re;
      if (i != j) packed[packed_index(i, j) + 1] = sum.im;
    }
  }
  write_group<L>(packed, inverse, block);
  return singular;
}

// Moves between item-first arrays and one item a lane. Included as lanes-inl.hpp is.

/// Fills each 128-bit block of a vector, from places `step` apart.
template <class Tag, class Number>
HWY_INLINE hn::Vec<Tag> load_blocks(Tag tag, const Number* first, std::size_t step) {
  constexpr std::size_t blocks = hn::MaxLanes(Tag()) * sizeof(Number) / 16;
  if constexpr (blocks <= 1) {
    return hn::LoadU(tag, first);
  } else {
    const hn::Half<Tag> half;
    return Combine(tag, load_blocks(half, first + blocks / 2 * step, step), load_blocks(half, first, step));
  }
}

template <class Tag, class Number>
HWY_INLINE void store_blocks(hn::Vec<Tag> vector, Tag tag, Number* first, std::size_t step) {
  constexpr std::size_t blocks = hn::MaxLanes(Tag()) * sizeof(Number) / 16;
  if constexpr (blocks <= 1) {
    hn::StoreU(vector, tag, first);
  } else {
    const hn::Half<Tag> half;
    store_blocks(LowerHalf(half, vector), half, first, step);
    store_blocks(UpperHalf(half, vector), half, first + blocks / 2 * step, step);
  }
}

/// The numbers in a 128-bit block, or 1 on the scalar target.
template <class L>
constexpr std::size_t block_lanes = std::min(L::count, 16 / sizeof(typename L::Number));

/// Transposes the square that each block of the rows holds.
template <class L>
HWY_INLINE void transpose_blocks(typename L::Vector (&rows)[block_lanes<L>]) {
  constexpr std::size_t half = block_lanes<L> / 2;
  if constexpr (half > 0) {
    ULPGATE_UNROLL
    for (std::size_t round = 1; round <= half; round *= 2) {
      typename L::Vector mixed[2 * half];
      ULPGATE_UNROLL
      for (std::size_t i = 0; i < half; ++i) {
        mixed[2 * i] = InterleaveLower(typename L::Tag(), rows[i], rows[half + i]);
        mixed[2 * i + 1] = InterleaveUpper(typename L::Tag(), rows[i], rows[half + i]);
      }
      ULPGATE_UNROLL
      for (std::size_t i = 0; i < 2 * half; ++i) rows[i] = mixed[i];
    }
  }
}

/// Asks for the items that are four vectors further on.
template <class L, std::size_t Size>
HWY_INLINE void prefetch_later_items(const typename L::Number* items) {
  constexpr std::size_t bytes = Size * L::count * sizeof(*items);
  prefetch<bytes>(items, 4 * bytes);
}

/// Lanes past `count` get zeros.
template <class L, std::size_t Size>
HWY_INLINE void load_items(const typename L::Number* items, std::size_t count,
                           typename L::Vector (&vectors)[Size]) {
  prefetch_later_items<L, Size>(items);
  typename L::Number padded[Size * L::count];
  if (HWY_UNLIKELY(count < L::count)) {
    std::fill(std::copy_n(items, count * Size, padded), std::end(padded), 0);
    items = padded;
  }
  constexpr std::size_t side = block_lanes<L>;
  if constexpr (Size == 1) {
    vectors[0] = L::load(items);
  } else {
    ULPGATE_UNROLL
    for (std::size_t start = 0; start < Size; start += side) {
      // The last square may overlap the one before it.
      const std::size_t value = std::min(start, Size - side);
      typename L::Vector rows[side];
      ULPGATE_UNROLL
      for (std::size_t i = 0; i < side; ++i)
        rows[i] = load_blocks(typename L::Tag(), items + i * Size + value, side * Size);
      transpose_blocks<L>(rows);
      ULPGATE_UNROLL
      for (std::size_t i = 0; i < side; ++i) vectors[value + i] = rows[i];
    }
  }
}

template <class L, std::size_t Size>
HWY_INLINE void store_items(const typename L::Vector (&vectors)[Size], std::size_t count,
                            typename L::Number* items) {
  prefetch_later_items<L, Size>(items);
  typename L::Number padded[Size * L::count];
  typename L::Number* whole = count < L::count ? padded : items;
  constexpr std::size_t side = block_lanes<L>;
  ULPGATE_UNROLL
  for (std::size_t start = 0; start < Size; start += side) {
    const std::size_t value = std::min(start, Size - side);
    typename L::Vector rows[side];
    ULPGATE_UNROLL
    for (std::size_t i = 0; i < side; ++i) rows[i] = vectors[value + i];
    transpose_blocks<L>(rows);
    ULPGATE_UNROLL
    for (std::size_t i = 0; i < side; ++i)
      store_blocks(rows[i], typename L::Tag(), whole + i * Size + value, side * Size);
  }
  if (HWY_UNLIKELY(count < L::count)) std::copy_n(padded, count * Size, items);
}

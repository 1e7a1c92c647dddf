// Moves between item-first arrays and one item a lane. Included as lanes-inl.hpp is.

/// Lanes past `count` get zeros.
template <class L, std::size_t Size>
HWY_INLINE void load_items(const typename L::Number* items, std::size_t count,
                           typename L::Vector (&vectors)[Size]) {
  typename L::Number by_value[Size][L::count];
  if (count < L::count) std::fill_n(&by_value[0][0], Size * L::count, 0);
  for (std::size_t item = 0; item < count; ++item) {
    ULPGATE_UNROLL
    for (std::size_t value = 0; value < Size; ++value) by_value[value][item] = items[item * Size + value];
  }
  ULPGATE_UNROLL
  for (std::size_t value = 0; value < Size; ++value)
    vectors[value] = hn::LoadU(typename L::Tag(), by_value[value]);
}

template <class L, std::size_t Size>
HWY_INLINE void store_items(const typename L::Vector (&vectors)[Size], std::size_t count,
                            typename L::Number* items) {
  typename L::Number by_value[Size][L::count];
  ULPGATE_UNROLL
  for (std::size_t value = 0; value < Size; ++value)
    hn::StoreU(vectors[value], typename L::Tag(), by_value[value]);
  for (std::size_t item = 0; item < count; ++item) {
    ULPGATE_UNROLL
    for (std::size_t value = 0; value < Size; ++value) items[item * Size + value] = by_value[value][item];
  }
}

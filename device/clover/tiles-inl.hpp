// Presents any field to the vector code as whole, adjacent lanes. Included as site-inl.hpp is.

/// `count` sites of a field, as `Seen`. They are used where they lie if they fill a vector there, and else
/// pass through a buffer: at a tail, at a stride such as the plain one, or between f64 and f32.
template <class L, Content What, class Stored, class Seen = Stored>
class Tile {
 public:
  using Void = std::conditional_t<std::is_const_v<Stored>, const void, void>;

  HWY_INLINE Tile(const BasicField<Void>& field, std::size_t first, std::size_t count)
      : field_(field), first_(first), count_(count) {
    if constexpr (std::is_same_v<Stored, Seen>) {
      if (HWY_LIKELY(count == L::count && first % field.stride + count <= field.stride)) {
        cursor_ = cursor_at<Stored>(field, What, first);
        return;
      }
    }
    cursor_ = {values_, norms_, L::count};
    if constexpr (std::is_const_v<Stored>) gather();
  }
  Tile(const Tile&) = delete;
  Tile& operator=(const Tile&) = delete;

  HWY_INLINE ~Tile() {
    if constexpr (!std::is_const_v<Stored>) {
      if (cursor_.values == values_) scatter();
    }
  }

  HWY_INLINE const Cursor<Seen>& cursor() const { return cursor_; }

 private:
  using Buffered = std::remove_const_t<Seen>;

  Cursor<Buffered> lane(std::size_t index) { return {values_ + index, norms_ + index, L::count}; }

  // Spare lanes repeat the last site, so that they hold nothing that is slow or invalid.
  HWY_NOINLINE void gather() {
    for (std::size_t i = 0; i < L::count; ++i)
      copy_site(What, cursor_at<Stored>(field_, What, first_ + std::min(i, count_ - 1)), lane(i));
  }
  HWY_NOINLINE void scatter() {
    for (std::size_t i = 0; i < count_; ++i)
      copy_site(What, lane(i), cursor_at<Stored>(field_, What, first_ + i));
  }

  const BasicField<Void>& field_;
  std::size_t first_;
  std::size_t count_;
  Cursor<Seen> cursor_;
  Buffered values_[groups_of(What) * group_size_of(What) * L::count];
  float norms_[groups_of(What) * L::count];
};

/// Calls `work(first, count)` for each vector of sites.
template <class L, class Work>
void for_each_vector(std::size_t n, const Work& work) {
  for_each_chunk(n, [&](std::size_t first, std::size_t last) HWY_ATTR {
    for (; first < last; first += L::count) work(first, std::min(L::count, last - first));
  });
}

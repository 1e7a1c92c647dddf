// Prefetching for the twist kernels. Included after site-inl.hpp, as that is.

/// Asks for one vector's share of the next tile, a few lines of every field at each call. The arithmetic
/// reads one field at a time, which leaves most of the memory's bandwidth unused, and a processor drops
/// requests that come all at once.
template <class L, bool Inverse, class Stored>
class Lookahead {
 public:
  /// With a larger stride the sites are not adjacent, so it stays on the first lines, which costs little.
  HWY_INLINE Lookahead(std::size_t first, const ConstField& clover, const ConstField& inverse,
                       const ConstField& psi, const Field& out)
      : site_(clover.stride <= fastest_cpu_stride ? first + fastest_cpu_stride : 0),
        clover_(clover.values),
        inverse_(inverse.values),
        psi_(psi.values),
        out_(out.values) {}

  HWY_INLINE void operator()() {
    ask_for_part<blocks * block_size>(clover_);
    if constexpr (Inverse) ask_for_part<blocks * block_size>(inverse_);
    ask_for_part<spinor_size>(psi_);
    ask_for_part<spinor_size>(out_);
    ++call_;
  }

 private:
  template <std::size_t SiteSize>
  HWY_INLINE void ask_for_part(const void* values) const {
    constexpr std::size_t site_bytes = SiteSize * sizeof(Stored);
    constexpr std::size_t lines = hwy::DivCeil(L::count * site_bytes, cache_line);
    constexpr std::size_t calls = (Inverse ? 2 : 1) * blocks * entries_below_diagonal;
    ULPGATE_UNROLL
    for (std::size_t line = call_ * lines / calls; line < (call_ + 1) * lines / calls; ++line)
      prefetch<cache_line>(values, site_ * site_bytes + line * cache_line);
  }

  std::size_t site_;
  const void* clover_;
  const void* inverse_;
  const void* psi_;
  const void* out_;
  std::size_t call_ = 0;
};

// Prefetching for the twist kernels. Included after site-inl.hpp, as that is.

/// Asks for one vector's share of the next tile, a few lines of every field at each call. The arithmetic
/// reads one field at a time, which leaves most of the memory's bandwidth unused, and a processor drops
/// requests that come all at once.
template <class L, bool Inverse, class Stored>
class Lookahead {
 public:
  HWY_INLINE Lookahead(std::size_t first, std::size_t n, const ConstField& clover, const ConstField& inverse,
                       const ConstField& psi, const Field& out) {
    const std::size_t site = first + fastest_cpu_stride;
    // With a larger stride the sites are not adjacent.
    if (clover.stride > fastest_cpu_stride || site + L::count > n) return;
    clover_ = static_cast<const Stored*>(clover.values) + site * clover_size;
    inverse_ = static_cast<const Stored*>(inverse.values) + site * clover_size;
    psi_ = static_cast<const Stored*>(psi.values) + site * spinor_size;
    out_ = static_cast<const Stored*>(out.values) + site * spinor_size;
  }

  HWY_INLINE void operator()() {
    ask_for_part<clover_size, reads_in_order>(clover_);
    if constexpr (Inverse) ask_for_part<clover_size, reads_in_order>(inverse_);
    ask_for_part<spinor_size, false>(psi_);
    ask_for_part<spinor_size, false>(out_);
    ++call_;
  }

 private:
  static constexpr std::size_t clover_size = blocks * block_size;
  // Real loads in address order reach more of the bandwidth than hints alone, on Zen 3 far more. Coded
  // fields are bound by arithmetic, and spinors get only hints, since another thread may be writing them.
  static constexpr bool reads_in_order = !is_coded<Stored>;
  static constexpr std::size_t hint_past_read = 1024;
  static constexpr Stored nothing_ahead[L::count * clover_size]{};

  template <std::size_t SiteSize, bool Read>
  HWY_INLINE void ask_for_part(const Stored* values) const {
    constexpr std::size_t lines = hwy::DivCeil(L::count * SiteSize * sizeof(Stored), cache_line);
    constexpr std::size_t calls = (Inverse ? 2 : 1) * blocks * entries_below_diagonal;
    ULPGATE_UNROLL
    for (std::size_t line = call_ * lines / calls; line < (call_ + 1) * lines / calls; ++line) {
      if constexpr (Read)
        static_cast<void>(reinterpret_cast<const volatile char*>(values)[line * cache_line]);
      prefetch<cache_line>(values, line * cache_line + (Read ? hint_past_read : 0));
    }
  }

  const Stored* clover_ = nothing_ahead;
  const Stored* inverse_ = nothing_ahead;
  const Stored* psi_ = nothing_ahead;
  const Stored* out_ = nothing_ahead;
  std::size_t call_ = 0;
};

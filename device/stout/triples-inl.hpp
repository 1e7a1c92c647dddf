// Stores three complex vectors as [item][3][2] with a few shuffles. Included as series-inl.hpp is.

/// Index tables for vectors of `Lanes` numbers, in 128-bit blocks of `Block`.
template <class Index, std::size_t Lanes, std::size_t Block>
struct TripleTables {
  /// Interleaving works within blocks. After this shuffle, it yields the items in order.
  Index order[Lanes]{};
  /// A vector holds Lanes / 2 complex numbers, which 3 does not divide. So in three output vectors each
  /// slot takes each member once, and one shuffle a member puts all its items in their final slots.
  Index spread[3][Lanes]{};
  /// The same, straight from the real parts followed by the imaginary ones, for each half of the items.
  Index joint[2][3][Lanes]{};
  Index member[3][Lanes]{};

  constexpr TripleTables() {
    for (std::size_t lane = 0; lane < Lanes; ++lane) {
      const std::size_t half = Block / 2;
      order[lane] = static_cast<Index>(lane % Block / half * (Lanes / 2) + lane / Block * half + lane % half);
      for (std::size_t output = 0; output < 3; ++output) {
        const std::size_t slot = (output * Lanes + lane) / 2;
        spread[slot % 3][lane] = static_cast<Index>(slot / 3 * 2 + lane % 2);
        for (std::size_t part = 0; part < 2; ++part) {
          joint[part][slot % 3][lane] = static_cast<Index>(lane % 2 * Lanes + part * Lanes / 2 + slot / 3);
        }
        member[output][lane] = static_cast<Index>(slot % 3);
      }
    }
  }
};

/// For vectors of two lanes or more.
template <class L>
struct Triples {
  using Number = typename L::Number;
  using Vector = typename L::Vector;
  using Index = hwy::MakeSigned<Number>;
  static constexpr typename L::Tag tag{};
  static constexpr TripleTables<Index, L::count, 16 / sizeof(Number)> tables{};

#if HWY_TARGET == HWY_AVX3
  // One shuffle of two vectors does all three steps, which Highway 1.0 has no name for.
  static HWY_INLINE Vector load(const Number* items) { return hn::LoadU(tag, items); }

  static HWY_INLINE Vector spread(const Complex<L>& x, std::size_t half, std::size_t member) {
    const __m512i indices = _mm512_loadu_si512(tables.joint[half][member]);
    if constexpr (sizeof(Number) == sizeof(double)) {
      return {_mm512_permutex2var_pd(x.re.raw, indices, x.im.raw)};
    } else {
      return {_mm512_permutex2var_ps(x.re.raw, indices, x.im.raw)};
    }
  }
#else
  /// Inputs must be loaded with this, for `store` to write their results in order.
  static HWY_INLINE Vector load(const Number* items) {
    return hn::TableLookupLanes(hn::LoadU(tag, items), hn::SetTableIndices(tag, tables.order));
  }

  static HWY_INLINE Vector spread(const Complex<L>& x, std::size_t half, std::size_t member) {
    const Vector pairs = half == 0 ? InterleaveLower(tag, x.re, x.im) : InterleaveUpper(tag, x.re, x.im);
    return L::count == 2 ? pairs
                         : hn::TableLookupLanes(pairs, hn::SetTableIndices(tag, tables.spread[member]));
  }
#endif

  static HWY_INLINE void store(const Complex<L> (&triple)[3], Number* items) {
    const hn::RebindToSigned<typename L::Tag> indices;
    ULPGATE_UNROLL
    for (std::size_t half = 0; half < 2; ++half) {
      Vector members[3];
      ULPGATE_UNROLL
      for (std::size_t j = 0; j < 3; ++j) members[j] = spread(triple[j], half, j);
      ULPGATE_UNROLL
      for (std::size_t output = 0; output < 3; ++output) {
        const auto member = hn::LoadU(indices, tables.member[output]);
        const Vector later =
            hn::IfThenElse(hn::RebindMask(tag, hn::Eq(member, hn::Set(indices, 1))), members[1], members[2]);
        const Vector blended =
            hn::IfThenElse(hn::RebindMask(tag, hn::Eq(member, hn::Zero(indices))), members[0], later);
        hn::StoreU(L::count == 2 ? members[output] : blended, tag, items + (3 * half + output) * L::count);
      }
    }
  }
};

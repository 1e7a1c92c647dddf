// Stores three complex vectors as [item][3][2] with a few shuffles. Included as series-inl.hpp is.

/// Index tables for vectors of `Lanes` numbers, in 128-bit blocks of `Block`.
template <class Index, std::size_t Lanes, std::size_t Block>
struct TripleTables {
  /// Interleaving works within blocks. After this shuffle, it yields the items in order.
  Index order[Lanes]{};
  /// A vector holds Lanes / 2 complex numbers, which 3 does not divide. So in three output vectors each
  /// slot takes each member once, and one shuffle a member puts all its items in their final slots.
  Index spread[3][Lanes]{};
  Index member[3][Lanes]{};

  constexpr TripleTables() {
    for (std::size_t lane = 0; lane < Lanes; ++lane) {
      const std::size_t half = Block / 2;
      order[lane] = static_cast<Index>(lane % Block / half * (Lanes / 2) + lane / Block * half + lane % half);
      for (std::size_t output = 0; output < 3; ++output) {
        const std::size_t slot = (output * Lanes + lane) / 2;
        spread[slot % 3][lane] = static_cast<Index>(slot / 3 * 2 + lane % 2);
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

  /// Inputs must be loaded with this, for `store` to write their results in order.
  static HWY_INLINE Vector load(const Number* items) {
    return hn::TableLookupLanes(hn::LoadU(tag, items), hn::SetTableIndices(tag, tables.order));
  }

  static HWY_INLINE void store(const Complex<L> (&triple)[3], Number* items) {
    const hn::RebindToSigned<typename L::Tag> indices;
    ULPGATE_UNROLL
    for (std::size_t half = 0; half < 2; ++half) {
      Vector members[3];
      ULPGATE_UNROLL
      for (std::size_t j = 0; j < 3; ++j) {
        const Vector pairs = half == 0 ? InterleaveLower(tag, triple[j].re, triple[j].im)
                                       : InterleaveUpper(tag, triple[j].re, triple[j].im);
        members[j] =
            L::count == 2 ? pairs : hn::TableLookupLanes(pairs, hn::SetTableIndices(tag, tables.spread[j]));
      }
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

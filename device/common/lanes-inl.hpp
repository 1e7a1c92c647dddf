// The operations that shared arithmetic is written in, for one Highway target. Included inside its
// namespace; scalar_lanes.hpp has the same for one number.

template <class Real>
struct SimdLanes {
  using Number = Real;
  using Tag = hn::ScalableTag<Real>;
  using Vector = hn::Vec<Tag>;
  using Mask = hn::Mask<Tag>;
  static constexpr std::size_t count = hn::MaxLanes(Tag());

  static HWY_INLINE Vector splat(Real value) { return hn::Set(Tag(), value); }
  static HWY_INLINE Vector mul_add(Vector a, Vector b, Vector c) { return hn::MulAdd(a, b, c); }
  /// c - a b
  static HWY_INLINE Vector mul_sub_from(Vector a, Vector b, Vector c) { return hn::NegMulAdd(a, b, c); }
  static HWY_INLINE Vector abs(Vector a) { return hn::Abs(a); }
  static HWY_INLINE Vector max(Vector a, Vector b) { return hn::Max(a, b); }
  static HWY_INLINE Vector round(Vector a) { return hn::Round(a); }
  static HWY_INLINE Mask greater(Vector a, Vector b) { return hn::Gt(a, b); }
  static HWY_INLINE bool any(Mask mask) { return !hn::AllFalse(Tag(), mask); }
  static HWY_INLINE bool all(Mask mask) { return hn::AllTrue(Tag(), mask); }
  static HWY_INLINE Vector select(Mask mask, Vector yes, Vector no) { return hn::IfThenElse(mask, yes, no); }
};

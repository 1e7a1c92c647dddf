// What case-inl.hpp is written in on the host: Highway's vectors with C's operators, and the table's
// functions. tile.cpp includes this once for each target. It shares nothing with the kernels' vectors in
// device/.

namespace hn = hwy::HWY_NAMESPACE;
using Tag = hn::CappedTag<double, most_vector_lanes>;
using Vector = hn::Vec<Tag>;
using Raw = decltype(Vector::raw);
inline constexpr std::size_t width = hn::MaxLanes(Tag());
#define ULPGATE_STEP ULPGATE_LANES

// NOLINTBEGIN(google-explicit-constructor): these stand for a double and a bool
struct Real {
  // Not forced inline, since GCC compiles the implicit constructors that call it for no target.
  Real() {}
  ULPGATE_LANES Real(Vector lanes) : all(lanes) {}
  ULPGATE_LANES Real(double value) : all(hn::Set(Tag(), value)) {}
  Vector all;
};

struct Mask {
  Mask() {}
  ULPGATE_LANES Mask(hn::Mask<Tag> lanes) : all(lanes) {}
  ULPGATE_LANES Mask(bool value) : all(hn::Eq(hn::Set(Tag(), value ? 1 : 0), hn::Set(Tag(), 1))) {}
  hn::Mask<Tag> all;
};
// NOLINTEND(google-explicit-constructor)

ULPGATE_LANES Mask operator!(Mask a) { return hn::Not(a.all); }
ULPGATE_LANES Mask operator&(Mask a, Mask b) { return hn::And(a.all, b.all); }
ULPGATE_LANES Mask operator|(Mask a, Mask b) { return hn::Or(a.all, b.all); }
ULPGATE_LANES Mask operator^(Mask a, Mask b) { return hn::Xor(a.all, b.all); }
ULPGATE_LANES void operator|=(Mask& a, Mask b) { a = a | b; }
ULPGATE_LANES bool any(Mask a) { return !hn::AllFalse(Tag(), a.all); }
ULPGATE_LANES Real where(Mask condition, Real a, Real b) {
  return hn::IfThenElse(condition.all, a.all, b.all);
}

ULPGATE_LANES Real operator-(Real a) { return hn::Neg(a.all); }
ULPGATE_LANES Real operator+(Real a, Real b) { return hn::Add(a.all, b.all); }
ULPGATE_LANES Real operator-(Real a, Real b) { return hn::Sub(a.all, b.all); }
ULPGATE_LANES Real operator*(Real a, Real b) { return hn::Mul(a.all, b.all); }
ULPGATE_LANES Real operator/(Real a, Real b) { return hn::Div(a.all, b.all); }
ULPGATE_LANES Mask operator<(Real a, Real b) { return hn::Lt(a.all, b.all); }
ULPGATE_LANES Mask operator<=(Real a, Real b) { return hn::Le(a.all, b.all); }
ULPGATE_LANES Mask operator>(Real a, Real b) { return b < a; }
ULPGATE_LANES Mask operator>=(Real a, Real b) { return b <= a; }
ULPGATE_LANES Mask operator==(Real a, Real b) { return hn::Eq(a.all, b.all); }
// What Highway's Ne gives for NaN depends on the target.
ULPGATE_LANES Mask operator!=(Real a, Real b) { return !(a == b); }

#if HWY_ARCH_X86 && HWY_TARGET != HWY_SCALAR
// Only here do Highway's Min and Max treat NaN and ties as the screen needs.
ULPGATE_LANES Real lesser(Real a, Real b) { return hn::Min(a.all, b.all); }
ULPGATE_LANES Real greater(Real a, Real b) { return hn::Max(a.all, b.all); }
#else
ULPGATE_LANES Real lesser(Real a, Real b) { return where(a < b, a, b); }
ULPGATE_LANES Real greater(Real a, Real b) { return where(a > b, a, b); }
#endif

ULPGATE_LANES Real fabs(Real a) { return hn::Abs(a.all); }
ULPGATE_LANES Real sqrt(Real a) { return hn::Sqrt(a.all); }
ULPGATE_LANES Real copysign(Real size, Real sign) { return hn::CopySign(size.all, sign.all); }
ULPGATE_LANES Real binade_of(Real size) { return hn::And(size.all, Real(infinite).all); }
ULPGATE_LANES Real load(const Values& values, std::size_t first) { return hn::Load(Tag(), &values[first]); }

ULPGATE_LANES bool differ_in_bits(Real a, Real b) {
  const hn::RebindToUnsigned<Tag> words;
  return !hn::AllTrue(words, hn::Eq(hn::BitCast(words, a.all), hn::BitCast(words, b.all)));
}

#if HWY_TARGET == HWY_SCALAR
// Here Highway's MulAdd would round twice.
ULPGATE_LANES Real fma(Real a, Real b, Real c) { return std::fma(a.all.raw, b.all.raw, c.all.raw); }
ULPGATE_LANES Real floor(Real a) { return std::floor(a.all.raw); }
#else
ULPGATE_LANES Real fma(Real a, Real b, Real c) { return hn::MulAdd(a.all, b.all, c.all); }
ULPGATE_LANES Real floor(Real a) { return hn::Floor(a.all); }
#endif

// SLEEF shares no code with the C library, which is what is judged most often. Its `finz` functions give the
// same bits in every lane of every instruction set. They need fused multiply-adds, which `cinz` does without.
#undef ULPGATE_SLEEF
#if HWY_TARGET == HWY_AVX3
#define ULPGATE_SLEEF(name, bound) Sleef_finz_##name##d8_##bound##avx512f
#elif HWY_TARGET == HWY_AVX2
#define ULPGATE_SLEEF(name, bound) Sleef_finz_##name##d4_##bound##avx2
#elif HWY_TARGET == HWY_NEON
#define ULPGATE_SLEEF(name, bound) Sleef_finz_##name##d2_##bound##advsimd
#else
#define ULPGATE_SLEEF(name, bound) Sleef_cinz_##name##d1_##bound##purec
#endif

// sleef.h declares these only to a file that is compiled for their instructions throughout. A row that does
// not use SLEEF declares a name that is never called.
#define ROW(name, count, host, ...) \
  extern "C" Raw ULPGATE_SLEEF(name, host) ULPGATE_ARGUMENTS_##count(Raw, Raw);
#include <ulpgate/reference/formula/numbers/function_table.inc>

HWY_NOINLINE Vector each_lane(double (*function)(double, double), Vector a, Vector b) {
  double first[width];
  double second[width];
  hn::StoreU(a, Tag(), first);
  hn::StoreU(b, Tag(), second);
  for (std::size_t lane = 0; lane < width; ++lane) first[lane] = function(first[lane], second[lane]);
  return hn::LoadU(Tag(), first);
}

// What each word in the table's column for the host stands for.
// clang-format off
#define ULPGATE_FROM_SLEEF(name, count, bound) Vector{ULPGATE_SLEEF(name, bound) ULPGATE_ARGUMENTS_##count(a.raw, b.raw)}
#define ULPGATE_FROM_u10(name, count) ULPGATE_FROM_SLEEF(name, count, u10)
#define ULPGATE_FROM_u15(name, count) ULPGATE_FROM_SLEEF(name, count, u15)
#define ULPGATE_FROM_u35(name, count) ULPGATE_FROM_SLEEF(name, count, u35)
#define ULPGATE_FROM_vector(name, count) name ULPGATE_ARGUMENTS_##count(Real(a), Real(b)).all
#define ULPGATE_FROM_libm(name, count) \
  each_lane([](double x, [[maybe_unused]] double y) { return ::name ULPGATE_ARGUMENTS_##count(x, y); }, a, b)
#define ULPGATE_FROM_none(name, count) Real(NAN).all
#define ROW(name, count, host, ...) case Function::name: return ULPGATE_FROM_##host(name, count);
// clang-format on

HWY_NOINLINE Vector from_library(Function function, Vector a, Vector b) {
  switch (function) {
#include <ulpgate/reference/formula/numbers/function_table.inc>
  }
  return Real(NAN).all;
}

ULPGATE_LANES Real apply(Function function, Real a, Real b) {
  const Real value = from_library(function, a.all, b.all);
  if (function != Function::tgamma) return value;
  // SLEEF does not keep the sign of what underflows.
  constexpr double underflows_below = -180;
  const Real whole = floor(a);
  const Real zero = where(floor(whole / 2) * 2 == whole, 0.0, -0.0);
  return where(a < underflows_below, where(a == whole, NAN, zero), value);
}

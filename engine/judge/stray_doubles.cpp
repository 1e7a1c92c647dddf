// Tells inputs and plain constants from stray doubles, as each enters MPFR.
#include <ulpgate/engine/judge/stray_doubles.hpp>

#include <mpfr.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>
#include <cmath>

namespace ulpgate {
namespace {

// A number with no more digits than these is taken to be meant as it stands.
constexpr int most_meant_bits = 32;
constexpr std::ptrdiff_t most_meant_decimals = 10;

thread_local StrayDoubles* watching = nullptr;

std::uint64_t fraction_of(double value) {
  int exponent = 0;
  constexpr int sign_and_exponent = 12;
  return std::bit_cast<std::uint64_t>(std::frexp(value, &exponent)) << sign_and_exponent;
}

bool looks_meant(double value) {
  if (fraction_of(value) << (most_meant_bits - 1) == 0 ||
      (std::abs(value) < 0x1p52 && value == std::trunc(value)))
    return true;
  std::array<char, 32> text{};
  char* end =
      std::to_chars(text.data(), text.data() + text.size(), std::abs(value), std::chars_format::scientific)
          .ptr;
  return std::find(text.data(), end, 'e') - text.data() - 1 <= most_meant_decimals;
}

template <class Number>
int move_if_stray(mpfr_ptr number, Number value, int inexact) {
  StrayDoubles* const strays = watching;
  if (strays == nullptr) return inexact;
  // MPFR's own calls are not the reference's.
  watching = nullptr;
  const double shift = strays->shift_of(value, static_cast<double>(std::numeric_limits<Number>::epsilon()));
  if (shift != 0) inexact = mpfr_add_d(number, number, shift, MPFR_RNDN);
  watching = strays;
  return inexact;
}

}  // namespace

StrayDoubles::StrayDoubles(const Operation& operation, Item item, std::size_t precision, Moved moved)
    : operation_(operation), item_(item), precision_(precision), moved_(moved) {
  watching = moved == Moved::none ? nullptr : this;
}

StrayDoubles::~StrayDoubles() { watching = nullptr; }

bool StrayDoubles::is_input(double value) {
  if (fractions_.empty()) {
    for (const ArrayId array : operation_.arrays_of(Role::input)) {
      const ExactValues exact = item_.exact(array);
      for (std::size_t i = 0; i < exact.size(); ++i) {
        // The double nearest to a 64-bit input is no input.
        if (exact[i] == item_[array][i]) fractions_.push_back(fraction_of(item_[array][i]));
      }
    }
    std::ranges::sort(fractions_);
  }
  return std::ranges::binary_search(fractions_, fraction_of(value));
}

double StrayDoubles::shift_of(long double value, double type_epsilon) {
  const auto nearest = static_cast<double>(value);
  // A long double holds every 64-bit integer, so nothing has rounded this one.
  if (type_epsilon < epsilon(Format::f64) && std::abs(value) < 0x1p64L && value == std::trunc(value))
    return 0;
  if (!std::isnormal(nearest) || std::abs(nearest) == largest_finite(Format::f64)) return 0;
  if (nearest == value) {
    if (nearest == last_rounded || is_input(nearest)) return 0;
    if (moved_ != Moved::all && looks_meant(nearest)) {
      has_left_short_ones = true;
      return 0;
    }
  }
  has_moved = true;
  // From a quarter to half of the last place, so that it stays on its side of every other double. The size
  // varies with the item, or the shifts of two constants might cancel everywhere.
  const std::uint64_t lot = mix(0, fraction_of(nearest));
  constexpr std::uint64_t steps = 64;
  const auto part =
      static_cast<double>(steps + mix(lot, fractions_.empty() ? 0 : fractions_.back()) % steps) / (4 * steps);
  const double shift = std::ldexp(part * type_epsilon, std::ilogb(std::nextafter(nearest, 0)));
  return ((lot + precision_) % 2 == 0) == (nearest > 0) ? shift : -shift;
}

// NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker's names
extern "C" {
int __real_mpfr_set_d(mpfr_ptr number, double value, mpfr_rnd_t rounding);
int __real_mpfr_set_ld(mpfr_ptr number, long double value, mpfr_rnd_t rounding);
double __real_mpfr_get_d(mpfr_srcptr number, mpfr_rnd_t rounding);

int __wrap_mpfr_set_d(mpfr_ptr number, double value, mpfr_rnd_t rounding) {
  return move_if_stray(number, value, __real_mpfr_set_d(number, value, rounding));
}

int __wrap_mpfr_set_ld(mpfr_ptr number, long double value, mpfr_rnd_t rounding) {
  return move_if_stray(number, value, __real_mpfr_set_ld(number, value, rounding));
}

double __wrap_mpfr_get_d(mpfr_srcptr number, mpfr_rnd_t rounding) {
  const double value = __real_mpfr_get_d(number, rounding);
  if (watching != nullptr) watching->last_rounded = value;
  return value;
}
}
// NOLINTEND(clang-diagnostic-reserved-identifier)

}  // namespace ulpgate

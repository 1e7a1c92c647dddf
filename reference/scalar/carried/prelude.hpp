// What a user's source is compiled with, in place of the parts of C and C++ that know only built-in numbers.
#pragma once

#include <cstring>
#include <iosfwd>

#define ULPGATE_COMPILED_SOURCE
#include "real.hpp"

using ulpgate_real = ulpgate::scalar::Real;

/// So that sqrt(n) is tracked too.
template <class T>
[[gnu::always_inline]] constexpr decltype(auto) ulpgate_lifted(const T& x) {
  if constexpr (ulpgate::scalar::BuiltIn<T>) {
    return ulpgate_real(x);
  } else {
    return x;
  }
}

/// Stands for each function that prints.
template <class... Arguments>
int ulpgate_silent(const Arguments&... /*unused*/) {
  return 0;
}

inline constexpr struct {
  const auto& operator<<(const auto& /*unused*/) const { return *this; }
  const auto& operator<<(std::ostream& (* /*unused*/)(std::ostream&)) const { return *this; }
} ulpgate_silent_stream;

/// Stands for each that ends the program.
template <class... Arguments>
[[noreturn]] void ulpgate_quit(const Arguments&... /*unused*/) {
  std::abort();
}

/// For memory whose bytes the source counts by hand.
template <class T>
requires std::is_integral_v<T> T* ulpgate_reads_the_bytes_of_a_number_if_any(T* memory) { return memory; }

// The bytes of a tracked number are not those of a float.
template <class T>
requires std::is_integral_v<T>
void* memcpy(T*, const ulpgate_real*, std::size_t) = delete;
template <class T>
requires std::is_integral_v<T>
void* memcpy(ulpgate_real*, const T*, std::size_t) = delete;

namespace ulpgate::scalar {

template <class Stream>
requires std::is_class_v<Stream> &&(!std::is_const_v<Stream>)Stream& operator<<(Stream& stream,
                                                                                const Real& /*unused*/) {
  return stream;
}

}  // namespace ulpgate::scalar

// NOLINTBEGIN(cert-dcl58-cpp): a source may call each of these by its full name
namespace std {
#define ULPGATE_USE(name) using ulpgate::scalar::name;
ULPGATE_UNARY_FUNCTIONS(ULPGATE_USE)
ULPGATE_BINARY_FUNCTIONS(ULPGATE_USE)
ULPGATE_OTHER_FUNCTIONS(ULPGATE_USE)
ULPGATE_USE(abs)
#undef ULPGATE_USE
using ::memcpy;

// The library's own would make the comparison in its header, where the report could not name it.
#define ULPGATE_CHOICE(name)                                                                     \
  ULPGATE_BRANCH inline const ulpgate_real& name(const ulpgate_real& a, const ulpgate_real& b) { \
    using namespace ulpgate::scalar;                                                             \
    return machine->compare(Relation::name, a, b, ULPGATE_CALLER) ? a : b;                       \
  }
ULPGATE_CHOICE(max)
ULPGATE_CHOICE(min)
#undef ULPGATE_CHOICE
ULPGATE_BRANCH inline const ulpgate_real& clamp(const ulpgate_real& x, const ulpgate_real& low,
                                                const ulpgate_real& high) {
  using namespace ulpgate::scalar;
  if (machine->compare(Relation::less, x, low, ULPGATE_CALLER)) return low;
  return machine->compare(Relation::less, high, x, ULPGATE_CALLER) ? high : x;
}

inline ulpgate_real midpoint(const ulpgate_real& a, const ulpgate_real& b) { return (a + b) / 2; }
inline ulpgate_real lerp(const ulpgate_real& a, const ulpgate_real& b, const ulpgate_real& t) {
  return t * b + (1 - t) * a;
}
inline ulpgate_real hypot(const ulpgate_real& x, const ulpgate_real& y, const ulpgate_real& z) {
  return hypot(hypot(x, y), z);
}

// A source's own questions about a type are put to these.
template <class T>
concept ulpgate_floating_point = is_same_v<remove_cv_t<T>, ulpgate_real>;
template <class T>
inline constexpr bool ulpgate_is_floating_point_v = ulpgate_floating_point<T>;
template <class T>
inline constexpr bool ulpgate_is_arithmetic_v = ulpgate_floating_point<T> || is_arithmetic_v<T>;
template <class T>
using ulpgate_is_floating_point = bool_constant<ulpgate_floating_point<T>>;
template <class T>
using ulpgate_is_arithmetic = bool_constant<ulpgate_is_arithmetic_v<T>>;
}  // namespace std
// NOLINTEND(cert-dcl58-cpp)

#include "arguments.hpp"

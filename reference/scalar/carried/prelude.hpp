// What a user's source is compiled with, in place of the parts of C and C++ that know only built-in numbers.
#pragma once

#include <cstring>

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

/// Stands for each that ends the program.
template <class... Arguments>
[[noreturn]] void ulpgate_quit(const Arguments&... /*unused*/) {
  std::abort();
}

// The bytes of a tracked number are not those of a float.
template <class T>
requires std::is_integral_v<T>
void* memcpy(T*, const ulpgate_real*, std::size_t) = delete;
template <class T>
requires std::is_integral_v<T>
void* memcpy(ulpgate_real*, const T*, std::size_t) = delete;

namespace ulpgate::scalar {

template <class Stream>
requires std::is_class_v<Stream> Stream& operator<<(Stream& stream, const Real& /*unused*/) { return stream; }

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
#define ULPGATE_CHOICE(name)                                                                               \
  [[gnu::noinline, gnu::abi_tag("ulpgate_turn")]] inline ulpgate_real name(const ulpgate_real& a,          \
                                                                           const ulpgate_real& b) {        \
    using ulpgate::scalar::machine;                                                                        \
    const long site = static_cast<char*>(__builtin_return_address(0)) - reinterpret_cast<char*>(&machine); \
    return machine->compare(ulpgate::scalar::Relation::name, a, b, {nullptr, site}) ? a : b;               \
  }
ULPGATE_CHOICE(max)
ULPGATE_CHOICE(min)
#undef ULPGATE_CHOICE
}  // namespace std
// NOLINTEND(cert-dcl58-cpp)

#include "arguments.hpp"

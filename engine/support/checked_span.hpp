// The span that a declaration's own code is given, so that a wrong index is an error and no crash.
#pragma once

#include <cstddef>
#include <ranges>
#include <span>

namespace ulpgate {

[[noreturn]] void refuse_index(std::size_t index, std::size_t size);

template <class T>
class CheckedSpan : public std::span<T> {
 public:
  using std::span<T>::operator=;
  explicit CheckedSpan(std::span<T> values) : std::span<T>(values) {}

  T& operator[](std::size_t index) const {
    if (index >= this->size()) refuse_index(index, this->size());
    return this->data()[index];
  }
};

}  // namespace ulpgate

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<ulpgate::CheckedSpan<T>> = true;

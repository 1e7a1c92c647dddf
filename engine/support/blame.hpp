// Blames a declaration's own code for its mistakes. A wrong index in its span is an error and no crash.
#pragma once

#include <cstddef>
#include <functional>
#include <ranges>
#include <span>
#include <string>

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

/// Runs work that calls a declaration's own code, which unlike a kernel runs inside the gate. If that code
/// throws, this throws InputError naming `operation`. If it crashes, the program says so and exits 2.
void blaming_declaration(const std::string& operation, const std::function<void()>& work);

/// Once `catch_crashes` has been called, a fatal signal in a thread that has set this goes to it first.
inline thread_local void (*on_crash)(int signal) = nullptr;
void catch_crashes();

}  // namespace ulpgate

template <class T>
inline constexpr bool std::ranges::enable_borrowed_range<ulpgate::CheckedSpan<T>> = true;

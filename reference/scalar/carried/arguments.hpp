// Turns the gate's rows of numbers into the arguments that a user's function takes, whatever their types.
#pragma once

#include <utility>

#include "entry.hpp"
#include "real.hpp"

namespace ulpgate::scalar {

template <class T>
concept Numbers = std::is_object_v<T> && sizeof(T) % sizeof(Real) == 0 && std::is_trivially_destructible_v<T>;
template <class T>
concept Whole = std::is_integral_v<T> || std::is_enum_v<T>;
template <class T>
concept Container = !Numbers<T> && requires(T list) {
  list.data() + list.size();
};
template <class T>
concept HasParts = requires(T z) {
  z.imag();
};

template <class T>
constexpr Parameter element_of(bool is_array, bool is_written, bool is_container = false) {
  if constexpr (Whole<T>) {
    return {1, true, false, is_array, is_written, is_container};
  } else if constexpr (Numbers<T>) {
    return {sizeof(T) / sizeof(Real), false, HasParts<T>, is_array, is_written, is_container};
  } else {
    return {};
  }
}

/// A slot's numbers as an array of T. Integers need a copy.
template <class T>
class Elements {
 public:
  explicit Elements(const Slot& slot) : slot_(slot) {
    if constexpr (Whole<T>) {
      data = new T[slot.count];
      for (unsigned long i = 0; i < slot.count; ++i) data[i] = whole_of(slot.data[i]);
    } else {
      data = reinterpret_cast<T*>(slot.data);
    }
  }
  ~Elements() {
    if constexpr (Whole<T>) {
      for (unsigned long i = 0; i < slot_.count; ++i) {
        if (data[i] != whole_of(slot_.data[i])) slot_.data[i] = data[i];
      }
      delete[] data;
    }
  }
  Elements(const Elements&) = delete;
  Elements& operator=(const Elements&) = delete;

  unsigned long size() const { return Whole<T> ? slot_.count : slot_.count * sizeof(Real) / sizeof(T); }

  T* data;

 private:
  static T whole_of(const Real& x) {
    // A value that no function is likely to write.
    constexpr __int128 unwritten = 0x5b5b'5b5b'5b5b'5b5b;
    return static_cast<T>(x.kind == Real::Kind::unwritten
                              ? unwritten
                              : static_cast<__int128>(x.nearest) + static_cast<__int128>(x.rest));
  }

  Slot slot_;
};

inline bool has_another_length = false;

template <class List, class T>
void copy_back(const List& list, const Elements<T>& elements) {
  has_another_length |= list.size() != elements.size();
  for (unsigned long i = 0; i < list.size() && !has_another_length; ++i) elements.data[i] = list[i];
}

/// By value or by reference.
template <class P, class T = std::remove_cvref_t<P>>
struct Argument {
  static constexpr Parameter parameter = element_of<T>(false, std::is_same_v<P, T&>);
  explicit Argument(const Slot& slot) : elements(slot) {}
  T& get() { return *elements.data; }

  Elements<T> elements;
};

template <class P, class T>
struct Argument<P, T*> {
  static constexpr Parameter parameter = element_of<std::remove_cv_t<T>>(true, !std::is_const_v<T>);
  explicit Argument(const Slot& slot) : elements(slot) {}
  T* get() { return elements.data; }

  Elements<std::remove_cv_t<T>> elements;
};

/// What has become of a parameter such as `double a[n][n]`, or a pointer that is given NULL.
template <class P, class T>
requires std::is_void_v<T> || std::is_function_v<T>
struct Argument<P, T*> {
  static constexpr Parameter parameter{std::is_void_v<T> ? 1U : 0U, false, false, true, !std::is_const_v<T>};
  explicit Argument(const Slot& slot) : data(slot.data) {}
  T* get() { return reinterpret_cast<T*>(data); }

  Real* data;
};

/// A matrix as pointers to its rows.
template <class P, class Row>
requires std::is_pointer_v<Row> && Numbers<std::remove_pointer_t<Row>>
struct Argument<P, Row*> {
  using T = std::remove_pointer_t<Row>;
  static constexpr Parameter parameter = element_of<std::remove_cv_t<T>>(true, !std::is_const_v<T>);
  explicit Argument(const Slot& slot) : rows(new T*[slot.row > 0 ? slot.count / slot.row : 0]) {
    for (unsigned long i = 0; i * slot.row < slot.count; ++i)
      rows[i] = reinterpret_cast<T*>(slot.data + i * slot.row);
  }
  ~Argument() { delete[] rows; }
  Argument(const Argument&) = delete;
  Argument& operator=(const Argument&) = delete;
  T** get() { return rows; }

  T** rows;
};

/// A vector, or a span.
template <class P, Container List>
struct Argument<P, List> {
  using Held = std::remove_pointer_t<decltype(std::declval<List&>().data())>;
  static constexpr bool is_copy = !std::is_trivially_destructible_v<List>;
  static constexpr Parameter parameter = element_of<std::remove_cv_t<Held>>(
      true, is_copy ? std::is_same_v<P, List&> : !std::is_const_v<Held>, true);
  explicit Argument(const Slot& slot)
      : elements(slot), list(elements.data, elements.data + elements.size()) {}
  ~Argument() {
    if constexpr (is_copy && parameter.is_written) copy_back(list, elements);
  }
  Argument(const Argument&) = delete;
  Argument& operator=(const Argument&) = delete;
  List& get() { return list; }

  Elements<std::remove_cv_t<Held>> elements;
  List list;
};

template <class R>
constexpr Parameter result_of() {
  if constexpr (Container<R>) {
    return element_of<typename R::value_type>(true, true, true);
  } else {
    return element_of<R>(false, true);
  }
}

template <auto function, class R, class... P, unsigned long... place>
void call_with(const Slot* slots, std::index_sequence<place...> /*unused*/) {
  const auto call = [&] { return function(Argument<P>(slots[place]).get()...); };
  const Slot& result = slots[sizeof...(P)];
  if constexpr (result_of<R>().numbers == 0) {
    call();
  } else if constexpr (Container<R>) {
    copy_back(call(), Elements<typename R::value_type>(result));
  } else {
    *Elements<R>(result).data = call();
  }
}

template <auto function, class R, class... P>
void describe(R (* /*unused*/)(P...), Entry& entry) {
  static constexpr Parameter parameters[]{Argument<P>::parameter..., result_of<R>()};
  entry.machine = &machine;
  entry.parameters = parameters;
  entry.call = [](const Slot* slots) {
    has_another_length = false;
    try {
      call_with<function, R, P...>(slots, std::index_sequence_for<P...>());
    } catch (...) {
      return Returned::by_exception;
    }
    return has_another_length ? Returned::with_another_length : Returned::normally;
  };
}

}  // namespace ulpgate::scalar

// From a field's format at run time to its types at compile time.
#pragma once

#include <initializer_list>
#include <stdexcept>

#include <ulpgate/device/clover/kernels.hpp>

namespace ulpgate::clover {

template <class Stored>
inline constexpr bool is_coded = std::is_same_v<std::remove_const_t<Stored>, std::int16_t>;

/// What arithmetic on a storage type is done in.
template <class Stored>
using Working = std::conditional_t<is_coded<Stored>, float, std::remove_const_t<Stored>>;

/// A field from one site on.
template <class Stored>
struct Cursor {
  Stored* values;
  std::conditional_t<std::is_const_v<Stored>, const float, float>* norms;
  std::size_t stride;
};

template <class Stored, class Void>
ULPGATE_PORTABLE Cursor<Stored> cursor_at(const BasicField<Void>& field, Content content, std::size_t site) {
  const std::size_t groups = groups_of(content);
  return {static_cast<Stored*>(field.values) + offset_of(site, groups * group_size_of(content), field.stride),
          is_coded<Stored> ? field.norms + offset_of(site, groups, field.stride) : nullptr, field.stride};
}

/// Calls `work` with a zero of the fields' common storage type.
template <class Work>
void with_storage(std::initializer_list<ConstField> fields, const Work& work) {
  const Format format = fields.begin()->format;
  for (const ConstField& field : fields) {
    if (field.format != format)
      throw std::invalid_argument("clover: the fields differ in format; convert them first");
    if (field.stride == 0) throw std::invalid_argument("clover: a stride must be at least 1");
  }
  if (format == Format::f64) return work(double{});
  if (format == Format::f32) return work(float{});
  work(std::int16_t{});
}

template <class Work>
void with_floating_storage(std::initializer_list<ConstField> fields, const Work& work) {
  with_storage(fields, [&]<class Stored>(Stored zero) {
    if constexpr (is_coded<Stored>) {
      throw std::invalid_argument("clover: invert needs f64 or f32");
    } else {
      work(zero);
    }
  });
}

/// Copies one site between cursors, changing only the type of its numbers.
template <class From, class To>
ULPGATE_PORTABLE void copy_site(Content content, const Cursor<From>& from, const Cursor<To>& to) {
  for (std::size_t i = 0; i < groups_of(content) * group_size_of(content); ++i)
    to.values[i * to.stride] = static_cast<To>(from.values[i * from.stride]);
  if constexpr (is_coded<From>) {
    for (std::size_t i = 0; i < groups_of(content); ++i)
      to.norms[i * to.stride] = from.norms[i * from.stride];
  }
}

}  // namespace ulpgate::clover

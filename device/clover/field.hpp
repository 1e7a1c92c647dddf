// How spinors and clover terms lie in memory: in tiles of sites, as numbers or as codes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <ulpgate/core/format.hpp>
#include <ulpgate/core/multiples.hpp>
#include <ulpgate/core/portable.hpp>

namespace ulpgate::clover {

/// [4 spins][3 colours][re, im]
inline constexpr std::size_t spinor_size = 24;
/// A Hermitian 6 x 6 block: its real diagonal, then its lower triangle by column as (re, im).
inline constexpr std::size_t block_size = 36;
inline constexpr std::size_t blocks = 2;
/// In q16, a code s with its group's norm stands for norm * s / 32767.
inline constexpr float largest_code = 32767;

/// A spinor is one group of values under a norm, and a clover term two.
enum class Content { spinors, clover };
constexpr std::size_t groups_of(Content content) { return content == Content::spinors ? 1 : blocks; }
constexpr std::size_t group_size_of(Content content) {
  return content == Content::spinors ? spinor_size : block_size;
}

/// Sites lie in tiles of `stride`, and within a tile each value's sites are adjacent. So a stride of 1 is
/// the plain site-first layout, and one of the count or more is a structure of arrays.
inline constexpr std::size_t plain_stride = 1;
inline constexpr std::size_t fastest_cpu_stride = 16;
inline constexpr std::size_t fastest_gpu_stride = 32;

/// Where a site's first value is. Its next ones follow at steps of `stride`.
ULPGATE_PORTABLE std::size_t offset_of(std::size_t site, std::size_t site_size, std::size_t stride) {
  return site / stride * stride * (site_size - 1) + site;
}

/// How many sites an array must have room for. Those past the count are neither read nor written.
constexpr std::size_t padded_count(std::size_t count, std::size_t stride) { return round_up(count, stride); }

/// A view of a field in f64, f32 or q16. The norms of q16 have the same stride as the codes.
template <class Void>
struct BasicField {
  template <class T>
  using Pointer = std::conditional_t<std::is_const_v<Void>, const T*, T*>;

  BasicField() = default;
  explicit BasicField(Pointer<double> numbers, std::size_t tile = plain_stride)
      : values(numbers), stride(tile) {}
  explicit BasicField(Pointer<float> numbers, std::size_t tile = plain_stride)
      : format(Format::f32), values(numbers), stride(tile) {}
  BasicField(Pointer<std::int16_t> codes, Pointer<float> group_norms, std::size_t tile = plain_stride)
      : format(Format::q16), values(codes), norms(group_norms), stride(tile) {}
  template <class Other>
  BasicField(const BasicField<Other>& other)  // NOLINT(google-explicit-constructor): only adds const
      : format(other.format), values(other.values), norms(other.norms), stride(other.stride) {}

  Format format = Format::f64;
  Void* values = nullptr;
  Pointer<float> norms = nullptr;
  std::size_t stride = plain_stride;
};

using Field = BasicField<void>;
using ConstField = BasicField<const void>;

}  // namespace ulpgate::clover

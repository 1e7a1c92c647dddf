// The walker's Fourier transforms. A row is transformed whole when one of its values is first asked for.
#pragma once

#include <ulpgate/reference/formula/evaluate/walker.hpp>

namespace ulpgate::formula {

template <class Number>
Spectrum& Walker<Number>::spectrum_of(const Node& node) {
  constexpr std::size_t most_kept_values = 1 << 20;
  const Transform transform(program_, node);
  const Node& values = nodes_[transform.values];
  row_key_.assign(1, transform.values);
  for (const int other : values.indices.list()) {
    if (other != node.target) row_key_.push_back(indices_[other]);
  }
  if (const auto found = spectra_.find(row_key_); found != spectra_.end()) return found->second;

  std::vector<Index> key = row_key_;
  const Index length = std::max<Index>(index(node.operands[1]), 0);
  std::vector<Number> parts;
  parts.reserve(2 * length);
  Rough carried;
  for (Index position = 0; position < length; ++position) {
    for (const int part : values.operands) {
      indices_[node.target] = position;
      Bounded cell = value(part);
      // The transform's own bound has room for the rounding of an input.
      if (nodes_[part].op != Op::input) carried += cell.bound;
      parts.push_back(std::move(cell.value));
    }
  }
  if (std::exchange(in_spectra_, in_spectra_ + length) > most_kept_values) {
    spectra_.clear();
    in_spectra_ = length;
  }
  return spectra_.try_emplace(std::move(key), std::move(parts), carried).first->second;
}

template <class Number>
Cell<Number> Walker<Number>::transformed(const Node& node) {
  const Transform transform(program_, node);
  Spectrum& spectrum = spectrum_of(node);
  auto frequency = static_cast<std::size_t>(index(transform.frequency));
  if (transform.is_inverse && frequency > 0) frequency = spectrum.length() - frequency;
  Bounded cell{.either_zero = true};
  if constexpr (std::is_same_v<Number, Fast>) {
    cell.value = spectrum.fast(frequency, transform.part);
  } else {
    cell.value = spectrum.ball(frequency, transform.part, arithmetic_.bits);
  }
  if (cell.value.is_finite() && arithmetic_.derives()) cell.bound = spectrum.bound(arithmetic_.unit);
  if (observer_ != nullptr) observer_->saw(node, spectrum.total(), {});
  return cell;
}

}  // namespace ulpgate::formula

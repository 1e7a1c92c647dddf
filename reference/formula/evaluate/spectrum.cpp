// Brings a row to one exponent, transforms it, and measures it. docs/reference/complex.md has the tolerance.
#include <ulpgate/reference/formula/evaluate/spectrum.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include <ulpgate/core/lists.hpp>

namespace ulpgate::formula {
namespace {

// The input's own rounding, and a scale.
constexpr double steps_beside_the_stages = 2;
// The root mean square of what a stage of butterflies loses, in roundings of the values' own size.
constexpr double loss_of_a_stage = 0.65;
// Arb's whole transform costs as much as several hundred single values.
constexpr std::size_t most_single_values = 256;

}  // namespace

Spectrum::Spectrum(std::vector<Fast> parts, Rough carried) : length_(parts.size() / 2), carried_(carried) {
  Rough largest;
  for (const Fast& part : parts) {
    if (!part.is_finite()) special_ = part.known() ? Fast{not_a_number} : part;
    if (special_) return;
    largest = std::max(largest, Rough::of(std::abs(part.high) + part.radius, part.exponent));
  }
  exponent_ = largest.is_zero() ? 0 : largest.exponent + std::ilogb(largest.leading);
  values_.resize(length_);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const double shift = parts[i].exponent - exponent_;
    const double high = scaled(parts[i].high, shift);
    values_[i / 2][i % 2] = {high, scaled(parts[i].low, shift)};
    total_ += std::abs(high);
    norm_ += high * high;
    radius_ += scaled(parts[i].radius, shift);
  }
  norm_ = std::sqrt(norm_);
  radius_ = 2 * radius_ + fourier_error * norm_;
  // The transform needs the room.
  parts = std::vector<Fast>();
  fourier(values_);
  for (const auto& [re, im] : values_) peak_ = std::max(peak_, re.high * re.high + im.high * im.high);
  peak_ = std::sqrt(peak_);
}

Spectrum::Spectrum(std::vector<Ball> parts, Rough carried)
    : Spectrum(mapped(parts, [](const Ball& part) { return part.narrow().normalized(); }), carried) {
  inputs_ = std::move(parts);
}

Fast Spectrum::fast(std::size_t frequency, int part) const {
  if (special_ || length_ == 0) return special_.value_or(Fast());
  const DoubleDouble value = values_[frequency][part];
  // Exponents move in steps.
  const double step = std::round(exponent_ / exponent_step) * exponent_step;
  const double factor = scaled(1, exponent_ - step);
  return Fast{value.high * factor, value.low * factor, radius_ * factor, step}.normalized();
}

Ball Spectrum::ball(std::size_t frequency, int part, int bits) {
  if (special_ || length_ == 0) return fast(0, 0).known() ? Ball(fast(0, 0), bits) : Ball::unknown();
  if (balls_.empty() && ++asked_ > std::min(most_single_values, length_ / 8)) balls_ = fourier(inputs_, bits);
  return balls_.empty() ? fourier_at(inputs_, frequency, bits)[part] : balls_[2 * frequency + part];
}

// Bluestein's method takes three transforms.
double Spectrum::stages() const {
  const double halvings = std::log2(static_cast<double>(std::max<std::size_t>(padded_length(length_), 1)));
  return (std::has_single_bit(length_) ? 1 : 3) * halvings + steps_beside_the_stages;
}

// Each value of any stage is a mean of results, turned, so none is larger than the largest of those.
Rough Spectrum::bound(Rough unit) const { return unit * Rough::of(stages() * peak_, exponent_) + carried_; }

Rough Spectrum::spread(double unit) const {
  return Rough::of(gain_error(unit) * norm_ / std::numbers::sqrt2, exponent_);
}

double Spectrum::gain_error(double unit) const { return loss_of_a_stage * unit * std::sqrt(stages()); }

}  // namespace ulpgate::formula

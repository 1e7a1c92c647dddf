// One row's Fourier transform, with the errors that a plain transform in n log n makes in it. Every stage of
// such a transform mixes all values, so their errors are alike, however small some of the values are.
#pragma once

#include <optional>
#include <vector>

#include <ulpgate/reference/formula/evaluate/cell.hpp>
#include <ulpgate/reference/formula/numbers/ball.hpp>
#include <ulpgate/reference/formula/numbers/fourier.hpp>

namespace ulpgate::formula {

class Spectrum {
 public:
  /// The parts of each number lie side by side. `carried` is the sum of their bounds.
  Spectrum(std::vector<Fast> parts, Rough carried);
  Spectrum(std::vector<Ball> parts, Rough carried);

  /// The real part is part 0.
  Fast fast(std::size_t frequency, int part) const;
  Ball ball(std::size_t frequency, int part, int bits);

  std::size_t length() const { return length_; }
  /// The sum of the inputs' sizes, which no step of a transform passes.
  Rough total() const { return Rough::of(total_, exponent_); }
  Rough bound(Rough unit) const;
  /// The root mean square of one part's errors in a plain transform, and of the error in its gain.
  Rough spread(double unit) const;
  double gain_error(double unit) const;

  /// What the errors of computed inputs add to `spread`, once plain runs have found that.
  std::optional<Rough> carried_spread;

 private:
  double stages() const;

  std::size_t length_;
  Rough carried_;
  /// The value of every part, if some input is not a finite number.
  std::optional<Fast> special_;
  /// All of these are times 2 to the exponent.
  std::vector<ComplexPair> values_;
  double exponent_ = 0;
  double total_ = 0;
  double norm_ = 0;
  double peak_ = 0;
  double radius_ = 0;
  std::vector<Ball> inputs_;
  std::vector<Ball> balls_;
  std::size_t asked_ = 0;
};

}  // namespace ulpgate::formula

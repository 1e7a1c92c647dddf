// The inputs that a formula admits, and the part of them that a sweep tries.
#pragma once

#include <ulpgate/engine/declare/input_space.hpp>
#include <ulpgate/engine/declare/patterns.hpp>
#include <ulpgate/engine/formula/signature.hpp>
#include <ulpgate/engine/formula/structures.hpp>
#include <ulpgate/reference/formula/inspection.hpp>

namespace ulpgate::derived {

/// The finite values that one input may take. Every end is a value of its element.
struct Range {
  bool holds(double value) const {
    return lower <= value && value <= upper && std::abs(value) >= least_magnitude;
  }
  /// The same for all 64 bits of an integer, whose type may end past its last double.
  bool holds_exactly(long double value) const;
  bool is_empty() const { return !(lower <= upper && least_magnitude <= farthest()); }
  /// The least and the most magnitude.
  double nearest() const { return std::max({lower, -upper, least_magnitude, 0.0}); }
  double farthest() const { return std::max(-lower, upper); }
  /// -1 or 1 for a finite value whose magnitude is below or above the swept ones, and otherwise 0.
  int side_of_swept(double value) const;
  /// Whether `require` limits both sides, rather than the type.
  bool is_bounded() const { return lower > type_of(element).lowest && upper < type_of(element).largest; }
  /// The value itself if it is inside. Otherwise its opposite, or else some value that is.
  double fit(double value, Random& random) const;
  /// The value that is inside and nearest, so that the result follows its argument.
  double nearest_to(double value) const;
  /// Gaussian, as far as the range allows.
  double realistic(Random& random) const;
  bool is_realistic(double value) const;

  Element element = Element::f64;
  double lower = 0;
  double upper = 0;
  double least_magnitude = 0;
  /// The magnitudes, beside zero, that the sweep tries whatever the formula makes of them.
  Magnitudes swept;
  /// For a complex input: what its bounds may make of a part of a Gaussian value.
  double largest_forced = 0;
  /// As in formula::Array. Then `decoded` has the swept magnitudes of the values that the codes stand for.
  bool holds_bits = false;
  std::optional<formula::Code> code;
  bool is_one_code = false;
  Magnitudes decoded;
  /// Even those that are not finite.
  bool takes_every_code = false;
  /// A scale has no zero, so a block of zeros gets its least code. That is swept unless it is a divisor.
  bool takes_least_scale = false;
};

struct ComplexRange {
  std::array<Range, 2> parts;
  Range modulus;
};

class FormulaDomain;
using SharedDomain = std::shared_ptr<const FormulaDomain>;

/// What `require` and the prototype's constants leave of a formula's inputs.
class FormulaDomain {
 public:
  /// With `sides`, which are places in Formula::conditions(), the part of it in which their bounds hold too.
  FormulaDomain(const Specification& specification, Signature formula_signature,
                std::vector<std::size_t> sides = {});

  const std::vector<std::size_t>& sides() const { return sides_; }
  /// Where requirements have an `or`: parts that take one side of each, with every side in some part. Those
  /// that fix the fewest inputs to one value come first.
  const std::vector<SharedDomain>& parts() const { return parts_; }

  /// For each input. Where the domain has parts, they span those of all.
  std::vector<Range> ranges(const Call& call) const;
  /// Calls `visitor` with them, and copies none where they are the same for all calls.
  template <class Visitor>
  auto with_ranges(const Call& call, Visitor visitor) const {
    return fixed_ranges_.empty() ? visitor(ranges(call)) : visitor(fixed_ranges_);
  }

  /// For each of Formula::components().
  std::vector<Range> component_ranges(const Call& call) const;
  bool contains(Item item) const;
  /// Whether the values are of the swept magnitudes, or else leave a kernel room for any order of its steps.
  bool may_be_tried(Item item) const;
  /// Whether its matrices are far enough from losing their structure.
  bool leaves_margins(Item item) const;
  /// At most this many different cases lie in it, at sizes up to a moderate one.
  double size(const Operation& operation) const;
  /// Sorts, makes distinct, mirrors, pins, and brings integers within their bounds.
  void repair(Draft item, Scope scope) const;
  /// The infinities, NaN and -0 that `also` names and the input's element holds.
  std::vector<double> special_values(std::size_t input) const;
  /// Whether each input that must be distinct has values enough for that.
  bool has_enough_values(const Sizes& sizes) const;
  const formula::Room& room() const { return room_; }
  /// The extent of an input's last axis.
  std::size_t row_length(std::size_t input, const Call& call) const;
  /// For an input that `is_structured`.
  Matrices matrices(std::size_t input, const Call& call) const;

  const Signature signature;

 private:
  Range range_of(std::size_t input, const std::vector<std::size_t>& sizes,
                 formula::Aspect aspect = formula::Aspect::whole) const;
  ComplexRange complex_range_of(std::size_t input) const;
  Range span_of_parts(std::size_t input, const std::vector<std::size_t>& sizes) const;
  bool is_swept(Item item) const;
  bool leaves_room_for_unknowns(Item item) const;
  bool leaves_room_for_code(Item item) const;

  std::vector<std::size_t> sides_;
  std::vector<SharedDomain> parts_;
  formula::Room room_;
  /// Half the epsilon of the narrowest format that a kernel may compute in.
  double coarsest_unit_;
  std::vector<std::optional<double>> constants_;
  std::vector<bool> is_pinned_;
  std::vector<std::optional<ComplexRange>> complex_ranges_;
  std::vector<Range> fixed_ranges_;
};

/// The inputs of a pointwise formula, and its screen. The operation has its tolerance already.
InputSpace input_space_of(const FormulaDomain& domain, const Specification& specification,
                          const std::vector<screen::Limit>& limits, const Operation& operation);

/// Writes the program's steps. Returns why it cannot, or nothing.
std::string compile_screen(const Signature& signature, Element stored, screen::Program& program);

}  // namespace ulpgate::derived

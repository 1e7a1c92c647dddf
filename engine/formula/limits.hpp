// What no value of an elementwise formula may lose, however the formula as written cancels.
#pragma once

#include <map>

#include <ulpgate/engine/declare/screen_program.hpp>
#include <ulpgate/engine/formula/call_values.hpp>
#include <ulpgate/engine/formula/domain.hpp>

namespace ulpgate::derived {

/// For each output. One that has no limit has a `share` of 0.
std::vector<screen::Limit> limits_of(const Specification& specification, const FormulaDomain& domain,
                                     const Operation& operation);

/// Holds the bounds of one call's values to their limits. Refers to its arguments.
class Limiter {
 public:
  Limiter(const Signature& signature, const std::vector<screen::Limit>& limits, const Call& call,
          const formula::Rounding& rounding)
      : signature_(signature), limits_(limits), call_(call), rounding_(rounding) {}

  double bound_of(CallValues::Place place, const formula::Value& value);

 private:
  bool moves_as_far(CallValues::Place place, double distance);
  double lost_in_stores(CallValues::Place place);

  const Signature& signature_;
  const std::vector<screen::Limit>& limits_;
  const Call& call_;
  const formula::Rounding& rounding_;
  /// With bounds that come of the inputs alone.
  std::optional<CallValues> of_inputs_;
  /// And of the underflow of `stored` values alone.
  std::optional<CallValues> of_stores_;
  std::map<std::pair<std::size_t, double>, CallValues> moved_;
};

/// The value of each input that a pointwise formula's output has at this place. Of a complex one, its larger
/// part's size.
std::array<double, formula::limits::arrays> point_at(const Signature& signature, const Call& call,
                                                     CallValues::Place place);

}  // namespace ulpgate::derived

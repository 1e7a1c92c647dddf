// Climbs to the nearest maximum of lnL, and never accepts a lower point. Parabolic steps in each parameter's
// logarithm, and after each round one along the round's whole move, which follows the ridge between the Gamma
// shape and the invariant sites.
#include <ulpgate/properties/phylo/allowance.hpp>

#include <algorithm>
#include <cmath>

namespace ulpgate::phylo {
namespace {

constexpr int most_rounds = 40;
constexpr double least_gain = 1e-4;
constexpr double probe = 0.05;
constexpr double most_probes_a_step = 20;

/// For each parameter, the logarithm of its factor.
using Point = std::vector<double>;

class Climb {
 public:
  Climb(const StatedModel& stated, const ModelLikelihood& lnl_of)
      : stated_(stated), lnl_of_(lnl_of), best_(stated.parameters.size()), best_lnl_(lnl_of(stated.model)) {}

  Model to_the_top() {
    for (int round = 0; round < most_rounds; ++round) {
      Point move = best_;
      const double lnl_before = best_lnl_;
      for (std::size_t i = 0; i < best_.size(); ++i) {
        Point axis(best_.size());
        axis[i] = probe;
        if (stated_.parameters[i].estimated) step_along(axis);
      }
      std::ranges::transform(best_, move, move.begin(), std::minus());
      step_along(move);
      if (!(best_lnl_ - lnl_before > least_gain)) break;
    }
    return model_at(best_);
  }

 private:
  Model model_at(const Point& point) const {
    Model model = stated_.model;
    for (std::size_t i = 0; i < point.size(); ++i) {
      const Parameter& parameter = stated_.parameters[i];
      parameter.set(model, parameter.printed.value * std::exp(point[i]));
    }
    return model;
  }

  void step_along(const Point& direction) {
    const Point start = best_;
    const double here = best_lnl_;
    const auto visit = [&](double steps) {
      Point point = start;
      for (std::size_t i = 0; i < point.size(); ++i) point[i] += steps * direction[i];
      const double lnl = lnl_of_(model_at(point));
      if (lnl > best_lnl_) {
        best_ = point;
        best_lnl_ = lnl;
      }
      return lnl;
    };
    const double behind = visit(-1);
    const double ahead = visit(1);
    const double slope = (ahead - behind) / 2;
    const double curvature = ahead + behind - 2 * here;
    const double top = curvature < 0 ? -slope / curvature : std::copysign(most_probes_a_step, slope);
    if (std::isfinite(top)) visit(std::clamp(top, -most_probes_a_step, most_probes_a_step));
  }

  const StatedModel& stated_;
  const ModelLikelihood& lnl_of_;
  Point best_;
  double best_lnl_;
};

}  // namespace

Model refit(const StatedModel& stated, const ModelLikelihood& lnl_of) {
  return Climb(stated, lnl_of).to_the_top();
}

}  // namespace ulpgate::phylo

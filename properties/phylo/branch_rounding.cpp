// The effect on lnL of rounding in the branch lengths. A site's likelihood at one rate is outside . P .
// inside on any branch. So one pass up the tree and one down give the effect of every branch, where a tree
// for each would take time in the square of the taxa.
#include <ulpgate/properties/phylo/allowance.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>

#include <ulpgate/device/phylo/site.hpp>
#include <ulpgate/properties/phylo/rate_mixture.hpp>
#include <ulpgate/readers/models/rate_categories.hpp>

namespace ulpgate::phylo {
namespace {

/// A change for the shorter end of a branch's range, and one for the longer.
using Ends = std::array<double, 2>;

struct Branch {
  Matrix4 p{};
  /// P at each end of the range, less `p`.
  std::array<Matrix4, 2> changes{};
};

double dot(const Vector4& a, const Vector4& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

Vector4 times(const Matrix4& m, const Vector4& x) {
  Vector4 y{};
  for (std::size_t at = 0; at < m.size(); ++at) y[at / states] += m[at] * x[at % states];
  return y;
}

// Returns how often it rescaled the product.
std::int32_t multiply(Vector4& x, const Vector4& factors) {
  for (std::size_t i = 0; i < states; ++i) x[i] *= factors[i];
  std::int32_t count = 0;
  for (double most = std::ranges::max(x); most > 0 && most < scaling_threshold;
       most *= scaling_factor, ++count) {
    for (double& value : x) value *= scaling_factor;
  }
  return count;
}

class OneRate {
 public:
  OneRate(const Problem& problem, const Eigensystem& system, double rate, double shortest)
      : problem_(problem), frequencies_(system.frequencies) {
    const auto transition = [&](double distance) {
      constexpr double unit_rate = 1;
      Matrix4 p{};
      transition_matrix({system.u.data(), system.u_inverse.data(), system.lambda.data(), &unit_rate}, 0,
                        distance, p.data());
      return p;
    };
    for (const Node& node : problem.tree.nodes) {
      Branch& branch = branches_.emplace_back(Branch{transition(rate * node.length)});
      branch.changes = {transition(rate * std::max(node.length - node.rounding, 0.0)),
                        transition(std::max(rate * (node.length + node.rounding), shortest))};
      for (Matrix4& change : branch.changes)
        std::ranges::transform(change, branch.p, change.begin(), std::minus());
    }
    for (auto* vectors : {&inside_, &message_, &outside_}) vectors->resize(branches_.size());
  }

  /// The pattern's likelihood at this rate.
  Scaled go_up(std::size_t pattern) {
    const std::vector<Node>& nodes = problem_.tree.nodes;
    std::int32_t count = 0;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
      const bool is_tip = nodes[node].children.empty();
      for (std::size_t state = 0; state < states; ++state)
        inside_[node][state] = is_tip ? problem_.patterns[node][pattern] >> state & 1 : 1;
      for (const std::size_t child : nodes[node].children) count += multiply(inside_[node], message_[child]);
      message_[node] = times(branches_[node].p, inside_[node]);
    }
    return {dot(frequencies_, inside_.back()), count};
  }

  /// Adds, for each branch, `weight` times the relative changes of the likelihood that `go_up` gave.
  void go_down(double weight, std::vector<Ends>& changes) {
    const std::vector<Node>& nodes = problem_.tree.nodes;
    for (std::size_t node = nodes.size(); node-- > 0;) {
      const std::vector<std::size_t>& children = nodes[node].children;
      // The model is reversible, so what lies outside comes down a branch as a message goes up it.
      Vector4 before =
          node + 1 == nodes.size() ? Vector4{1, 1, 1, 1} : times(branches_[node].p, outside_[node]);
      for (const std::size_t child : children) {
        outside_[child] = before;
        multiply(before, message_[child]);
      }
      Vector4 after{1, 1, 1, 1};
      for (auto child = children.rbegin(); child != children.rend(); ++child) {
        multiply(outside_[*child], after);
        multiply(after, message_[*child]);
        Vector4 above = outside_[*child];
        multiply(above, frequencies_);
        const double factor = weight / dot(above, message_[*child]);
        for (std::size_t end = 0; end < 2; ++end)
          changes[*child][end] += factor * dot(above, times(branches_[*child].changes[end], inside_[*child]));
      }
    }
  }

 private:
  const Problem& problem_;
  Vector4 frequencies_;
  std::vector<Branch> branches_;
  /// By node: the data below it, that seen from its parent, and all other data as seen from its parent.
  std::vector<Vector4> inside_, message_, outside_;
};

}  // namespace

double branch_rounding_effect(const Problem& problem, double shortest) {
  const Eigensystem system(problem.model);
  const RateCategories categories(problem.model);
  const std::vector<double> as_invariant = invariant_likelihoods(problem, system.frequencies);
  std::vector<OneRate> by_rate;
  by_rate.reserve(categories.values.size());
  for (const double rate : categories.values) by_rate.emplace_back(problem, system, rate, shortest);

  std::vector<Ends> lnl_changes(problem.tree.nodes.size());
  std::vector<Ends> site_changes;
  std::vector<Scaled> terms(by_rate.size());
  for (std::size_t pattern = 0; pattern < problem.weights.size(); ++pattern) {
    Scaled total{as_invariant[pattern]};
    for (std::size_t c = 0; c < by_rate.size(); ++c) {
      terms[c] = by_rate[c].go_up(pattern);
      terms[c].value *= categories.shares[c];
      total.add(terms[c]);
    }
    if (!(total.value > 0)) return HUGE_VAL;
    site_changes.assign(lnl_changes.size(), {});
    for (std::size_t c = 0; c < by_rate.size(); ++c) {
      if (terms[c].value <= 0) continue;
      const double posterior =
          terms[c].value / total.value * std::pow(scaling_threshold, terms[c].count - total.count);
      if (posterior > 0) by_rate[c].go_down(posterior, site_changes);
    }
    for (std::size_t node = 0; node < lnl_changes.size(); ++node) {
      for (std::size_t end = 0; end < 2; ++end)
        lnl_changes[node][end] += problem.weights[pattern] * std::log1p(site_changes[node][end]);
    }
  }
  double effect = 0;
  for (const auto& [shorter, longer] : lnl_changes) effect += std::max(std::abs(shorter), std::abs(longer));
  return effect;
}

}  // namespace ulpgate::phylo

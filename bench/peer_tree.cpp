// Lays a problem out as peers/whole_tree.h asks, and calls the peer's three functions.
#include <ulpgate/bench/peer_tree.hpp>

#include <dlfcn.h>

#include <cmath>
#include <filesystem>
#include <memory>

#include <ulpgate/bench/peers/whole_tree.h>
#include <ulpgate/fixtures/common/eigensystem.hpp>
#include <ulpgate/properties/phylo/schedule.hpp>
#include <ulpgate/readers/models/rate_categories.hpp>
#include <ulpgate/readers/phylo/sequences.hpp>

namespace ulpgate {
namespace {

// Our own order of steps, with a node's number in place of each reused slot.
class NumberedTree {
 public:
  explicit NumberedTree(const phylo::Problem& problem)
      : schedule_(problem.tree),
        system_(problem.model),
        categories_(problem.model),
        gaps_(problem.weights.size(), phylo::any_state) {
    if (categories_.invariant > 0) {
      categories_.values.push_back(0);
      categories_.shares.push_back(categories_.invariant);
    }
    schedule_.steps.push_back(schedule_.root);
    const int tips = static_cast<int>(schedule_.steps.size()) + 1;
    std::vector<int> node_in(schedule_.slots);
    for (int next = tips; const phylo::Step& step : schedule_.steps) {
      for (const phylo::Operand& child : {step.left, step.right}) {
        children_.push_back(child.is_tip ? static_cast<int>(codes_.size()) : node_in[child.index]);
        if (!child.is_tip) continue;
        codes_.push_back(
            (child.index < problem.patterns.size() ? problem.patterns[child.index] : gaps_).data());
      }
      node_in[step.slot] = next++;
    }
    view_ = {.tips = tips,
             .patterns = static_cast<int>(problem.weights.size()),
             .codes = codes_.data(),
             .weights = problem.weights.data(),
             .children = children_.data(),
             .lengths = schedule_.branch_lengths.data(),
             .exchangeabilities = problem.model.exchangeabilities.data(),
             .frequencies = system_.frequencies.data(),
             .categories = static_cast<int>(categories_.values.size()),
             .rates = categories_.values.data(),
             .shares = categories_.shares.data(),
             .u = system_.u.data(),
             .u_inverse = system_.u_inverse.data(),
             .lambda = system_.lambda.data()};
  }

  const WholeTree* view() const { return &view_; }

 private:
  phylo::Schedule schedule_;
  phylo::Eigensystem system_;
  phylo::RateCategories categories_;
  phylo::Codes gaps_;
  std::vector<const char*> codes_;
  std::vector<int> children_;
  WholeTree view_{};
};

}  // namespace

std::function<double()> peer_log_likelihood(const std::string& library, const phylo::Problem& problem) {
  void* handle = library.empty() ? nullptr : dlopen(std::filesystem::absolute(library).c_str(), RTLD_NOW);
  if (handle == nullptr) return {};
  const auto prepare = reinterpret_cast<decltype(&whole_tree_prepare)>(dlsym(handle, "whole_tree_prepare"));
  const auto run =
      reinterpret_cast<decltype(&whole_tree_log_likelihood)>(dlsym(handle, "whole_tree_log_likelihood"));
  const auto release = reinterpret_cast<decltype(&whole_tree_release)>(dlsym(handle, "whole_tree_release"));
  if (prepare == nullptr || run == nullptr || release == nullptr) return {};
  const auto tree = std::make_shared<NumberedTree>(problem);
  void* state = prepare(tree->view());
  if (state == nullptr) return [] { return NAN; };
  return [tree, run, owned = std::shared_ptr<void>(state, release)] { return run(owned.get()); };
}

}  // namespace ulpgate

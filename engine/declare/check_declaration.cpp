// Refuses a declaration that is incomplete or contradicts itself, before it can give a wrong verdict.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/declare/operation.hpp>

namespace ulpgate {
namespace {

// No extent should be the same at two counts this far apart, unless it is the same at all.
constexpr std::size_t far_count = 1000;

class DeclarationCheck {
 public:
  explicit DeclarationCheck(const Operation& operation) : operation_(operation) {}

  void check_sizes() {
    for (const SizeSpec& size : operation_.sizes) {
      require(size.least <= size.most, "the size " + size.name + " has no value between its bounds");
      require(names_.insert(size.name).second, "two sizes are named " + size.name);
    }
    // An array may be named as the default count is.
    if (!operation_.has_sized_shapes()) names_.clear();
  }

  void check_arrays() {
    const std::vector<ArraySpec>& arrays = operation_.arrays;
    require(!operation_.measured_outputs().empty(), "it has no output");
    require(arrays.size() <= most_arrays, fmt::format("it has more than {} arrays", most_arrays));
    require(std::ranges::is_sorted(arrays, {}, &ArraySpec::role), "declare inputs before outputs");
    require(
        std::ranges::is_sorted(arrays, {}, [](const ArraySpec& array) { return array.updates.has_value(); }),
        "declare updates after the other outputs");
    for (const ArraySpec& array : arrays) check_array(array);
  }

  void check_regions() const {
    require(operation_.first_region(Scope::item) != nullptr, "it has no region that makes items");
    std::set<std::string> names;
    for (const Region& region : operation_.regions) {
      require(region.generate && region.contains,
              "region '" + region.name + "' lacks a generator or predicate");
      require(names.insert(region.name).second, "two regions are named '" + region.name + "'");
    }
    for (const Cutoff& cutoff : operation_.cutoffs) {
      require(operation_.find_quantity(cutoff.quantity) != nullptr,
              "no quantity is named " + cutoff.quantity);
      require(cutoff.path != nullptr, "the cut-off on " + cutoff.quantity + " has no path");
    }
    for (const Pool& pool : operation_.pools)
      require(names.contains(pool.region), "no region is named '" + pool.region + "'");
  }

  void check_judging() const {
    require(operation_.references.size() >= 2 || operation_.bounded_reference,
            "it has no reference; call set_reference");
    require(operation_.budget.of && operation_.measure.set_scales, "it has no budget or no measure");
    require(operation_.budget.per_item >= 0 && std::isfinite(operation_.budget.per_item),
            "budget.per_item must be a finite number of 0 or more");
  }

 private:
  void require(bool holds, const std::string& cause) const {
    if (!holds) throw InputError("operation " + operation_.key(), cause);
  }

  void check_array(const ArraySpec& array) {
    // Case files and folders of .npy files find arrays by name.
    require(names_.insert(array.name).second, "two arrays or sizes are named " + array.name);
    require(array.role == Role::output || operation_.first_region(array.scope) != nullptr,
            "no region sets the shared " + array.name);
    Sizes sizes(operation_.sizes.size(), far_count);
    const std::size_t at_far_count = array.size(sizes);
    require(at_far_count > 0 || array.is_sized(), array.name + " has no values");
    sizes[0] = 1;
    require(!operation_.splits_items() || array.size(sizes) == at_far_count,
            "the shape of " + array.name + " depends on the count of items, which needs Kind::whole_array");
    require(!array.stride_type || !array.axes.empty(), array.name + " is one number, and has no stride");
    if (array.updates) {
      require(operation_[*array.updates].role == Role::input, "only an input can be updated");
      require(!operation_.splits_items() || (operation_.has_item_results() && array.has_items),
              "an update of " + operation_[*array.updates].name + " needs Kind::whole_array");
    }
    for (const double value : array.admitted) {
      require(
          std::isnan(value) ? is_floating(array.element) : type_of(array.element).has_infinity,
          fmt::format("{} has the type {}, which cannot hold {}", array.name, name_of(array.element), value));
    }
  }

  const Operation& operation_;
  std::set<std::string> names_;
};

}  // namespace

void check_declaration(const Operation& operation) {
  DeclarationCheck checker(operation);
  checker.check_sizes();
  checker.check_arrays();
  checker.check_judging();
  checker.check_regions();
}

}  // namespace ulpgate

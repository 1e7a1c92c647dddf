// Leaves out the items on which a sound kernel would need more rescales than a contract has.
#include <ulpgate/properties/phylo/rescale_limits.hpp>

#include <cmath>

namespace ulpgate::phylo {
namespace {

constexpr const char* contract_name = "most_rescales";

// PLL and libpll, whose contract this is, do not look at the product of two tips.
constexpr RescaleLimit once{1,
                            "rescales at most once a node and never for two tips",
                            {Flaw::rescales_once, Flaw::tip_tip_never_rescales}};
constexpr RescaleLimit never{0, "never rescales", {Flaw::never_rescales, Flaw::counts_ignored}};

// A library that never rescales never meets a count, so it need not read one.
bool has_no_counts(const Children& children, Item item) {
  for (std::size_t group = 0; group < children.form.groups(); ++group) {
    if (children.count(item, group) != 0) return false;
  }
  return true;
}

// Whether so many rescales meet the threshold, wherever within its budget a kernel's product falls.
bool suffices(int rescales, const CombineArrays& a, double budget, Item item) {
  const auto values = a.product<long double>(item, Signs::kept);
  const auto sizes = a.product<long double>(item, Signs::dropped);
  const long double rounding = budget * epsilon(Format::f64);
  const double least = scaling_threshold / std::pow(scaling_factor, rescales);
  const std::size_t group = a.children.form.group_size();
  for (std::size_t first = 0; first < site_size; first += group) {
    bool is_zero = true;
    bool is_large = false;
    for (std::size_t at = first; at < first + group; ++at) {
      is_zero = is_zero && sizes[at] == 0;
      is_large = is_large || std::abs(values[at]) - rounding * sizes[at] >= least;
    }
    if (!is_zero && !is_large) return false;
  }
  return true;
}

void add(Operation& operation, const RescaleLimit& limit, Predicate covers) {
  operation.weaker_contracts.push_back({contract_name, limit.most, limit.meaning, std::move(covers)});
}

}  // namespace

Backend plain_backend(Flaws flaws) {
  Backend backend;
  const std::shared_ptr<const Kernels> kernels = plain_kernels(flaws);
  for (const Basis basis : {Basis::state, Basis::eigen}) {
    for (const auto& declared : declare_basis(basis))
      backend.kernels[declared.operation.key()] = bind_kernel(declared, kernels);
  }
  return backend;
}

const RescaleLimit* rescale_limit_of(const Contract& contract) {
  for (const RescaleLimit* limit : {&once, &never}) {
    if (chooses(contract, contract_name, limit->most)) return limit;
  }
  return nullptr;
}

void add_rescale_limits(Operation& operation, const CombineArrays& a, double budget) {
  add(operation, once,
      [=](Item item) { return suffices(a.children.form.tips == 2 ? 0 : 1, a, budget, item); });
  add(operation, never,
      [=](Item item) { return has_no_counts(a.children, item) && suffices(0, a, budget, item); });
}

void add_rescale_limits(Operation& operation, const LogLikelihoodArrays& a) {
  if (a.children.form.counting == Counting::total) return;
  add(operation, never, [a](Item item) { return has_no_counts(a.children, item); });
}

}  // namespace ulpgate::phylo

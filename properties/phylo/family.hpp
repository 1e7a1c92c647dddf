// The phylo family: the steps of a tree's likelihood, in the state basis and the eigen basis.
#pragma once

#include <ulpgate/device/phylo/repeats.hpp>
#include <ulpgate/properties/common/backends.hpp>

namespace ulpgate::phylo {

enum class Basis { state, eigen };

/// What tells the variants of an operation apart.
struct Form {
  Basis basis = Basis::state;
  Counting counting = Counting::per_site;
  /// How many children are tips, from the left.
  int tips = 0;

  /// Such as "phylo.partials_per_rate_tip_inner".
  std::string name(const std::string& stem) const;
  /// How many counts a site has.
  std::size_t groups() const { return counting == Counting::per_rate ? rates : 1; }
  /// How many values lie under one count.
  std::size_t group_size() const { return site_size / groups(); }
};

Declared<Kernels> declare_pmatrix();
/// partials or newview.
Declared<Kernels> declare_combine(Form form);
/// edge_likelihood or evaluate.
Declared<Kernels> declare_log_likelihood(Form form);
Declared<Kernels> declare_sum(Form form);
Declared<Kernels> declare_derivatives();
Declared<RepeatKernels> declare_repeats();
inline constexpr const char* repeats_name = "phylo.partials_repeats";

std::vector<Declared<Kernels>> declare_basis(Basis basis);

void add_family(Catalog& catalog);

}  // namespace ulpgate::phylo

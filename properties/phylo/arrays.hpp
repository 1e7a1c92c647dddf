// Each operation's arrays, with its formula in any number type.
#pragma once

#include <algorithm>

#include <ulpgate/properties/phylo/children.hpp>
#include <ulpgate/reference/phylo.hpp>

namespace ulpgate::phylo {

template <class Real>
using Formulas = reference::Phylo<Real, states, rates>;

/// Whether a formula is taken as it stands, or on the absolute values of its inputs.
enum class Signs { kept, dropped };

/// An input as a formula takes it.
template <std::size_t Size>
std::array<double, Size> taken(Values values, Signs signs) {
  if (signs == Signs::dropped) return magnitudes<Size>(values);
  std::array<double, Size> copy;
  std::copy_n(values.begin(), Size, copy.begin());
  return copy;
}

template <class Real>
typename Formulas<Real>::Site site_of(const ChildArrays& child, Item item, Signs signs) {
  return Formulas<Real>::widen(taken<site_size>(child.values(item), signs));
}

struct PmatrixArrays {
  ArrayId u, u_inverse, lambda, category_rates, t, p;
};

struct CombineArrays {
  std::optional<ArrayId> ev;
  ArrayId left_matrices, right_matrices;
  Children children;
  std::optional<ArrayId> weights;
  ArrayId parent;
  /// The parent's counts, or the total.
  ArrayId scale;

  template <class Real>
  typename Formulas<Real>::Site product(Item item, Signs signs) const {
    const auto x = Formulas<Real>::partials(
        taken<64>(item[left_matrices], signs), taken<64>(item[right_matrices], signs),
        site_of<Real>(children.left, item, signs), site_of<Real>(children.right, item, signs));
    return ev ? Formulas<Real>::to_eigen_basis(taken<16>(item[*ev], signs), x) : x;
  }
};

struct RepeatArrays {
  struct Child {
    ArrayId vector, scale, entry_of;

    std::size_t entries(Item item) const { return item[scale].size() / rates; }
    std::size_t entry(Item item) const { return static_cast<std::size_t>(item[entry_of][0]); }
    double count(Item item, std::size_t rate) const { return item[scale][entry(item) * rates + rate]; }
  };

  ArrayId p;
  Child left, right;
  ArrayId parent, scale;

  template <class Real>
  typename Formulas<Real>::Site product(Item item) const {
    const auto site = [&](const Child& child) {
      return Formulas<Real>::widen(item[child.vector].subspan(child.entry(item) * site_size, site_size));
    };
    return Formulas<Real>::propagate(item[p], Formulas<Real>::product(site(left), site(right)));
  }
};

struct LogLikelihoodArrays {
  /// The frequencies if there is a P, and else d.
  ArrayId factors;
  std::optional<ArrayId> p;
  Children children;
  ArrayId weights, lnl;

  template <class Real>
  typename Formulas<Real>::Site terms(Item item, Signs signs) const {
    using F = Formulas<Real>;
    const auto x1 = site_of<Real>(children.left, item, signs);
    const auto x2 = site_of<Real>(children.right, item, signs);
    return p ? F::edge_terms(item[factors], item[*p], x1, x2)
             : F::product(F::product(x1, x2), F::widen(item[factors]));
  }
};

struct SumArrays {
  Children children;
  ArrayId table;
};

struct DerivativeArrays {
  ArrayId lambda, category_rates, lz, table, weights, derivatives;

  double mu(Item item, std::size_t at) const {
    return item[lambda][at % states] * item[category_rates][at / states];
  }

  /// S0, S1 and S2: the moments on absolute values, with the error that rounding mu lz brings.
  std::array<long double, 3> sizes(Item item) const {
    SiteValues padded = magnitudes<site_size>(item[table]);
    for (std::size_t at = 0; at < site_size; ++at) padded[at] *= 1 + std::abs(mu(item, at) * item[lz][0]);
    return moments<long double>(item, padded);
  }

  template <class Real>
  std::array<Real, 3> moments(Item item, Values terms) const {
    return Formulas<Real>::moments(item[lambda], item[category_rates], item[lz][0], terms);
  }
};

void add_reference(Operation& operation, const PmatrixArrays& arrays);
void add_reference(Operation& operation, const CombineArrays& arrays);
void add_reference(Operation& operation, const RepeatArrays& arrays);
void add_reference(Operation& operation, const LogLikelihoodArrays& arrays);
void add_reference(Operation& operation, const SumArrays& arrays);
void add_reference(Operation& operation, const DerivativeArrays& arrays);

/// Whether a site's likelihood keeps a few bits after cancellation, and all of them from underflow.
inline bool is_resolved(long double likelihood, long double size) {
  return std::abs(likelihood) >= 64 * epsilon(Format::f64) * size && std::abs(likelihood) > smallest_product;
}

/// Whether the largest of each `group` of a site's products is 0 or keeps all of its bits.
inline bool escapes_underflow(const Formulas<long double>::Site& sizes, std::size_t group) {
  for (std::size_t first = 0; first < site_size; first += group) {
    const long double largest = std::ranges::max(std::span(sizes).subspan(first, group));
    if (largest > 0 && largest <= smallest_product) return false;
  }
  return true;
}

}  // namespace ulpgate::phylo

// Each likelihood operation's exact values, with the scale of each.
#include <algorithm>
#include <cmath>

#include <ulpgate/engine/declare/reference.hpp>
#include <ulpgate/properties/phylo/arrays.hpp>

namespace ulpgate::phylo {

void add_reference(Operation& operation, const PmatrixArrays& a) {
  set_reference<Cancellation::harmless>(operation, [a]<class Real>(Item in, Answer<Real> out) {
    const auto change = Formulas<Real>::changes(in[a.lambda], in[a.category_rates], in[a.t][0]);
    std::ranges::copy(Formulas<Real>::transition(in[a.u], in[a.u_inverse], change), out[a.p].begin());
    SiteValues sizes{};
    std::ranges::transform(change, sizes.begin(),
                           [](const Real& x) { return std::abs(static_cast<double>(x)); });
    const auto scales =
        Formulas<double>::transition(magnitudes<16>(in[a.u]), magnitudes<16>(in[a.u_inverse]), sizes);
    for (std::size_t i = 0; i < scales.size(); ++i) out.tolerance(a.p)[i].scale = scales[i];
  });
}

void add_reference(Operation& operation, const CombineArrays& a) {
  set_screened_reference<Cancellation::harmless>(operation, [a]<class Real>(Item in, Answer<Real> out) {
    std::ranges::copy(a.product<Real>(in, Signs::kept), out[a.parent].begin());
    const auto scales = a.product<long double>(in, Signs::dropped);
    for (std::size_t i = 0; i < site_size; ++i)
      out.tolerance(a.parent)[i].scale = static_cast<double>(scales[i]);
    if (!a.weights) out.set_scale(a.scale, unjudged);
  });
}

void add_reference(Operation& operation, const RepeatArrays& a) {
  set_screened_reference<Cancellation::harmless>(operation, [a]<class Real>(Item in, Answer<Real> out) {
    std::ranges::copy(a.product<Real>(in), out[a.parent].begin());
    for (std::size_t i = 0; i < site_size; ++i)
      out.tolerance(a.parent)[i].scale = static_cast<double>(out[a.parent][i]);
    out.set_scale(a.scale, unjudged);
  });
}

void add_reference(Operation& operation, const LogLikelihoodArrays& a) {
  set_reference<Cancellation::harmless>(operation, [a]<class Real>(Item in, Answer<Real> out) {
    auto terms = a.terms<Real>(in, Signs::kept);
    double least = HUGE_VAL;
    for (std::size_t at = 0; at < site_size; ++at) {
      if (terms[at] != 0) least = std::min(least, a.children.count(in, at / states));
    }
    if (std::isinf(least)) {
      out[a.lnl][0] = -HUGE_VAL;
      return;
    }
    Real size = 0;
    for (std::size_t at = 0; at < site_size; ++at) {
      terms[at] = ldexp(terms[at], static_cast<int>(-256 * (a.children.count(in, at / states) - least)));
      size += abs(terms[at]);
    }
    static const Real log_of_factor = 256 * log(Real(2));
    const Real likelihood = Formulas<Real>::total(terms);
    const Real lnl = Formulas<Real>::log_likelihood(likelihood);
    const double weight = in[a.weights][0];
    out[a.lnl][0] = weight * (lnl - least * log_of_factor);
    out.set_scale(a.lnl,
                  weight * static_cast<double>(size / abs(likelihood) + abs(lnl) + least * log_of_factor));
  });
}

void add_reference(Operation& operation, const SumArrays& a) {
  set_screened_reference<Cancellation::harmless>(operation, [a]<class Real>(Item in, Answer<Real> out) {
    std::ranges::copy(Formulas<Real>::product(site_of<Real>(a.children.left, in, Signs::kept),
                                              site_of<Real>(a.children.right, in, Signs::kept)),
                      out[a.table].begin());
  });
}

void add_reference(Operation& operation, const DerivativeArrays& a) {
  set_reference<Cancellation::harmless>(operation, [a]<class Real>(Item in, Answer<Real> out) {
    const auto l = a.moments<Real>(in, in[a.table]);
    const double weight = in[a.weights][0];
    const Real slope = l[1] / l[0];
    out[a.derivatives][0] = weight * slope;
    out[a.derivatives][1] = weight * (l[2] / l[0] - slope * slope);

    const auto s = a.sizes(in);
    const long double l0 = std::abs(static_cast<double>(l[0]));
    const auto ratio = [&](std::size_t p) { return std::abs(static_cast<double>(l[p] / l[0])); };
    const auto error = [&](std::size_t p) { return static_cast<double>((s[p] + ratio(p) * s[0]) / l0); };
    // A term may underflow before it is divided by L0, so the free absolute error applies there.
    const double mu = 1 + largest_magnitude(in[a.lambda]) * largest_magnitude(in[a.category_rates]);
    const double underflow = weight * static_cast<double>(smallest_normal(Format::f64) / l0) * mu;
    const std::span<Wanted> tolerance = out.tolerance(a.derivatives);
    tolerance[0].scale = weight * error(1);
    tolerance[0].allowance += underflow;
    tolerance[1].scale = weight * (error(2) + 2 * ratio(1) * error(1));
    tolerance[1].allowance += underflow * (mu + 2 * ratio(1));
  });
}

}  // namespace ulpgate::phylo

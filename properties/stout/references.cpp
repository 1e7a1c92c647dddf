// The exact values of the stout operations and of a whole step, with the scale of each.
#include <cmath>

#include <ulpgate/engine/declare/reference.hpp>
#include <ulpgate/properties/stout/arrays.hpp>
#include <ulpgate/properties/stout/step.hpp>
#include <ulpgate/reference/smearing.hpp>
#include <ulpgate/reference/stout.hpp>

namespace ulpgate::stout {
namespace {

// Member j multiplies Q^j, whose size is r^j.
template <class Real>
void write_triple(const std::array<reference::Complex<Real>, 3>& triple, double c1, ArrayId array,
                  Answer<Real> out) {
  const double r = std::max(1.0, std::sqrt(c1));
  const std::array powers{1.0, r, r * r};
  double largest = 0;
  for (std::size_t j = 0; j < 3; ++j) {
    triple[j].store(&out[array][2 * j]);
    const auto re = static_cast<double>(triple[j].re);
    const auto im = static_cast<double>(triple[j].im);
    largest = std::max(largest, std::sqrt(re * re + im * im) * powers[j]);
  }
  for (std::size_t i = 0; i < 6; ++i) out.tolerance(array)[i].scale = largest / powers[i / 2];
}

}  // namespace

void add_reference(Operation& operation, const Arrays& a) {
  const auto formula = [a]<class Real>(Item in, Answer<Real> out) {
    const auto matrix = [&](std::optional<ArrayId> array) {
      return reference::Su3<Real>::at(in[array.value()].data());
    };
    if (a.u) {
      reference::stout_exp(matrix(a.q)).store(out[*a.u].data());
      out.set_scale(*a.u, 1);
      return;
    }
    const Shape shape = shape_of(a, in);
    const auto all = a.q ? reference::stout_coefficients(matrix(a.q), matrix(a.q2), a.b1.has_value())
                         : reference::stout_coefficients<Real>(shape.c0, shape.c1, a.b1.has_value());
    write_triple(all.f, shape.c1, a.f.value(), out);
    if (a.b1) write_triple(all.b1, shape.c1, *a.b1, out);
    if (a.b2) write_triple(all.b2, shape.c1, *a.b2, out);
  };
  set_screened_reference<Cancellation::harmless>(operation, formula, Underflow::harmless);
}

void add_step_reference(Operation& operation) {
  const auto formula = []<class Real>(Item in, Answer<Real> out) {
    const auto extent = [&](ArrayId array) { return static_cast<std::size_t>(in[array][0]); };
    const Lattice lattice =
        lattice_of(in.call().count(), extent(StepArrays::lx), extent(StepArrays::ly), extent(StepArrays::lz));
    const GaugeField<double> before{lattice, in.call()[StepArrays::links]};
    const Smearing smearing{.rho = in[StepArrays::rho][0], .spatial = in[StepArrays::spatial][0] != 0};
    GaugeField<Real> after{lattice, {before.links.begin(), before.links.end()}};
    for (std::size_t site = 0; site < lattice.sites(); ++site)
      reference::smear_site<Real>(before, smearing, site, &after.links[site * directions * link_size]);
    Real sum = 0;
    for (std::size_t site = 0; site < lattice.sites(); ++site)
      sum += reference::site_plaquette<Real>(after, site);
    out[StepArrays::plaquette][0] = sum / static_cast<double>(lattice.sites());
    std::ranges::copy(after.links, out[StepArrays::smeared].begin());
    // Six staples enter Q, each with the weight rho.
    for (const ArrayId output : {StepArrays::plaquette, StepArrays::smeared})
      out.set_scale(output, 1 + 6 * std::abs(smearing.rho));
  };
  set_screened_reference<Cancellation::harmless>(operation, formula, Underflow::harmless);
}

}  // namespace ulpgate::stout

#include <ulpgate/engine/declare/reference.hpp>
#include <ulpgate/properties/stout/step.hpp>
#include <ulpgate/reference/smearing.hpp>

namespace ulpgate::stout {

void add_step_reference(Operation& operation) {
  const auto formula = []<class Real>(Item in, Answer<Real> out) {
    const auto extent = [&](ArrayId array) { return static_cast<std::size_t>(in[array][0]); };
    const Lattice lattice =
        lattice_of(in.call().count, extent(StepArrays::lx), extent(StepArrays::ly), extent(StepArrays::lz));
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

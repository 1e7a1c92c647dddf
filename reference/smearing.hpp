// A smearing step and the plaquette for one site, in any number type.
#pragma once

#include <ulpgate/core/gauge_field.hpp>
#include <ulpgate/reference/stout.hpp>

namespace ulpgate::reference {

/// Q of one link (Morningstar and Peardon, eqs. 1 and 2), computed in `Real`.
template <class Real, class Number>
Su3<Real> stout_generator(const stout::GaugeField<Number>& field, const stout::Smearing& smearing,
                          std::size_t site, std::size_t mu) {
  const auto u = [&](std::size_t at, std::size_t direction) {
    return Su3<Real>::at(field.link(at, direction));
  };
  const auto step = [&](std::size_t at, std::size_t direction, bool forward) {
    return field.lattice.neighbour(at, direction, forward);
  };
  Su3<Real> staples;
  for (std::size_t nu = 0; nu < smearing.smeared_directions(); ++nu) {
    if (nu == mu) continue;
    const std::size_t back = step(site, nu, false);
    staples = staples + u(site, nu) * u(step(site, nu, true), mu) * u(step(site, mu, true), nu).adjoint() +
              u(back, nu).adjoint() * u(back, mu) * u(step(back, mu, true), nu);
  }
  const Su3<Real> half = staples * u(site, mu).adjoint() * Complex<Real>{Real(0), Real(smearing.rho) / -2};
  const Su3<Real> q = half + half.adjoint();
  return q.plus_identity({q.trace().re / -3, Real(0)});
}

/// Writes a site's smeared links over those at `links`, and leaves the others.
template <class Real, class Number, class Stored>
void smear_site(const stout::GaugeField<Number>& field, const stout::Smearing& smearing, std::size_t site,
                Stored* links) {
  for (std::size_t mu = 0; mu < smearing.smeared_directions(); ++mu) {
    const Su3<Real> factor = stout_exp(stout_generator<Real>(field, smearing, site, mu));
    (factor * Su3<Real>::at(field.link(site, mu))).store(links + mu * stout::link_size);
  }
}

/// Re tr / 3, averaged over a site's six planes.
template <class Real, class Number>
Real site_plaquette(const stout::GaugeField<Number>& field, std::size_t site) {
  const auto corner = [&](std::size_t first, std::size_t second) {
    return Su3<Real>::at(field.link(site, first)) *
           Su3<Real>::at(field.link(field.lattice.neighbour(site, first, true), second));
  };
  Real sum = 0;
  for (std::size_t mu = 1; mu < stout::directions; ++mu) {
    for (std::size_t nu = 0; nu < mu; ++nu)
      sum += real_trace_of_product(corner(mu, nu), corner(nu, mu).adjoint());
  }
  return sum / 18;
}

}  // namespace ulpgate::reference

// The plaquette of a whole field before and after smearing, in high precision.
#include <ulpgate/properties/stout/smear.hpp>

#include <fmt/format.h>

#include <numeric>

#include <ulpgate/engine/declare/reference.hpp>
#include <ulpgate/engine/support/parallel.hpp>
#include <ulpgate/reference/smearing.hpp>

namespace ulpgate::stout {
namespace {

// About a fifth of a second of MPFR. Beyond it, `long double` is still some thousand times finer than the
// budget.
constexpr double most_wide_link_steps = 1024;

// Sums by rows, then over them, so that a long sum stays accurate in a short type.
template <class Real, class Number>
Real plaquette_of(const GaugeField<Number>& field, std::size_t threads) {
  const std::size_t length = field.lattice.extents[0] * field.lattice.extents[1];
  std::vector<Real> rows(field.lattice.sites() / length, Real(0));
  parallel_for(rows.size(), threads, [&](std::size_t row, std::size_t) {
    for (std::size_t i = 0; i < length; ++i)
      rows[row] += reference::site_plaquette<Real>(field, row * length + i);
  });
  return std::accumulate(rows.begin(), rows.end(), Real(0)) / static_cast<double>(field.lattice.sites());
}

template <class Real, class Number>
std::pair<Real, Real> smear(GaugeField<Number> field, const Smearing& smearing, std::size_t threads) {
  const Real before = plaquette_of<Real>(field, threads);
  for (std::size_t step = 0; step < smearing.steps; ++step) {
    update_by_slices(field, [&](std::size_t first_site, std::span<Number> slice) {
      parallel_for(field.lattice.slice_sites(), threads, [&](std::size_t site, std::size_t) {
        reference::smear_site<Real>(field, smearing, first_site + site,
                                    &slice[site * directions * link_size]);
      });
    });
  }
  return {before, plaquette_of<Real>(field, threads)};
}

}  // namespace

ReferencePlaquette reference_plaquette(Field field, const Smearing& smearing, std::size_t threads) {
  const double link_steps = static_cast<double>(field.lattice.sites() * directions) *
                            std::max(1.0, static_cast<double>(smearing.steps));
  if (link_steps <= most_wide_link_steps) {
    const auto [before, after] = smear<Wide>(
        GaugeField<Wide>{field.lattice, {field.links.begin(), field.links.end()}}, smearing, threads);
    return {static_cast<double>(before), static_cast<double>(after), after.str(22),
            fmt::format("{}-bit MPFR", std::numeric_limits<Wide>::digits)};
  }
  const auto [before, after] = smear<long double>(std::move(field), smearing, threads);
  return {static_cast<double>(before), static_cast<double>(after), fmt::format("{:.17g}", after),
          fmt::format("long double ({} bits), with the links rounded to double after each step",
                      std::numeric_limits<long double>::digits)};
}

}  // namespace ulpgate::stout

// What a reader computes from links: a third row that was not stored, and the plaquette.
#include <ulpgate/readers/gauge/links.hpp>

#include <Eigen/Geometry>
#include <numeric>

#include <ulpgate/device/common/chunks.hpp>
#include <ulpgate/readers/gauge/gauge_file.hpp>

namespace ulpgate::stout {

// Eigen's cross product of complex vectors is already conjugated.
void complete_link(double* link) { view(link).row(2) = view(link).row(0).cross(view(link).row(1)); }

double mean_plaquette(const Field& field) {
  double total = 0;
  sum_chunks<1>(field.lattice.sites(), &total, [&](std::size_t first, std::size_t last) {
    CompensatedSum sum{};
    for (std::size_t site = first; site < last; ++site) {
      const auto corner = [&](std::size_t a, std::size_t b) {
        return product(field.link(site, a), field.link(field.lattice.neighbour(site, a, true), b));
      };
      for (std::size_t mu = 1; mu < directions; ++mu) {
        for (std::size_t nu = 0; nu < mu; ++nu) {
          const auto one_way = corner(mu, nu);
          sum.add(std::inner_product(one_way.begin(), one_way.end(), corner(nu, mu).begin(), 0.0));
        }
      }
    }
    return Sums<1>{sum};
  });
  return total / (18 * static_cast<double>(field.lattice.sites()));
}

}  // namespace ulpgate::stout

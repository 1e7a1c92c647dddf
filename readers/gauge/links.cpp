#include <ulpgate/readers/gauge/links.hpp>

#include <Eigen/Dense>
#include <algorithm>
#include <numeric>
#include <random>

#include <ulpgate/device/common/chunks.hpp>

namespace ulpgate::stout {
namespace {

using Number = std::complex<double>;
using Link = Eigen::Matrix<Number, 3, 3, Eigen::RowMajor>;

Eigen::Map<Link> view(double* link) { return Eigen::Map<Link>(reinterpret_cast<Number*>(link)); }

enum class Adjoint { neither, left, right };

// Adds a product to `sum`. Eigen's complex products take twice as long at this size.
template <Adjoint Which = Adjoint::neither>
void add_product(const double* left, const double* right, double* __restrict sum) {
  ULPGATE_UNROLL
  for (std::size_t at = 0; at < 9; ++at) {
    ULPGATE_UNROLL
    for (std::size_t k = 0; k < 3; ++k) {
      const double* a = left + 2 * (Which == Adjoint::left ? 3 * k + at / 3 : at / 3 * 3 + k);
      const double* b = right + 2 * (Which == Adjoint::right ? at % 3 * 3 + k : 3 * k + at % 3);
      const double a_im = Which == Adjoint::left ? -a[1] : a[1];
      const double b_im = Which == Adjoint::right ? -b[1] : b[1];
      sum[2 * at] += a[0] * b[0] - a_im * b_im;
      sum[2 * at + 1] += a[0] * b_im + a_im * b[0];
    }
  }
}

std::array<double, link_size> product(const double* left, const double* right) {
  std::array<double, link_size> result{};
  add_product(left, right, result.data());
  return result;
}

}  // namespace

void compute_generator(const Field& field, const Smearing& smearing, std::size_t site, std::size_t mu,
                       double* q) {
  const Lattice& lattice = field.lattice;
  const auto u = [&](std::size_t at, std::size_t direction) { return field.link(at, direction); };
  const std::size_t ahead = lattice.neighbour(site, mu, true);
  std::array<double, link_size> staples{};
  for (std::size_t nu = 0; nu < smearing.smeared_directions(); ++nu) {
    if (nu == mu) continue;
    const std::size_t below = lattice.neighbour(site, nu, false);
    const auto upper = product(u(site, nu), u(lattice.neighbour(site, nu, true), mu));
    const auto lower = product(u(below, mu), u(lattice.neighbour(ahead, nu, false), nu));
    add_product<Adjoint::right>(upper.data(), u(ahead, nu), staples.data());
    add_product<Adjoint::left>(u(below, nu), lower.data(), staples.data());
  }
  std::array<double, link_size> loops{};
  add_product<Adjoint::right>(staples.data(), u(site, mu), loops.data());
  const auto omega = view(loops.data());
  view(q) = (omega.adjoint() - omega) * Number(0, smearing.rho / 2);
  view(q).diagonal().array() -= view(q).trace() / 3.0;
}

void multiply_link(const double* factor, double* link) { std::ranges::copy(product(factor, link), link); }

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

Field generate_field(const Lattice& lattice, std::uint64_t seed, double spread) {
  Field field{lattice, std::vector<double>(lattice.sites() * directions * link_size)};
  std::mt19937_64 bits(seed);
  for (std::size_t first = 0; first < field.links.size(); first += link_size) {
    for (double& value : std::span(field.links).subspan(first, link_size))
      value = spread * (static_cast<double>(bits() >> 11U) * 0x1p-53 - 0.5);
    auto link = view(&field.links[first]);
    link += Link::Identity();
    link.row(0).normalize();
    link.row(1) -= link.row(0).dot(link.row(1)) * link.row(0);
    link.row(1).normalize();
    complete_link(&field.links[first]);
  }
  return field;
}

}  // namespace ulpgate::stout

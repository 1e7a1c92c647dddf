// The kernel library on its own: it needs Highway and OpenMP, and nothing of the gate.
#include <array>
#include <cmath>
#include <cstdio>
#include <ulpgate/kernels.hpp>

int main() {
  // Q = diag(1, -1, 0), so the first entry of exp(iQ) is cos 1 + i sin 1.
  std::array<double, 18> q{};
  q[0] = 1;
  q[8] = -1;
  std::array<double, 18> u{};
  ulpgate::stout::simd_kernels<double>().exp(1, q.data(), u.data());
  std::printf("%.15f %+.15fi\n", u[0], u[1]);
  return std::hypot(u[0] - std::cos(1), u[1] - std::sin(1)) < 2e-15 ? 0 : 1;
}

// The classic closed form of exp(iQ) = f[0] + f[1] Q + f[2] Q^2, for c0 = det Q and c1 = tr Q^2 / 2, with the
// derivatives b1 and b2 by c1 and c0. Equation numbers are those of Morningstar and Peardon, hep-lat/0311018.
#include <complex.h>
#include <math.h>

static void short_series(double c0, double c1, double complex* f, double complex* b1, double complex* b2) {
  const double complex even[3] = {1, I * (1 + c1 * (-1.0 / 6 + c1 * (1.0 / 120 - c1 / 5040))),
                                  -0.5 + c1 * (1.0 / 24 + c1 * (-1.0 / 720 + c1 / 40320))};
  const double complex even_slope[3] = {0, I * (-1.0 / 6 + c1 * (1.0 / 60 - c1 / 1680)),
                                        1.0 / 24 + c1 * (-1.0 / 360 + c1 / 13440)};
  const double complex odd[3] = {I * (-1.0 / 6 + c1 * (1.0 / 120 - c1 / 5040)),
                                 1.0 / 24 + c1 * (-1.0 / 360 + c1 / 13440),
                                 I * (1.0 / 120 + c1 * (-1.0 / 2520 + c1 / 120960))};
  const double complex odd_slope[3] = {I * (1.0 / 120 - c1 / 2520), -1.0 / 360 + c1 / 6720,
                                       I * (-1.0 / 2520 + c1 / 60480)};
  const double complex square[3] = {-1.0 / 720, I * (-1.0 / 5040), 1.0 / 40320};
  for (int j = 0; j < 3; ++j) {
    f[j] = even[j] + (odd[j] + square[j] * c0) * c0;
    b1[j] = even_slope[j] + odd_slope[j] * c0;
    b2[j] = odd[j] + square[j] * (2 * c0);
  }
}

// acos(1 - delta)
static double angle(double delta) {
  if (delta < 0) return 0;
  if (delta >= 1e-3) return acos(1 - delta);
  const double tail = 5.0 / 896 + delta * (35.0 / 18432 + delta * (63.0 / 90112));
  return sqrt(2 * delta) * (1 + delta * (1.0 / 12 + delta * (3.0 / 160 + delta * tail)));
}

// For c0 >= 0: eqs. 23 to 33, and 57 to 67.
static void trigonometric(double c0, double c1, double complex* f, double complex* b1, double complex* b2) {
  const double root = sqrt(c1 / 3);
  const double theta = angle(1 - c0 / (2 * root * (c1 / 3)));
  const double u = root * cos(theta / 3);
  const double w = sqrt(c1) * sin(theta / 3);
  const double uu = u * u;
  const double ww = w * w;
  const double cos_w = cos(w);
  double xi0 = 1 + ww * (-1.0 / 6 + ww * (1.0 / 120 - ww / 5040));
  double xi1 = -1.0 / 3 + ww * (1.0 / 30 + ww * (-1.0 / 840 + ww / 45360));
  if (fabs(w) >= 0.05) {
    xi0 = sin(w) / w;
    xi1 = (cos_w - xi0) / ww;
  }
  const double complex back = cexp(-I * u);
  const double complex twice = conj(back * back);
  const double complex h[3] = {
      twice * (uu - ww) + back * (8 * uu * cos_w + I * (2 * u * (3 * uu + ww) * xi0)),
      twice * (2 * u) - back * (2 * u * cos_w - I * ((3 * uu - ww) * xi0)),
      twice - back * (cos_w + I * (3 * u * xi0))};
  const double complex r1[3] = {
      twice * (2 * u + I * (2 * (uu - ww))) + back * (16 * u * cos_w + 2 * u * (3 * uu + ww) * xi0 +
                                                      I * (2 * (9 * uu + ww) * xi0 - 8 * uu * cos_w)),
      twice * (2 + I * (4 * u)) +
          back * ((3 * uu - ww) * xi0 - 2 * cos_w + I * (2 * u * cos_w + 6 * u * xi0)),
      twice * (2 * I) + back * (-3 * u * xi0 + I * (cos_w - 3 * xi0))};
  const double complex r2[3] = {
      -2 * twice + back * (-8 * uu * xi0 + I * (2 * u * (cos_w + xi0 + 3 * uu * xi1))),
      back * (2 * u * xi0 - I * (cos_w + xi0 - 3 * uu * xi1)), back * (xi0 - I * (3 * u * xi1))};
  const double inverse = 1 / (9 * uu - ww);
  for (int j = 0; j < 3; ++j) {
    f[j] = h[j] * inverse;
    b1[j] = (r1[j] * (2 * u) + r2[j] * (3 * uu - ww) - f[j] * (2 * (15 * uu + ww))) * (inverse * inverse / 2);
    b2[j] = (r1[j] - r2[j] * (3 * u) - f[j] * (24 * u)) * (inverse * inverse / 2);
  }
}

void coefficients(double c0, double c1, double complex f[3], double complex b1[3], double complex b2[3]) {
  if (c1 < 0.004) {
    short_series(c0, c1, f, b1, b2);
    return;
  }
  trigonometric(fabs(c0), c1, f, b1, b2);
  if (c0 >= 0) return;
  // Eqs. 34 and 70.
  for (int j = 0; j < 3; ++j) {
    const int sign = j == 1 ? -1 : 1;
    f[j] = sign * conj(f[j]);
    b1[j] = sign * conj(b1[j]);
    b2[j] = -sign * conj(b2[j]);
  }
}

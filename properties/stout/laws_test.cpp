// The coefficients obey their symmetries, and the exponential is special unitary and gauge covariant.
#include <cmath>

#include <ulpgate/properties/common/testing/laws.hpp>
#include <ulpgate/reference/stout.hpp>

namespace ulpgate::stout {
namespace {

using namespace subjects;
using Matrix = reference::Su3<double>;

// Twice the largest budget, since both sides of a law have their error.
constexpr double tolerance = 192;

NamedCall any_inputs(const std::string& operation, Format format) {
  const std::string region = *rc::gen::element<std::string>("smooth to rough fields", "c1 up to 3",
                                                            "c1 from 30 to 100", "equal eigenvalues");
  const std::size_t count = any_count();
  return NamedCall::draw(key_of(operation, format), count, any_variant(), region);
}

double distance(const Matrix& a, const Matrix& b) {
  std::array<double, 18> x{};
  std::array<double, 18> y{};
  a.store(x.data());
  b.store(y.data());
  return largest_difference(x, y);
}

RC_GTEST_PROP(StoutLaws, FlippingC0ConjugatesAndAlternatesSigns, ()) {
  const Backend& backend = any_backend();
  NamedCall inputs = any_inputs("stout.coefficients", any_format());
  NamedCall straight = inputs.run(backend);
  multiply_by(inputs["c0"], -1);
  NamedCall flipped = inputs.run(backend);
  for (const std::string array : {"f", "b1", "b2"}) {
    for (std::size_t i = 0; i < flipped[array].size(); ++i) {
      if ((i % 6 / 2 + i % 2 + (array == "b2" ? 1 : 0)) % 2 == 1) flipped[array][i] *= -1;
    }
    RC_ASSERT(largest_difference(straight[array], flipped[array]) == 0);
  }
}

RC_GTEST_PROP(StoutLaws, B1FollowsFromB2, ()) {
  const Backend& backend = any_backend();
  const Format format = any_format();
  NamedCall inputs = any_inputs("stout.coefficients", format);
  NamedCall outputs = inputs.run(backend);
  for (std::size_t item = 0; item < inputs.call.count(); ++item) {
    for (const std::size_t at : {6 * item, 6 * item + 1}) {
      const double* b1 = &outputs["b1"][at];
      const double* b2 = &outputs["b2"][at];
      const std::array wanted{inputs["c0"][item] * b2[4], b2[0] + inputs["c1"][item] * b2[4], b2[2]};
      RC_ASSERT(largest_difference(std::array{b1[0], b1[2], b1[4]}, wanted) <= 2 * epsilon(format));
    }
  }
}

RC_GTEST_PROP(StoutLaws, TheExponentialIsSpecialUnitaryAndItsInverseIsItsAdjoint, ()) {
  const Backend& backend = any_backend();
  const Format format = any_format();
  NamedCall inputs = any_inputs("stout.exp", format);
  const std::vector<double> forward = inputs.run(backend)["u"];
  multiply_by(inputs["q"], -1);
  const std::vector<double> backward = inputs.run(backend)["u"];
  for (std::size_t at = 0; at < forward.size(); at += 18) {
    const Matrix u = Matrix::at(&forward[at]);
    RC_ASSERT(distance(u * u.adjoint(), Matrix().plus_identity({1, 0})) <= tolerance * epsilon(format));
    RC_ASSERT(distance(Matrix::at(&backward[at]), u.adjoint()) <= tolerance * epsilon(format));
    reference::Complex<double> determinant{-1, 0};
    for (std::size_t i = 0; i < 3; ++i)
      determinant +=
          u(0, i) * (u(1, (i + 1) % 3) * u(2, (i + 2) % 3) - u(1, (i + 2) % 3) * u(2, (i + 1) % 3));
    RC_ASSERT(std::sqrt(determinant.norm()) <= tolerance * epsilon(format));
  }
}

RC_GTEST_PROP(StoutLaws, TheExponentialIsGaugeCovariant, ()) {
  const Backend& backend = any_backend();
  const Format format = any_format();
  NamedCall inputs = any_inputs("stout.exp", format);
  const Matrix g = reference::stout_exp(
      Matrix::at(NamedCall::draw("stout.exp/f64", 1, any_variant(), "c1 up to 3")["q"].data()));
  const auto transform = [&](std::vector<double>& matrices) {
    for (std::size_t at = 0; at < matrices.size(); at += 18)
      (g * Matrix::at(&matrices[at]) * g.adjoint()).store(&matrices[at]);
  };
  std::vector<double> wanted = inputs.run(backend)["u"];
  transform(wanted);
  transform(inputs["q"]);
  RC_ASSERT(largest_difference(inputs.run(backend)["u"], wanted) <= tolerance * epsilon(format));
}

}  // namespace
}  // namespace ulpgate::stout

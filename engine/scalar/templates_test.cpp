// Declarations that are just their arrays and a templated reference.
#include <gmock/gmock.h>

#include <boost/math/constants/constants.hpp>

#include <ulpgate/engine/declare/reference.hpp>
#include <ulpgate/engine/testing/toys.hpp>

namespace ulpgate::toys {
namespace {

using testing::HasSubstr;

template <class Formula>
Operation of_two_numbers(Formula formula) {
  Operation op("f", Format::f64);
  const ArrayId a = op.input("a");
  const ArrayId b = op.input("b");
  const ArrayId result = op.output("result");
  op.domain = {.contains = [=](Item in) { return std::abs(in[a][0]) <= 100 && std::abs(in[b][0]) <= 100; }};
  set_reference(op, [=]<class Real>(Item in, Answer<Real> out) {
    out[result][0] = formula(Real(in[a][0]), Real(in[b][0]));
  });
  return op;
}

Result judged_with(const Operation& op, const std::function<double(double, double)>& function) {
  return judge_here(op, {[function](const Arguments& arguments) {
                      const double* a = arguments.get<double>(ArrayId{0});
                      std::transform(a, a + arguments.count(), arguments.get<double>(ArrayId{1}),
                                     arguments.get<double>(ArrayId{2}), function);
                      return 0;
                    }});
}

TEST(Templates, GiveTheToleranceAndTheCutoffsOfADerivedQuantity) {
  const Operation op = of_two_numbers([]<class Real>(const Real& a, const Real& b) -> Real {
    const Real square = a * a + b * b;
    return square < 7 ? Real(square - 2 * a * b) : Real(exp(-square));
  });
  const auto kernel = [](double limit, double factor) {
    return [=](double a, double b) {
      const double square = std::fma(a, a, b * b);
      return square < limit ? factor * (square - 2 * a * b) : std::exp(-square);
    };
  };
  const Result sound = judged_with(op, kernel(7, 1));
  EXPECT_EQ(sound.status, Status::pass) << sound.reason;
  ASSERT_EQ(sound.branches.size(), 1U);
  EXPECT_THAT(sound.branches[0].place, HasSubstr("templates_test.cpp:"));
  EXPECT_GT(sound.branches[0].jump, 0.5);
  EXPECT_EQ(judged_with(op, kernel(7 * (1 + 1e-9), 1)).status, Status::fail);
  EXPECT_EQ(judged_with(op, kernel(7, 1 + 1e-13)).status, Status::fail);
}

TEST(Templates, TakeBoostsConstants) {
  const Operation op = of_two_numbers([]<class Real>(const Real& a, const Real& b) -> Real {
    return boost::math::constants::pi<Real>() * a + acos(Real(-1)) * b;
  });
  EXPECT_EQ(judged_with(op, [](double a, double b) { return M_PI * a + M_PI * b; }).status, Status::pass);
  EXPECT_EQ(judged_with(op, [](double a, double b) { return 3.14159265358 * (a + b); }).status, Status::fail);
}

TEST(Templates, ThatAddInDoubleAreNeverAPass) {
  const Operation op = of_two_numbers([]<class Real>(const Real& a, const Real&) -> Real {
    return log(Real(1 + std::abs(static_cast<double>(a))));
  });
  const Result result = judged_with(op, [](double a, double) { return std::log(1 + std::abs(a)); });
  EXPECT_EQ(result.status, Status::inconclusive);
  EXPECT_THAT(result.reason, HasSubstr("arithmetic in double"));
}

TEST(Templates, GiveTheToleranceOfARecurrence) {
  Operation op("decay", Format::f32, Kind::whole_array);
  const ArrayId x = op.input("x", {op.items()});
  const ArrayId y = op.output("y", {op.items()});
  set_reference(op, [=]<class Real>(Item in, Answer<Real> out) {
    Real state = 0;
    for (std::size_t i = 0; i < in[x].size(); ++i) out[y][i] = state = Real(0.75) * state + in[x][i];
  });
  const auto kernel = [=](float decay) -> Kernel {
    return {[=](const Arguments& arguments) {
      float state = 0;
      for (std::size_t i = 0; i < arguments.count(); ++i)
        arguments.get<float>(y)[i] = state = decay * state + arguments.get<float>(x)[i];
      return 0;
    }};
  };
  EXPECT_EQ(judge_here(op, kernel(0.75F)).status, Status::pass);
  EXPECT_EQ(judge_here(op, kernel(0.75001F)).status, Status::fail);
}

}  // namespace
}  // namespace ulpgate::toys

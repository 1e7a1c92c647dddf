// Ranks against a plain sort, and which choices among ties are admitted.
#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <random>

#include <ulpgate/core/error.hpp>
#include <ulpgate/reference/formula/testing/call.hpp>

namespace ulpgate::formula::testing {
namespace {

std::string top_of(const std::string& term) {
  return "in x[n]; out at[k]: i64, top[k]; at[r] = argkth(r, j < n: " + term +
         "); top[r] = kth(r, j < n: " + term + ")";
}

// What is wanted of a kernel that gives these places.
Values wanted_given(const std::string& term, const Values& x, const Values& places) {
  Call call(Formula(top_of(term)), {x.size(), places.size()}, {x});
  Values wanted;
  for (const double place : places)
    wanted.push_back(call.evaluation.chosen_at(0, wanted.size(), wanted.size(), place, false).high);
  return wanted;
}

TEST(Ranks, AgreeWithAStableSortAtEveryLevel) {
  std::mt19937 random(1);
  for (const std::size_t n : {1, 5, 300, 5000}) {
    Values x(n);
    for (double& value : x) value = static_cast<double>(random() % 999) * 40 - 20000;
    std::vector<std::size_t> order(n);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater<>(), [&](std::size_t j) { return x[j]; });
    for (const std::string term : {"x[j]", "exp(x[j])"}) {
      Call call(Formula(top_of(term)), {n, n}, {x});
      for (std::size_t rank = 0; rank < n; ++rank)
        ASSERT_EQ(call.evaluation.at(0, rank, rank % 2).high, order[rank]) << term;
    }
    EXPECT_EQ(Call(Formula(top_of("x[j]")), {n, n}, {x}).evaluation.at(1, n / 2).high, x[order[n / 2]]);
  }
}

TEST(Ranks, GoToAnyTiedTermButToNoneTwice) {
  using ::testing::ElementsAre;
  EXPECT_THAT(wanted_given("x[j]", {2, 1, 2, 2}, {3, 0}), ElementsAre(3, 0));
  EXPECT_THAT(wanted_given("x[j]", {2, 1, 2, 2}, {2, 2}), ElementsAre(2, 0));
  EXPECT_THAT(wanted_given("x[j]", {2, 1, 2, 2}, {1, -1}), ElementsAre(0, 2));
  // Inputs are compared exactly, and computed values within their bounds.
  const Values near{1 + 0x1p-23, 0, 1};
  EXPECT_THAT(wanted_given("x[j]", near, {2}), ElementsAre(0));
  EXPECT_THAT(wanted_given("exp(x[j])", near, {2}), ElementsAre(2));
  EXPECT_THAT(wanted_given("exp(x[j])", {1 + 0x1p-17, 0, 1}, {2}), ElementsAre(0));
}

TEST(Ranks, FollowNanAndRefuseARankPastTheTerms) {
  const auto first = [](const std::string& text, const Values& x) {
    return Call(Formula(text), {x.size()}, {x}).settled()[0];
  };
  EXPECT_EQ(first("y = argmin(x)", {3, -1, 2, -1}).high, 1);
  EXPECT_EQ(first("y = argmin(x); also x: nan", {3, -1, NAN}).high, 2);
  EXPECT_EQ(first("y = x[argmax(sqrt(x))]", {3, -1}).kind, Class::undefined);
  EXPECT_THROW(first("y = kth(2, j < n: x[j])", {1, 2}), InputError);
}

}  // namespace
}  // namespace ulpgate::formula::testing

// One lost or doubled term must show in a sum of any length, and every order of adding must pass.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <future>
#include <numeric>

#include <ulpgate/engine/testing/toys.hpp>

namespace ulpgate::toys {
namespace {

using Terms = std::span<float>;
using Order = std::function<float(Terms)>;

float sequential(Terms terms) { return std::accumulate(terms.begin(), terms.end(), 0.0F); }
float backwards(Terms terms) { return std::accumulate(terms.rbegin(), terms.rend(), 0.0F); }

float pairwise(Terms terms) {
  if (terms.size() <= 2) return sequential(terms);
  return pairwise(terms.first(terms.size() / 2)) + pairwise(terms.subspan(terms.size() / 2));
}

float blocked(Terms terms) {
  float total = 0;
  for (std::size_t i = 0; i < terms.size(); i += 1000)
    total += sequential(terms.subspan(i, std::min<std::size_t>(1000, terms.size() - i)));
  return total;
}

float threaded(Terms terms) {
  if (terms.size() < 2000) return sequential(terms);
  std::future<float> front = std::async(std::launch::async, sequential, terms.first(terms.size() / 3));
  return sequential(terms.subspan(terms.size() / 3)) + front.get();
}

Kernel summing(float factor, const Order& order) {
  return {[=](const Arguments& arguments) {
    std::vector<float> terms(arguments.get<float>(ArrayId{0}),
                             arguments.get<float>(ArrayId{0}) + arguments.count());
    for (float& term : terms) term *= factor;
    *arguments.get<float>(ArrayId{1}) = order(terms);
    return 0;
  }};
}

// In calls of `least` terms up to twice that, the one at `place` of the way counts `times` times.
Order slipping(std::size_t least, double place, float times) {
  return [=](Terms terms) {
    if (terms.size() >= least && terms.size() < 2 * least)
      terms[static_cast<std::size_t>(place * static_cast<double>(terms.size() - 1))] *= times;
    return sequential(terms);
  };
}

// The terms of array.sum can be exact. Those of array.tenths cannot, and it takes sparse ones.
TEST(Sums, EveryOrderPassesAndEverySlipFails) {
  for (const auto& [name, factor] : {std::pair("array.sum", 1.0F), {"array.tenths", 0.1F}}) {
    const Operation& op = catalog().operation(name, Format::f32);
    Catalog own;
    for (const auto order : {sequential, backwards, pairwise, blocked, threaded})
      own.add(fmt::format("right {}", own.backends.size()), op, summing(factor, order));
    for (const std::size_t least : {700, 3000, 11'000, 30'000, 65'000}) {
      for (const auto& [place, times] : {std::pair(0.0, 0.0F), {0.37, 0.0F}, {0.81, 2.0F}, {1.0, 0.0F}}) {
        own.add(fmt::format("from {}, at {}, {} times", least, place, times), op,
                summing(factor, slipping(least, place, times)));
      }
    }
    for (const Result& result : judge_here(own, name, {.mode = Mode::first_fault}).results) {
      EXPECT_EQ(result.status, result.backend.starts_with("right") ? Status::pass : Status::fail)
          << title_of(result) << ": " << result.reason;
    }
  }
}

TEST(Sums, ASlipIsShrunkToTheLengthAtWhichItBegins) {
  const Operation& op = catalog().operation("array.sum", Format::f32);
  Catalog own;
  own.add("one block", op, summing(1, [](Terms terms) {
            return sequential(terms.first(std::min<std::size_t>(terms.size(), 2048)));
          }));
  own.add("block edge", op, summing(1, [](Terms terms) {
            for (std::size_t i = 4096; i < terms.size(); i += 4096) terms[i] = 0;
            return sequential(terms);
          }));
  own.add("slightly off", op,
          summing(1, [](Terms terms) { return sequential(terms) * (terms.size() > 3000 ? 1.0001F : 1); }));
  const Report report = judge_here(own, op.key());
  for (const auto& [backend, n] :
       {std::pair("one block", 2049U), {"block edge", 4097U}, {"slightly off", 3001U}}) {
    const std::vector<Finding>& findings = result_of(report, backend).findings;
    const auto exact = std::ranges::find(findings, "exact terms", &Finding::region);
    ASSERT_NE(exact, findings.end()) << backend;
    EXPECT_EQ(exact->n, n);
    Runners runners;
    runners.push_back(open_local_runner(own, backend));
    EXPECT_EQ(replay(*exact, op, runners).status, Status::fail);
  }
}

}  // namespace
}  // namespace ulpgate::toys

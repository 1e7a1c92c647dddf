// Failing sizes and places get the simplest rule that fits them.
#include <ulpgate/engine/explain/size_scan.hpp>

#include <gtest/gtest.h>

#include <functional>
#include <optional>

namespace ulpgate {
namespace {

constexpr std::size_t largest_tried_size = 1100;

std::optional<std::string> rule_for(const std::function<bool(std::size_t)>& fails) {
  SizeOutcomes outcomes;
  for (std::size_t n = 0; n <= largest_tried_size; ++n) outcomes[n] = fails(n);
  std::optional<std::string> text;
  for (const SizeRule& rule : rules_of_sizes("n", outcomes))
    text = text ? *text + ", or " + rule.text : rule.text;
  return text;
}

std::string places_for(const std::function<bool(std::size_t, std::size_t)>& fails) {
  FailingPlaces places;
  for (std::size_t n = 1; n < 70; ++n) {
    for (std::size_t i = 0; i < n; ++i) {
      if (fails(n, i)) places[n].push_back(i);
    }
  }
  return rule_of_places("n", "item", places);
}

TEST(SizePatterns, NameRangesAndRemainders) {
  EXPECT_EQ(rule_for([](auto n) { return n == 0; }), "n = 0");
  EXPECT_EQ(rule_for([](auto n) { return n > 0; }), "");
  EXPECT_EQ(rule_for([](auto n) { return n > 0 && n < 4; }), "n <= 3");
  EXPECT_EQ(rule_for([](auto n) { return n > 256; }), "n >= 257");
  EXPECT_EQ(rule_for([](auto n) { return n > 512 && n < 1024; }), "513 <= n <= 1023");
  EXPECT_EQ(rule_for([](auto n) { return n == 768 || n > 1024; }), "n = 768, or n >= 1025");
  EXPECT_EQ(rule_for([](auto n) { return n % 8 != 0; }), "n is no multiple of 8");
  EXPECT_EQ(rule_for([](auto n) { return n % 4 == 3; }), "n mod 4 = 3");
  EXPECT_EQ(rule_for([](auto n) { return n > 1 && n % 256 == 1; }), "n >= 257 and n mod 256 = 1");
  EXPECT_EQ(rule_for([](auto n) { return n > 512 && n < 1024 && n % 2 == 1; }),
            "513 <= n <= 1023 and n is odd");
}

TEST(SizePatterns, InventNoRule) {
  EXPECT_EQ(rule_for([](auto) { return false; }), std::nullopt);
  EXPECT_EQ(rule_for([](auto n) { return n == 7 || n == 12 || n == 500; }), std::nullopt);
  EXPECT_EQ(places_for([](auto, auto) { return true; }), "");
  EXPECT_EQ(places_for([](auto n, auto i) { return i == n / 2; }), "");
}

TEST(SizePatterns, NamePlaces) {
  EXPECT_EQ(places_for([](auto n, auto i) { return i >= n - n % 8; }), "only the last n mod 8 items");
  EXPECT_EQ(places_for([](auto n, auto i) { return i + 1 == n; }), "only the last item");
  EXPECT_EQ(places_for([](auto, auto i) { return i % 4 == 3; }), "only the items at 3, 7, 11 and so on");
  EXPECT_EQ(places_for([](auto, auto i) { return i % 4 >= 2; }), "only the items in lanes 2, 3 of every 4");
}

}  // namespace
}  // namespace ulpgate

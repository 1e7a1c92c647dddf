// The edges library agrees with the standard algorithms on any table, and the sweep has every subset.
#include <algorithm>
#include <set>

#include <ulpgate/fixtures/classic/classic.hpp>
#include <ulpgate/properties/common/testing/laws.hpp>
#include <ulpgate/properties/common/testing/library.hpp>
#include <ulpgate/properties/edges/family.hpp>
#include <ulpgate/reference/edges.hpp>

namespace ulpgate::edges {
namespace {

using namespace subjects;

std::vector<std::uint32_t> any_values(std::size_t count) {
  Random random(any_variant());
  std::vector<std::uint32_t> values(count);
  for (std::uint32_t& value : values) value = static_cast<std::uint32_t>(random.below(200)) - 20;
  return values;
}

RC_GTEST_PROP(EdgesLaws, SpansEdgesAndTheRestAccountForEveryItem, ()) {
  std::vector<std::uint32_t> rxn = any_values(any_count(0, 20'000));
  std::ranges::sort(rxn);
  std::vector<Range> ranges;
  for (const std::uint32_t low : any_values(any_count()))
    ranges.push_back({low, std::max(low, low + low % 9)});
  const Table table(ranges, 170);
  const auto holds = [](Range range) {
    return [range](std::uint32_t value) { return range.low <= value && value <= range.high; };
  };

  for_each_library(simd_kernels, ULPGATE_IF_CUDA(cuda_kernels),
                   [&](const Kernels& kernels, Workspace& memory, const std::string&) {
                     auto* spans = memory.allocate<Span>(table.blocks().size());
                     auto* edges = memory.allocate<std::uint32_t>(table.edge_count());
                     auto* outside = memory.allocate<std::uint32_t>(1);
                     const std::uint32_t* items = memory.upload<std::uint32_t>(rxn);
                     kernels.spans(rxn.size(), items, table, spans, outside);
                     kernels.find(rxn.size(), items, table, edges);
                     const std::vector<std::uint32_t> places = download(memory, edges, table.edge_count());
                     std::vector<std::uint32_t> rest = rxn;
                     for (std::size_t block = 0; block < table.blocks().size(); ++block) {
                       const Range range = table.blocks()[block];
                       const Span span = download(memory, spans + block, 1)[0];
                       RC_ASSERT(span.start == std::ranges::lower_bound(rxn, range.low) - rxn.begin());
                       RC_ASSERT(span.count == std::ranges::count_if(rxn, holds(range)));
                       RC_ASSERT(places[2 * block] == (span.count == 0 ? 0 : span.start + 1));
                       if (block < ranges.size())
                         RC_ASSERT(places[2 * block + 1] == (span.count == 0 ? 0 : span.start + span.count));
                       std::erase_if(rest, holds(range));
                     }
                     RC_ASSERT(download(memory, outside, 1)[0] == rest.size());
                   });
}

RC_GTEST_PROP(EdgesLaws, TheSortednessCheckFindsTheFirstDescent, ()) {
  std::vector<std::uint32_t> rxn = any_values(any_count(0, 600));
  std::sort(rxn.begin(), rxn.begin() + static_cast<std::ptrdiff_t>(std::min(rxn.size(), any_count(0, 900))));
  for_each_library(
      simd_kernels, ULPGATE_IF_CUDA(cuda_kernels),
      [&](const Kernels& kernels, Workspace& memory, const std::string&) {
        auto* index = memory.allocate<std::uint32_t>(1);
        kernels.sorted_until(rxn.size(), memory.upload<std::uint32_t>(rxn), index);
        RC_ASSERT(download(memory, index, 1)[0] == std::ranges::is_sorted_until(rxn) - rxn.begin());
      });
}

TEST(EdgesSweep, HasEverySubsetAndTheClassicScanGetsMostWrong) {
  constexpr std::array<double, 11> class_starts{0, 11, 46, 50, 91, 92, 800, 802, 818, 839, 900};
  std::set<std::size_t> seen;
  std::size_t wrong = 0;
  for (std::uint32_t index = 0; index < subsets; ++index) {
    const std::vector<double> values =
        NamedCall::draw("edges.find/u32", 1, index, "every subset of blocks and gaps")["rxn"];
    std::size_t subset = 0;
    for (const double value : values)
      subset |= std::size_t{1} << (std::ranges::upper_bound(class_starts, value) - class_starts.begin() - 1);
    seen.insert(subset);
    const std::vector<std::uint32_t> rxn(values.begin(), values.end());
    std::array<std::uint32_t, 11> places{};
    classic_find(rxn.size(), rxn.data(), places.data());
    wrong += std::ranges::equal(places, reference::reaction_edges(values)) ? 0 : 1;
  }
  EXPECT_EQ(seen.size(), 2047U);
  EXPECT_EQ(wrong, 1953U);
}

TEST(EdgesLibrary, RefusesWhatItCannotRepresent) {
  EXPECT_THROW(Table({{5, 4}}), std::invalid_argument);
  std::array<std::uint32_t, 11> places{};
  EXPECT_THROW(simd_kernels().find(std::size_t{1} << 32U, nullptr, Table::standard(), places.data()),
               std::length_error);
}

}  // namespace
}  // namespace ulpgate::edges

// Budgets, domains and waivers change what they name and no more, and a mistake in one is named.
#include <ulpgate/engine/files/config.hpp>

#include <gmock/gmock.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/engine/testing/toys.hpp>

namespace ulpgate::toys {
namespace {

Result judge_with(const std::string& text, const std::string& backend) {
  Catalog configured = make_catalog();
  apply_config(text, "ulpgate.toml", configured);
  return judge("toy.scale", {backend}, {.catalog = &configured});
}

TEST(Config, SetsABudgetForOneRegion) {
  const std::string entry = "[[budget]]\noperation = 'toy.scale'\nerror = 3000\nregion = ";
  EXPECT_EQ(judge_with(entry + "'x > 0.5'", "above-cutoff").status, Status::pass);
  EXPECT_EQ(judge_with(entry + "'x < 0.5'", "above-cutoff").status, Status::fail);
}

TEST(Config, SetsABudgetForOneOutputOrBackend) {
  // The kernel is one ulp off in `half`, and exact in `negative`.
  for (const auto& [narrowing, status] : {std::pair("output = 'half'", Status::fail),
                                          {"output = 'negative'", Status::pass},
                                          {"backend = 'good-by-lane'", Status::fail},
                                          {"backend = 'by-lane'", Status::pass}}) {
    Catalog configured = make_catalog();
    apply_config(std::string("[[budget]]\noperation = 'array.pair'\nerror = 0\n") + narrowing, "",
                 configured);
    EXPECT_EQ(judge("array.pair", {"good-by-lane"}, {.catalog = &configured}).status, status) << narrowing;
  }
}

// The cut-off's own path has y = 0, and the domain leaves only y = 1 or more.
TEST(Config, ANarrowedDomainKeepsACutoffThatLiesInside) {
  Catalog own;
  Operation op = catalog().operation("array.add", Format::f32);
  op.quantities.push_back({"y", [](Item in) { return in[ArrayId{1}][0]; }});
  op.cutoff(ArrayId{0}, 1.5);
  own.add("mine", op, make_kernel(+[](std::size_t n, const float* from, float* to) {
            for (std::size_t i = 0; i < n; ++i) to[i] += from[i] == 1.5F ? 0 : from[i];
          }));
  apply_config("[[domain]]\noperation = 'array.add'\nquantity = 'y'\nmin = 1", "", own);
  EXPECT_EQ(finding_of(judge_here(own, "array.add").results.at(0), "accuracy").region, "x = 1.5");
}

TEST(Config, ShowsWhatANarrowedDomainExcludes) {
  for (const char* narrowing : {"quantity = 'x'\nmax = 0.5", "exclude = 'x > 0.5'"}) {
    const Result result = judge_with(
        std::string("[[domain]]\noperation = 'toy'\nformat = 'f64'\n") + narrowing, "above-cutoff");
    EXPECT_EQ(result.status, Status::pass) << result.reason;
    const auto above = std::ranges::find(result.regions, "x > 0.5", &RegionResult::name);
    ASSERT_NE(above, result.regions.end());
    EXPECT_EQ(above->coverage, Coverage::excluded);
  }
  EXPECT_EQ(judge_with("[[domain]]\noperation = 'toy.scale'\nquantity = 'x'\nmin = 5", "good").status,
            Status::inconclusive);
}

TEST(Config, NamesWhatItDoesNotKnow) {
  for (const auto& [text, message] : std::initializer_list<std::pair<const char*, const char*>>{
           {"[[budgets]]\n", "ulpgate.toml:1: unknown key 'budgets'; nearest: budget"},
           {"[budget]\n", "write [[budget]]"},
           {"[[budget]]\noperation = 'toy.scale'\neror = 3",
            "ulpgate.toml:3: unknown key 'eror'; nearest: error"},
           {"[[budget]]\noperation = 'toy.skale'\nerror = 3",
            "ulpgate.toml:2: no operation or family is named 'toy.skale'"},
           {"[[budget]]\noperation = 'toy.scale'\nerror = 3\nregion = 'tini'",
            "has no region 'tini'; nearest: tiny"},
           {"[[budget]]\noperation = 'toy.scale'\nerror = '3'", "needs a number for 'error'"},
           {"[[domain]]\noperation = 'toy.scale'\nquantity = 'y'\nmax = 1", "has no quantity 'y'"},
           {"[[waiver]]\noperation = 'toy.scale'\nceiling = 3", "needs 'reason'"},
           {"[[waiver]]\noperation = 'toy.scale'\nreason = 'known'", "needs a number for 'ceiling'"},
           {"[[waiver]]\noperation = 'toy'\nkind = 'acuracy'", "has no kind 'acuracy'; nearest: accuracy"},
           {"[[waiver]]\noperation = 'toy'\nregion = 'tini'", ":3: toy has no region 'tini'"},
           {"[[waiver]]\noperation = 'toy'\nformat = 'f65'", "has no format 'f65'"},
           {"[[waiver]]\noperation = 'toy'\nbackend = ''", "'backend' is empty"},
           {"[[waiver]]\noperation = 'toy'\nreason = ' '", "'reason' is empty"},
           {"[[waiver]]\noperation = 'toy'\nreason = 'known'\nceiling = nan", "needs a number"},
           {"[[waiver]]\noperation = 'toy'\nreason = 'known'\nceiling = -1", "0 or more"},
           {"[[budget]]\noperation = 'toy'\nerror = 3\nregion = ''", "'region' is empty"},
           {"[[budget]]\noperation = 'toy'\nerror = 3\nformat = ''", "'format' is empty"},
           {"\n= 3", "ulpgate.toml:2: "}}) {
    EXPECT_THAT([text = text] { judge_with(text, "good"); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(message)));
  }
}

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += text;
  return all;
}

TEST(Config, RefusesWhatIsPastALimit) {
  const std::string deep = repeated("a.", 100'000) + "a";
  for (const std::string& text :
       {deep + " = 1", "[" + deep + "]", "x = {" + deep + " = 1}", repeated("'a' . ", 100'000) + "a = 1",
        "x = '''a''''\n" + deep + " = 1", "x = \"\\\"\"\n" + deep + " = 1", repeated("a", 100'000) + " = 1",
        "[[budget]]\noperation = '" + deep + "'",
        repeated("[[budget]]\noperation = 'toy.scale'\nerror = 3\n", 1001)}) {
    EXPECT_THAT([&] { judge_with(text, "good"); },
                testing::ThrowsMessage<InputError>(testing::ContainsRegex("ulpgate.toml:[0-9]+: .*limit")));
  }
}

TEST(Config, TakesDotsInProseAndWaiversOfBrokenGuards) {
  const std::string dots(100, '.');
  Catalog configured = make_catalog();
  const std::string text = "# it's" + dots +
                           "\n[[waiver]]\noperation = 'toy'\nkind = 'crash'\nregion = 'any'\n" +
                           "ceiling = inf\nreason = \"\"\"a \"b\n" + dots + "\"\"\"";
  EXPECT_EQ(apply_config(text, "ulpgate.toml", configured).waivers.size(), 1);
}

}  // namespace
}  // namespace ulpgate::toys

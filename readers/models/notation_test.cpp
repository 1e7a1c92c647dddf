// Model strings in each program's notation, and those that have two readings or none.
#include <ulpgate/readers/models/notation.hpp>

#include <gmock/gmock.h>

#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/phylo/readers.hpp>

namespace ulpgate::phylo {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Values = std::vector<double>;

constexpr const char* plain = ">a\nAAACG\n>b\nAACTT\n";
constexpr const char* ambiguous = ">a\nAAACG\n>b\nR-CTT\n";

Model model_of(const std::string& text, const char* alignment = plain) {
  return read_stated_model({"m", text}, read_alignment({"a", alignment})).model;
}

void expect_refusals(std::initializer_list<std::pair<const char*, const char*>> refusals,
                     const char* alignment = plain) {
  for (const auto& [text, message] : refusals) {
    EXPECT_THAT(([&, text = text] { model_of(text, alignment); }),
                testing::ThrowsMessage<InputError>(testing::HasSubstr(message)))
        << text;
  }
}

TEST(ModelReader, ReadsBothNotations) {
  for (const char* text :
       {"GTR{1/4/1/1/4/1}+FU{0.1/0.2/0.3/0.4}+G4m{0.5}, noname = 1-898\n",
        "gtr{1, 4, 1, 1, 4}+G{0.5}+F{0.1,0.2,0.3,0.4}", "HKY{4}+F{0.1,0.2,0.3,0.4}+G4{5e-1}",
        "TN93{1/4/4}+FU{0.1/0.2/0.3/0.4}+G4{0.5}", "K80[1/4]+FU[.1/.2/.3/.4]+G[.5]"}) {
    const Model model = read_stated_model({"m", text}, {}).model;
    EXPECT_THAT(model.exchangeabilities, ElementsAre(1, 4, 1, 1, 4, 1)) << text;
    EXPECT_THAT(model.frequencies, ElementsAre(0.1, 0.2, 0.3, 0.4));
    EXPECT_EQ(model.alpha, 0.5);
  }
}

TEST(ModelReader, FollowsEachProgramsOrder) {
  for (const auto& [text, rates] :
       std::vector<std::pair<const char*, Values>>{{"K81{2/3/5}", {2, 3, 5, 5, 3, 2}},
                                                   {"K81{2,3}", {1, 2, 3, 3, 2, 1}},
                                                   {"K3P{2,3,5}", {5, 2, 3, 3, 2, 5}},
                                                   {"TrNef{2/3/5}", {2, 3, 2, 2, 5, 2}},
                                                   {"TPM2{2/3/5}", {2, 3, 2, 5, 3, 5}},
                                                   {"TPM3uf{2/3/5}+FC", {2, 3, 5, 2, 3, 5}},
                                                   {"TIM1{2/3/5/7}", {2, 3, 5, 5, 7, 2}},
                                                   {"TIM1{2,3,5}", {1, 2, 3, 3, 5, 1}},
                                                   {"TIM2{2/3/5/7}", {2, 3, 2, 5, 7, 5}},
                                                   {"TIM2{2,3,5}", {2, 3, 2, 1, 5, 1}},
                                                   {"TIM3{2/3/5/7}", {2, 3, 5, 2, 7, 5}},
                                                   {"TIM3{2,3,5}", {2, 3, 1, 2, 5, 1}},
                                                   {"TVMef{2/3/5/7/9}", {2, 3, 5, 7, 3, 9}},
                                                   {"DNA110020{2/3/5}+FE", {3, 3, 2, 2, 5, 2}},
                                                   {"110020{2,3}", {2, 2, 1, 1, 3, 1}},
                                                   {"HKY{4,2}+FC, all = 1-5", {4, 2, 4, 4, 2, 4}}}) {
    EXPECT_EQ(model_of(text).exchangeabilities, rates) << text;
  }
}

TEST(ModelReader, CountsAsEachProgramDoes) {
  const auto near = [](const Values& values) { return Pointwise(DoubleNear(1e-15), values); };
  for (const char* text :
       {"F81+F", "HKY{4}", "TIM2{2,3,5}", "HKY{1/4}+FC, noname = 1-5", "K80{1/4}+FC, p = 1-5\\2, 2, 4"})
    EXPECT_THAT(model_of(text).frequencies, near({0.5, 0.2, 0.1, 0.2})) << text;
  EXPECT_THAT(model_of("TIM2{2/3/5/7}").frequencies, testing::Each(0.25));
  EXPECT_THAT(model_of("HKY{1/4}+FC", ambiguous).frequencies, near({3.5 / 9, 2.0 / 9, 1.5 / 9, 2.0 / 9}));
  // IQ-TREE's rounds approach sharing R as A and G stand, 3 to 1.
  EXPECT_NEAR(model_of("HKY{4}+F", ambiguous).frequencies[0], 3.75 / 9, 1e-5);
  EXPECT_EQ(model_of("JC+IC", ambiguous).invariant, 0.2);
}

TEST(ModelReader, NamesBothReadings) {
  expect_refusals(
      {{"HKY{4,2}+F{.1,.2,.3,.4}", "to be 2, 4, 2, 2, 4, 2, and RAxML-NG takes them to be 4, 2, 4, 4, 2, 4"},
       {"K80{4}+F{.1,.2,.3,.4}", "IQ-TREE ignores +F"},
       {"JC+F", "IQ-TREE ignores +F"},
       {"F81", "IQ-TREE counts the frequencies, and RAxML-NG estimates them"},
       {"TIM2{2,3,5,5}", "IQ-TREE counts the frequencies, and RAxML-NG makes them equal"},
       {"TPM3{2,3}", "later versions"},
       {"JC+R2{0.4,0.6}", "for weights"}});
  expect_refusals({{"F81+F", "two readings: IQ-TREE counts the frequencies as 0.41"}}, ambiguous);
}

TEST(ModelReader, RefusesByName) {
  expect_refusals({{"LG+G4{1}", "LG is a protein model"},
                   {"Q.plant", "protein model"},
                   {"GY+F3X4", "GY is a codon model"},
                   {"UNREST", "not reversible"},
                   {"MIX{JC,HKY}", "mixtures"},
                   {"JC+ASC", "ascertainment"},
                   {"JC+G4", "needs its shape"},
                   {"JC+G0{1}", "between 1 and 1000"},
                   {"JC+I", "needs its proportion"},
                   {"JC+I{1}", "between 0 and"},
                   {"JC+R3", "needs 3 rates and weights"},
                   {"JC+R2{0/0}{1/1}", "no positive"},
                   {"JC+G{1}+R2{1/2}{1/1}", "exclude each other"},
                   {"GTR+FQ", "needs 5 or 6 rates"},
                   {"HKY{1/2}+G4{1}", "needs its frequencies"},
                   {"HKY{2}+FO", "estimates nothing"},
                   {"HKY{2}+F{0.3,0.3,0.3,0.3}", "sum to 1.2"},
                   {"JC, one = 1-3", "has 3 of the 5 sites"},
                   {"JC, one = 1-9", "a site from 1 to 5"},
                   {"JC, one = 1-2\nJC, two = 3-5", "partitions"}});
}

TEST(Printed, RestoresTrailingZerosFromTheList) {
  const auto roundings = [](std::initializer_list<const char*> texts) {
    std::vector<Printed> list;
    for (const char* text : texts) list.push_back(parse_printed(text).value_or(Printed{}));
    restore_trailing_zeros(list);
    Values values;
    for (const Printed& number : list) values.push_back(number.rounding);
    return values;
  };
  EXPECT_THAT(roundings({"0.304", "0.1055", "0.09008", "12"}),
              Pointwise(DoubleNear(1e-12), Values{5e-5, 5e-5, 5e-6, 5e-3}));
  EXPECT_THAT(roundings({"0.123456", "0.000001", "0"}), testing::Each(DoubleNear(5e-7, 1e-12)));
}

}  // namespace
}  // namespace ulpgate::phylo

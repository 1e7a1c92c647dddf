// Reports in the words of each version of a program. Whole runs are judged in tests/cli/test_runs.py.
#include <ulpgate/readers/runs/finished_run.hpp>

#include <gmock/gmock.h>

#include <ulpgate/core/error.hpp>

namespace ulpgate::phylo {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

FinishedRun run_of(const std::string& report) { return read_run({"report", report}, {}); }

void expect_refused(const std::string& report, const std::string& cause) {
  EXPECT_THAT([&] { run_of(report); }, testing::ThrowsMessage<InputError>(testing::HasSubstr(cause)))
      << report;
}

std::string phyml_report(const std::string& model, const std::string& lines) {
  return " oooooooo\n ---  PhyML v3.0  ---\n oooooooo\n\n. Sequence filename: \tr.phy\n\n. Tree topology "
         "search : \tSPRs\n"
         ". Model of nucleotides substitution: \t" +
         model + "\n. Number of taxa: \t5\n. Log-likelihood: \t-80.25000\n. Parcimony: \t9\n" + lines +
         "\n. Time used 0h0m2s\n. 2 seconds\n\n oooooooo\n Suggested citation:\n";
}

std::string iqtree_report(const std::string& model, const std::string& lines) {
  return "Input file name: r.fa\nInput data: 5 sequences with 40 nucleotide sites\n\nModel of "
         "substitution: " +
         model +
         "\n\nRate parameter R:\n  A-C: 1.0000\n  A-G: 3.0000\n  A-T: 1.0000\n  C-G: 1.0000\n  C-T: 3.0000\n "
         " G-T: 1.0000\n"
         "State frequencies: (equal frequencies)\nRate matrix Q:\n  A  -1  0.2  0.6  0.2\n" +
         lines +
         "\nMAXIMUM LIKELIHOOD TREE\n-----------------------\n\nLog-likelihood of the tree: -80.2500 (s.e. "
         "3.0000)\n";
}

TEST(PhymlReport, GammaCategoriesWithoutTheirRatesMayBeMeansOrMedians) {
  for (const std::string noun : {"categories", "classes"}) {
    const FinishedRun run = run_of(phyml_report("JC69", ". Discrete gamma model: Yes\n  - Number of " + noun +
                                                            ": 6\n  - Gamma shape parameter: 0.750\n"));
    EXPECT_EQ(run.stated.model.categories, 6);
    EXPECT_EQ(run.stated.model.alpha, 0.75);
    EXPECT_FALSE(run.stated.model.median);
    EXPECT_TRUE(run.may_use_medians);
  }
  const FinishedRun uniform = run_of(phyml_report("JC69", ". Discrete gamma model: No\n"));
  EXPECT_EQ(uniform.stated.model.alpha, HUGE_VAL);
  EXPECT_FALSE(uniform.may_use_medians);
}

TEST(PhymlReport, Version3Point0MarksFreeRatesByListingThem) {
  const Model model = run_of(phyml_report("JC69",
                                          ". Discrete gamma model: No\n  - Number of categories: 2\n"
                                          "  - Relative rate in class 1: 0.50000 [prop=0.800000]\n"
                                          "  - Relative rate in class 2: 3.00000 [prop=0.200000]\n"))
                          .stated.model;
  EXPECT_THAT(model.free_rates, ElementsAre(0.5, 3));
  EXPECT_THAT(model.free_weights, ElementsAre(0.8, 0.2));
}

TEST(PhymlReport, RatiosMeanWhatTheirVersionComputes) {
  const auto expect_ratios = [](const std::string& model, const std::string& lines, double purines,
                                double pyrimidines) {
    const std::string frequencies =
        "  - f(A)= 0.10000\n  - f(C)= 0.35000\n  - f(G)= 0.15000\n  - f(T)= 0.40000\n";
    EXPECT_THAT(run_of(phyml_report(model, lines + frequencies)).stated.model.exchangeabilities,
                Pointwise(DoubleNear(1e-12), {1.0, purines, 1.0, 1.0, pyrimidines, 1.0}))
        << lines;
  };
  const std::string one_ratio = ". Transition/transversion ratio: 5.000\n";
  const std::string two_ratios =
      ". Transition/transversion ratio for purines: 6.000\n"
      ". Transition/transversion ratio for pyrimidines: 2.000\n";
  for (const char* version : {"", ". Version: 20120412\n", ". Version: 3.2.20160530\n"}) {
    expect_ratios("TN93", two_ratios + version, 6, 2);
    expect_ratios("F84", one_ratio + version, 1 + 1.5 / 0.25, 1 + 1.5 / 0.75);
  }
  expect_ratios("TN93", two_ratios + ". Version: 3.3.20220408\n", 12, 4);
  expect_ratios("TN93", two_ratios + ". Version: 3.3.3:3.3.20190909-1\n", 4, 4);
  expect_ratios("F84", one_ratio + "\xE2\x80\xA2 Version: 3.3.20170530\n", 5, 5);
  EXPECT_THAT([&] { expect_ratios("F84", one_ratio + ". Version: 4.0\n", 5, 5); },
              testing::ThrowsMessage<InputError>(testing::HasSubstr("not known for PhyML '4.0'")));
}

TEST(PhymlReport, OfSeveralRandomStartsTheBestIsRead) {
  const auto start = [](const std::string& set, const std::string& lnl, const std::string& ratio) {
    return ". Sequence filename: r.phy\n. Data set: " + set +
           "\n. Random init tree: #1\n. Number of taxa: 5\n"
           ". Model of nucleotides substitution: K80\n. Log-likelihood: " +
           lnl + "\n. Transition/transversion ratio: " + ratio + "\n";
  };
  const FinishedRun run =
      run_of(start("#1", "-9.5", "2") + start("#1", "-8.5", "3") + start("#1", "-9.0", "4"));
  EXPECT_EQ(run.lnl, "-8.5");
  EXPECT_EQ(run.stated.model.exchangeabilities[1], 3);
  expect_refused(start("#1", "-9.5", "2") + start("#2", "-8.5", "3"), "several data sets");
}

TEST(PhymlReport, NoLineIsDropped) {
  EXPECT_EQ(run_of(phyml_report("JC69", ". Integrated length (IL) model: no\n")).lnl, "-80.25000");
  for (const auto& [lines, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {". Covarion switch rate: 0.5\n", "'Covarion switch rate' may change the model"},
           {". Integrated length (IL) model: yes\n", "integrated-length"},
           {". Transition/transversion ratio: 4.000\n", "'Transition/transversion ratio' may change"},
           {"  - Gamma shape parameter: 0.750\n", "'Gamma shape parameter' may change"},
           {". Discrete gamma model: Yes\n  - Gamma shape parameter: 0.750\n",
            "has no line 'Number of classes:'"},
           {". Discrete gamma model: Maybe\n", "expected Yes or No"},
           {". Proportion of invariant: 0.1\n. Proportion of invariant: 0.2\n",
            "'Proportion of invariant' may change"},
           {" - f(A)= 0.4\n - f(C)= 0.1\n - f(G)= 0.25\n - f(T)= 0.25\n", "JC69 has equal frequencies"}})
    expect_refused(phyml_report("JC69", lines), cause);
}

TEST(IqTreeReport, NoLineOrTermIsDropped) {
  const std::string uniform = "Model of rate heterogeneity: Uniform\n";
  const std::string gamma =
      "Model of rate heterogeneity: Gamma with 2 categories\nGamma shape alpha: 2\n"
      " Category  Relative_rate  Proportion\n  1  0.5  0.5\n  2  1.5  0.5\n";
  EXPECT_TRUE(run_of(iqtree_report("K2P{3e+00}+G2", gamma + "Relative rates are computed as MEDIAN of it.\n"))
                  .stated.model.median);
  expect_refused(iqtree_report("K2P+G2", gamma + "Relative rates are computed as MODE of it.\n"), "'MEAN'");
  expect_refused(iqtree_report("K2P", uniform + "Site weights: w.txt\n"),
                 "'Site weights' may change the model");
  expect_refused(iqtree_report("K2P", uniform + "Proportion of invariable sites: 0.3\n"),
                 "'Proportion of invariable sites'");
  expect_refused(iqtree_report("K2P+T{2}", uniform), "the term '+T'");
}

TEST(RaxmlReport, NoParameterIsDropped) {
  expect_refused(
      "RAxML-NG v. 1.2.2\n\n Rate heterogeneity: NONE\n Base frequencies (equal): 0.25 0.25 0.25 0.25\n"
      " Substitution rates (ML): 1 2 1 1 2 1\n Error rate (ML): 0.01\n\nFinal LogLikelihood: -80.25\n",
      "'Error rate (ML)' may change the model");
  expect_refused(
      "This is RAxML version 8.2.12\nDataType: DNA\nRAxML was called as follows:\nraxml -f e -m GTRGAMMA\n"
      "Final GAMMA  likelihood: -80.25\n\nModel Parameters of Partition 0\nalpha: 1\nbeta: 2\nrate A <-> C: "
      "1\n"
      "rate A <-> G: 2\nrate A <-> T: 1\nrate C <-> G: 1\nrate C <-> T: 2\nrate G <-> T: 1\n\n"
      "freq pi(A): 0.25\nfreq pi(C): 0.25\nfreq pi(G): 0.25\nfreq pi(T): 0.25\n",
      "'beta' may change the model");
}

}  // namespace
}  // namespace ulpgate::phylo

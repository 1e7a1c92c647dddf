// Reads PhyML's stats file, whose ratios mean different things from version to version.
#include <algorithm>
#include <cmath>

#include <ulpgate/readers/models/rate_categories.hpp>
#include <ulpgate/readers/runs/programs.hpp>

namespace ulpgate::phylo {
namespace {

constexpr double shortest_distance = 1e-8;
constexpr Printed one{1, 0};

// Up to 3.2, PhyML has a closed form for TN93 and F84. Those releases give a date as their version, or none.
bool has_closed_form(const RunText& text, const Labelled& model) {
  if (!text.has("Version:")) return true;
  const std::string_view version = text.field("Version:").text();
  if (version.starts_with("3.3")) return false;
  for (const std::string_view older : {"20", "v3.0", "3.0", "3.1", "3.2"}) {
    if (version.starts_with(older)) return true;
  }
  model.fail("the meaning of " + std::string(model.text()) + "'s ratios is not known for PhyML " +
             in_quotes(version));
}

// Until January 2022, PhyML 3.3 had no matrix for TN93. Its first releases give the day that they were built
// as their version, and are known by another line's wording.
bool lacks_tamura_nei(const RunText& text) {
  const Labelled version = text.field("Version:");
  return text.has("Unconstrained likelihood:") ||
         (version.has("3.3.20") && version.after("3.3.20").text() < "220119");
}

void read_tamura_nei(const RunText& text, bool is_closed_form, StatedModel& stated) {
  const Printed purines = text.field("Transition/transversion ratio for purines:").number();
  const Printed pyrimidines = text.field("Transition/transversion ratio for pyrimidines:").number();
  if (is_closed_form) return stated.set_exchangeabilities({one, purines, pyrimidines}, "010020");
  // PhyML 3.3 builds Q from kappa lambda for purines and kappa for pyrimidines, but prints both times
  // 2 / (1 + lambda).
  if (!(pyrimidines.value > 0)) text.fail("has a transition ratio of 0");
  const double kappa = (purines.value + pyrimidines.value) / 2;
  if (lacks_tamura_nei(text)) {
    stated.notes.emplace_back("this PhyML 3.3 computes HKY85 when asked for TN93, and so was this");
    return stated.set_exchangeabilities({one, {kappa, purines.rounding}}, "010010");
  }
  const double lambda = purines.value / pyrimidines.value;
  stated.set_exchangeabilities(
      {one, {kappa * lambda, purines.rounding * (1 + lambda) * (1 + lambda)}, {kappa, purines.rounding}},
      "010020");
  stated.notes.emplace_back(
      "PhyML 3.3 prints other ratios for TN93 than it uses, and those that it uses were worked out");
}

// Under F84 a class of bases with the share s has the ratio 1 + K / s. PhyML prints the mean of the two
// ratios.
std::vector<Printed> felsenstein_rates(Printed mean, const std::vector<Printed>& frequencies) {
  const auto ratio = [&](const Printed& first, const Printed& second) {
    const double other_share = first.value + second.value;
    return Printed{
        1 + 2 * (mean.value - 1) * other_share,
        2 * (mean.rounding * other_share + std::abs(mean.value - 1) * (first.rounding + second.rounding))};
  };
  return {one, ratio(frequencies[1], frequencies[3]), ratio(frequencies[0], frequencies[2])};
}

void read_substitutions(const RunText& text, StatedModel& stated) {
  constexpr std::string_view ratio = "Transition/transversion ratio:";
  const Labelled model = text.field("Model of nucleotides substitution:");
  const std::string_view name = model.text();
  const bool may_be_equal = name == "JC69" || name == "K80";
  std::vector<Printed> frequencies;
  if (!may_be_equal || text.has("f(")) frequencies = text.numbers("f(", {"A", "C", "G", "T"}, ")=");
  if (text.has("GTR relative rate parameters")) {
    stated.set_exchangeabilities(
        text.numbers("", {"A <-> C", "A <-> G", "A <-> T", "C <-> G", "C <-> T", "G <-> T"}, ""));
  } else if (name == "TN93") {
    read_tamura_nei(text, has_closed_form(text, model), stated);
  } else if (name == "F84" && has_closed_form(text, model)) {
    stated.set_exchangeabilities(felsenstein_rates(text.field(ratio).number(), frequencies), "010020");
  } else if (name == "K80" || name == "HKY85" || name == "F84") {
    stated.set_exchangeabilities({one, text.field(ratio).number()}, "010010");
    if (name == "F84")
      stated.notes.emplace_back("PhyML 3.3 computes HKY85 when asked for F84, and so was this");
  } else if (name != "JC69" && name != "F81") {
    model.fail("the model " + in_quotes(name) + " is not supported");
  }
  if (!may_be_equal) {
    stated.set_frequencies(frequencies);
  } else if (std::ranges::any_of(frequencies, [](const Printed& share) { return share.value != 0.25; })) {
    model.fail(std::string(name) + " has equal frequencies, and this run prints others");
  }
}

// Only the printed rates tell whether they are the classes' means or their medians.
bool are_medians(Model model, const std::vector<Printed>& rates) {
  const auto distance = [&](bool median) {
    model.median = median;
    const RateCategories categories(model);
    double sum = 0;
    for (std::size_t c = 0; c < rates.size(); ++c) sum += std::abs(categories.values[c] - rates[c].value);
    return sum;
  };
  return distance(true) < distance(false);
}

bool says_yes(const RunText& text, std::string_view label) {
  if (!text.has(label)) return false;
  const Labelled answer = text.field(label);
  const std::string word = lower_case(answer.text());
  if (word != "yes" && word != "no")
    answer.fail("expected Yes or No after " + in_quotes(label) + ", and found " + in_quotes(answer.text()));
  return word == "yes";
}

// PhyML 3.0 says "categories" and "prop", prints no Gamma rates, and marks free rates only by listing them.
void read_phyml_site_rates(const RunText& text, FinishedRun& run) {
  std::vector<Printed> rates;
  std::vector<Printed> weights;
  for (const Labelled& line : text.all("Relative rate in class")) {
    rates.push_back(line.after(":").number());
    weights.push_back(line.after(line.has("prop=") ? "prop=" : "freq=").number());
  }
  const bool is_gamma = says_yes(text, "Discrete gamma model:");
  const bool is_free = says_yes(text, "FreeRate model:") || (!is_gamma && !rates.empty());
  if (is_gamma || is_free) {
    const std::size_t classes =
        text.field(text.has("Number of categories:") ? "Number of categories:" : "Number of classes:")
            .count();
    if (rates.size() != classes && (is_free || !rates.empty()))
      text.fail("does not print the rate of each class");
    if (is_free) {
      run.stated.set_free_rates(rates, weights);
    } else if (const Printed shape = text.field("Gamma shape parameter:").number(); classes != 1) {
      run.stated.set_gamma(shape, classes, false);
      run.may_use_medians = rates.empty();
      run.stated.model.median = are_medians(run.stated.model, rates);
    }
  }
  if (text.has("Proportion of invariant:"))
    run.stated.set_invariant(text.field("Proportion of invariant:").number());
}

// The report ends at a rule of o's, before the citations.
void require_report_read(const RunText& text) {
  text.require_section_read("Sequence filename:", "oooo",
                            {"Sequence filename:",
                             "Data set:",
                             "Random init tree:",
                             "Starting tree number:",
                             "Tree topology",
                             "Initial tree:",
                             "Unconstrained ",
                             "Composite log-likelihood:",
                             "Parsimony:",
                             "Parcimony:",
                             "Tree size:",
                             "Nucleotides frequencies:",
                             "GTR relative rate parameters",
                             "Instantaneous rate matrix",
                             "[A-",
                             "aLRT ",
                             "Run ID:",
                             "Random seed:",
                             "Subtree patterns aliasing:",
                             "Version:",
                             "Time used"});
}

// After random starts PhyML 3.0 leaves a report for each, and the tree of the best.
RunText report_of_tree(const RunText& file) {
  const auto is_first_set = [](const Labelled& set) { return set.text() == "#1"; };
  if (file.all("Log-likelihood:").size() == 1) return file;
  if (!file.has("Random init tree:") || !std::ranges::all_of(file.all("Data set:"), is_first_set))
    file.fail("holds several data sets or trees; give a run on one");
  const std::vector<RunText> reports = file.parts("Sequence filename:");
  return *std::ranges::max_element(
      reports, {}, [](const RunText& report) { return report.field("Log-likelihood:").number().value; });
}

}  // namespace

FinishedRun read_phyml_run(const RunText& file) {
  const RunText text = report_of_tree(file);
  if (text.has("Model of amino acids substitution:")) text.refuse_kind("protein");
  if (text.has("Variance of branch lengths:") || says_yes(text, "Integrated length (IL) model:"))
    text.refuse_kind("integrated-length (--il)");
  FinishedRun run;
  run.program = "PhyML";
  run.lnl = text.field("Log-likelihood:").lnl();
  run.constant_rule = ConstantRule::some_taxon;
  run.shortest = shortest_distance;
  run.taxa = text.field("Number of taxa:").count();
  run.tree_files = text.renamed("_phyml_stats", "_phyml_tree");
  read_substitutions(text, run.stated);
  read_phyml_site_rates(text, run);
  require_report_read(text);
  return run;
}

}  // namespace ulpgate::phylo

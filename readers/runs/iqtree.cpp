// Reads IQ-TREE's .iqtree report.
#include <algorithm>
#include <filesystem>

#include <ulpgate/readers/runs/programs.hpp>

namespace ulpgate::phylo {
namespace {

// IQ-TREE prints four decimals, or four significant digits without their trailing zeros.
Printed to_four_places(Printed number) {
  constexpr double fourth_decimal = 5e-5;
  number.rounding = std::min(number.rounding, std::max(fourth_decimal, rounding_at_digits(number.value, 4)));
  return number;
}

std::vector<Printed> to_four_places(std::vector<Printed> numbers) {
  for (Printed& number : numbers) number = to_four_places(number);
  return numbers;
}

// Frequencies, invariant sites, Gamma rates and free rates are the terms whose values are read.
void require_known_terms(const Labelled& model) {
  const std::string_view name = model.text();
  bool is_in_braces = false;
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] == '{' || name[i] == '}') is_in_braces = name[i] == '{';
    if (is_in_braces || (name[i] != '+' && name[i] != '*')) continue;
    const std::string_view term = name.substr(i, name.find_first_of("+*{", i + 1) - i);
    if (term.find_first_of("FIGR") != 1) model.fail("the term " + in_quotes(term) + " is not supported");
  }
}

void require_supported(const RunText& text) {
  const Labelled input = text.field("Input data:");
  if (input.has("partitions")) text.refuse_kind("partitioned");
  if (input.has("amino-acid")) text.refuse_kind("protein");
  for (const char* kind : {"codon", "binary", "morphological", "PoMo"}) {
    if (input.has(kind)) text.refuse_kind(kind);
  }
  if (text.has("Mixture model of substitution:")) text.refuse_kind("mixture-model");
  const Labelled model = text.field("Model of substitution:");
  if (model.has("+ASC")) text.refuse_kind("ascertainment-corrected (+ASC)");
  if (model.has("+H") || model.has("*H")) text.refuse_kind("heterotachy (+H)");
  if (model.has("+E")) text.refuse_kind("sequencing-error (+E)");
  if (text.has("C-A:")) text.refuse_kind("non-reversible");
  if (text.field("State frequencies:").has("site specific")) text.refuse_kind("site-specific");
  require_known_terms(model);
}

void read_site_rates(const RunText& text, StatedModel& stated) {
  const Labelled kind = text.field("Model of rate heterogeneity:");
  if (kind.has("Invar"))
    stated.set_invariant(to_four_places(text.field("Proportion of invariable sites:").number()));
  if (kind.has("Gamma")) {
    constexpr std::string_view cut = "Relative rates are computed as";
    const bool median = text.has(cut) && text.field(cut).has("MEDIAN");
    if (text.has(cut) && !median) text.field(cut).after("MEAN");
    stated.set_gamma(to_four_places(text.field("Gamma shape alpha:").number()), kind.after(" with ").count(),
                     median);
  } else if (kind.has("FreeRate")) {
    stated.set_free_rates(
        to_four_places(text.field("Site proportion and rates:").numbers(2 * kind.after(" with ").count())));
    // It prints the rates that it uses, and with fixed branch lengths their mean need not be 1.
    stated.model.unit_mean = false;
  } else if (kind.text() != "Uniform" && kind.text() != "Invar") {
    kind.fail("the rate model " + in_quotes(kind.text()) + " is not supported");
  }
}

// With fixed branch lengths, IQ-TREE keeps the parameters of a last round that gained less than its epsilon,
// and prints the lnL of the round before. Only the log says whether they were fixed, and the epsilon.
double unreported_gain(const RunText& text) {
  constexpr double default_epsilon = 0.01;
  constexpr std::string_view epsilon = "Estimate model parameters (epsilon =";
  const std::vector<std::string> paths = text.renamed(".iqtree", ".log");
  if (paths.empty() || !std::filesystem::is_regular_file(paths[0])) return default_epsilon;
  const TextFile file = TextFile::read(paths[0]);
  const RunText log(file);
  if (!log.has("Command:") || !log.has(epsilon)) return default_epsilon;
  const auto fixes_lengths = [](const std::string& word) { return word == "-blfix" || word == "-fixbr"; };
  if (std::ranges::none_of(log.field("Command:").words(), fixes_lengths)) return 0;
  return std::max(log.field(epsilon).number().value, 0.0);
}

}  // namespace

FinishedRun read_iqtree_run(const RunText& text) {
  require_supported(text);
  const Labelled input = text.field("Input data:");
  FinishedRun run;
  run.program = "IQ-TREE";
  run.lnl = text.field("Log-likelihood of the tree:").lnl();
  run.unreported_gain = unreported_gain(text);
  run.taxa = input.count();
  run.sites = input.after(" with ").count();
  run.tree_files = text.renamed(".iqtree", ".treefile");
  if (text.has("Tree in newick format:")) run.tree_text = text.line_after("Tree in newick format:").text();
  run.stated.set_exchangeabilities(
      to_four_places(text.numbers("", {"A-C", "A-G", "A-T", "C-G", "C-T", "G-T"}, ":")));
  if (!text.field("State frequencies:").has("equal frequencies"))
    run.stated.set_frequencies(to_four_places(text.numbers("pi(", {"A", "C", "G", "T"}, ") =")));
  read_site_rates(text, run.stated);
  // The matrix Q, whose rows begin with a state, and the table of categories follow from what was read.
  text.require_section_read("Model of substitution:", "Log-likelihood of the tree:",
                            {"Rate parameter R:", "Rate matrix Q:", "A ", "C ", "G ", "T ", "Category "});
  return run;
}

}  // namespace ulpgate::phylo

// Reads RAxML's info file, after an evaluation or a search.
#include <fmt/format.h>

#include <algorithm>

#include <ulpgate/readers/runs/programs.hpp>

namespace ulpgate::phylo {
namespace {

constexpr std::size_t gamma_categories = 4;
constexpr std::string_view evaluation = "Final GAMMA  likelihood:";
constexpr std::string_view bootstrap_and_search = "Final ML Optimization Likelihood:";
constexpr std::string_view search = "Final GAMMA-based Score of best tree";
constexpr std::string_view last_optimisation = "Starting final GAMMA-based thorough Optimization on tree";

/// What only the command line says.
struct Flags {
  bool median = false;
  bool one_rate = false;
  bool site_categories = false;
};

Flags read_flags(const RunText& text) {
  const Labelled command = text.line_after("RAxML was called as follows:");
  const std::vector<std::string> words = command.words();
  const auto has_flag = [&](const char* flag) { return std::ranges::count(words, flag) > 0; };
  const std::string model = command.after(" -m").words().empty() ? "" : command.after(" -m").words()[0];
  if (text.has("Partition: 1")) text.refuse_kind("partitioned");
  const std::string data(text.field("DataType:").text());
  if (data != "DNA") text.refuse_kind(data == "AA" ? "protein" : in_quotes(data));
  if (model.starts_with("ASC_") || command.has("--asc-corr"))
    text.refuse_kind("ascertainment-corrected (ASC_)");
  if (has_flag("-a")) text.refuse_kind("site-weighted (-a)");
  return {has_flag("-u"), has_flag("-V"), model.find("CAT") != std::string::npos};
}

// After -f e and -f a.
void read_final_model(const RunText& text, const Flags& flags, StatedModel& stated) {
  stated.set_exchangeabilities(
      text.numbers("rate ", {"A <-> C", "A <-> G", "A <-> T", "C <-> G", "C <-> T", "G <-> T"}, ":"));
  stated.set_frequencies(text.numbers("freq pi(", {"A", "C", "G", "T"}, "):"));
  if (!flags.one_rate) stated.set_gamma(text.field("alpha:").number(), gamma_categories, flags.median);
  if (text.has("invar:")) stated.set_invariant(text.field("invar:").number());
  // With one rate for all sites, the shape that it prints is not used.
  if (constexpr std::string_view heading = "Model Parameters of Partition"; text.has(heading))
    text.require_paragraph_read(heading, {"Tree-Length:", "alpha:"});
}

// A search prints a line of parameters for each inference, and then optimises them again for the best tree.
void read_search_model(const RunText& text, const Flags& flags, StatedModel& stated) {
  const std::vector<Labelled> inferences = text.all("alpha[0]:");
  const std::size_t best = text.field(last_optimisation).count();
  if (best >= inferences.size())
    text.fail(fmt::format("does not print the parameters of inference {}", best));
  const Labelled& line = inferences[best];
  stated.set_exchangeabilities(line.after("ac ag at cg ct gt:").numbers(6));
  const Labelled matrix = text.field("Substitution Matrix:");
  if (line.has("base freqs[0]:")) {
    stated.set_frequencies(line.after("base freqs[0]:").numbers(4));
  } else if (!matrix.has("JC69") && !matrix.has("K80")) {
    stated.set_frequencies(text.field("Base frequencies:").numbers(4), false);
  }
  if (!flags.one_rate) stated.set_gamma(line.number(), gamma_categories, flags.median);
  if (line.has("invar[0]:")) stated.set_invariant(line.after("invar[0]:").number());
}

}  // namespace

FinishedRun read_raxml_run(const RunText& text) {
  const Flags flags = read_flags(text);
  FinishedRun run{.program = "RAxML", .constant_rule = ConstantRule::first_taxon};
  const bool is_evaluation = text.has(evaluation);
  // Its label says GAMMA, but the value rests on a rate for each site that is not printed.
  if (is_evaluation && flags.site_categories && !flags.one_rate)
    text.refuse_kind("per-site rate (-f e with GTRCAT)");
  if (is_evaluation || text.has(bootstrap_and_search)) {
    run.lnl = text.field(is_evaluation ? evaluation : bootstrap_and_search).lnl();
    read_final_model(text, flags, run.stated);
  } else {
    run.lnl = text.field(search).lnl();
    read_search_model(text, flags, run.stated);
    run.printing = flags.site_categories && !flags.one_rate ? Printing::under_other_rates
                                                            : Printing::before_last_optimisation;
    if (const Labelled start = text.field(last_optimisation); start.has("likelihood"))
      run.starting_lnl = start.after("likelihood").number().value;
  }
  run.tree_files = text.renamed("RAxML_info", is_evaluation ? "RAxML_result" : "RAxML_bestTree");
  for (const Labelled& path :
       text.all(is_evaluation ? "Final tree written to:" : "Best-scoring ML tree written to:"))
    run.tree_files.push_back(text.beside(path.text()));
  return run;
}

}  // namespace ulpgate::phylo

// Reads RAxML-NG's log, and its .bestModel file where the log has no parameters.
#include <filesystem>

#include <ulpgate/readers/models/named_models.hpp>
#include <ulpgate/readers/models/notation.hpp>
#include <ulpgate/readers/runs/programs.hpp>

namespace ulpgate::phylo {
namespace {

void require_supported_log(const RunText& text) {
  if (text.has("Partition 1:") ||
      (text.has("Alignment comprises") && text.field("Alignment comprises").count() > 1))
    text.refuse_kind("partitioned");
  if (text.has("site weights:")) text.refuse_kind("site-weighted");
  if (!text.has("Model:")) return;
  const Labelled model = text.field("Model:");
  if (model.has("+ASC")) text.refuse_kind("ascertainment-corrected (+ASC)");
  if (model.has("+M")) text.refuse_kind("custom-alphabet (+M)");
  // RAxML-NG 2 can choose the model itself, and is then told only the kind of data.
  const std::string name(model.text().substr(0, model.text().find_first_of("+{[")));
  if (name == "AA") text.refuse_kind("protein");
  if (name != "DNA" && lower_case(name) != "auto") model_named(name);
}

StatedModel read_printed_model(const RunText& text) {
  StatedModel stated;
  const Labelled frequencies = text.field("Base frequencies (");
  constexpr std::size_t amino_acids = 20;
  if (frequencies.after("):").numbers().size() == amino_acids) text.refuse_kind("protein");
  if (!frequencies.has("model)") && !frequencies.has("equal)"))
    stated.set_frequencies(frequencies.after("):").numbers(4));
  stated.set_exchangeabilities(text.field("Substitution rates (").after("):").numbers(6));
  if (text.has("P-inv (")) stated.set_invariant(text.field("P-inv (").after("):").number());
  const Labelled rates = text.field("Rate heterogeneity:");
  if (rates.has("GAMMA")) {
    stated.set_gamma(rates.after("alpha:").number(), rates.after("(").count(), rates.has("median"));
  } else if (rates.has("FREE")) {
    stated.set_free_rates(rates.after("weights&rates:").numbers(2 * rates.after("(").count()));
  } else if (!rates.has("NONE")) {
    rates.fail("the rate model " + in_quotes(rates.text()) + " is not supported");
  }
  text.require_paragraph_read("Rate heterogeneity:", {});
  return stated;
}

StatedModel read_best_model(const RunText& text, const Alignment& alignment) {
  for (const std::string& path : text.renamed(".log", ".bestModel")) {
    std::error_code unusable;
    if (std::filesystem::exists(path, unusable)) return read_stated_model(TextFile::read(path), alignment);
  }
  text.fail("does not print the model's parameters, and no .bestModel file is beside it");
}

}  // namespace

FinishedRun read_raxml_ng_run(const RunText& text, const Alignment& alignment) {
  require_supported_log(text);
  FinishedRun run;
  run.program = "RAxML-NG";
  run.lnl = text.field("Final LogLikelihood:").lnl();
  run.stated = text.has("Rate heterogeneity:") ? read_printed_model(text) : read_best_model(text, alignment);
  run.constant_rule = ConstantRule::single_state;
  run.tree_files = text.renamed(".log", ".bestTree");
  for (const Labelled& path : text.all("Best ML tree saved to:"))
    run.tree_files.push_back(text.beside(path.text()));
  // These lines begin with the time since the start.
  for (const Labelled& line : text.all("[")) {
    if (line.has("] Loaded alignment with ")) run.taxa = line.after(" with ").count();
  }
  return run;
}

}  // namespace ulpgate::phylo

// Tells which program wrote a run, checks it against the alignment, and finds its tree.
#include <ulpgate/readers/runs/finished_run.hpp>

#include <fmt/format.h>

#include <filesystem>

#include <ulpgate/core/error.hpp>
#include <ulpgate/readers/phylo/readers.hpp>
#include <ulpgate/readers/runs/programs.hpp>

namespace ulpgate::phylo {
namespace {

FinishedRun read_any_run(const RunText& text, const Alignment& alignment) {
  if (text.has("Input file name:") || text.has("Log-likelihood of the tree:")) return read_iqtree_run(text);
  if (text.has("RAxML-NG") || text.has("Final LogLikelihood:")) return read_raxml_ng_run(text, alignment);
  if (text.has("This is RAxML version")) return read_raxml_run(text);
  if (text.has("Partition ") && text.has("Log-likelihood")) text.refuse_kind("partitioned");
  if (text.has("Sequence filename:") && text.has("Log-likelihood:")) return read_phyml_run(text);
  text.fail("is not IQ-TREE's .iqtree, RAxML-NG's .raxml.log, RAxML's info file or PhyML's stats file");
}

void require_count(const RunText& text, std::size_t stated, std::size_t found, const char* noun,
                   const Alignment& alignment) {
  if (stated != 0 && stated != found)
    text.fail(fmt::format("is a run on {} {}, and {} has {}", stated, noun, alignment.file, found));
}

}  // namespace

FinishedRun read_run(const TextFile& file, const Alignment& alignment) {
  const RunText text(file);
  FinishedRun run;
  try {
    run = read_any_run(text, alignment);
  } catch (const std::domain_error& error) {
    text.fail(error.what());
  }
  run.file = file.name;
  if (alignment.sequences.empty()) return run;
  require_count(text, run.taxa, alignment.sequences.size(), "taxa", alignment);
  require_count(text, run.sites, alignment.sequences[0].codes.size(), "sites", alignment);
  return run;
}

Tree read_run_tree(const FinishedRun& run) {
  for (const std::string& path : run.tree_files) {
    std::error_code unusable;
    if (!std::filesystem::exists(path, unusable)) continue;
    // Only IQ-TREE holds a tree in its output, and only it leaves out twins.
    Tree tree = read_tree(TextFile::read(path));
    tree.omits_twins = !run.tree_text.empty();
    return tree;
  }
  if (run.tree_text.empty()) {
    throw InputError(run.file, fmt::format("the run's tree {}is not beside it; give it with --tree",
                                           run.tree_files.empty() ? "" : run.tree_files[0] + " "));
  }
  Tree tree = read_tree({run.file + "'s tree", run.tree_text});
  tree.omits_twins = true;
  return tree;
}

}  // namespace ulpgate::phylo

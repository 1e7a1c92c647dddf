// The table of DNA models, and the names of those that are refused.
#include <ulpgate/readers/models/named_models.hpp>

#include <algorithm>
#include <array>
#include <stdexcept>

#include <ulpgate/readers/text_file.hpp>

namespace ulpgate::phylo {
namespace {

using enum NamedModel::Frequencies;

struct Row {
  std::string_view classes;
  NamedModel::Frequencies frequencies;
  std::string_view iqtree_names;
  std::string_view raxml_ng_names;
};

// From IQ-TREE's model/modeldna.cpp and pll-modules' util/models_dna.c. They disagree on TIM1, TIM2 and TIM3.
// TPM2 and TPM3 have unequal frequencies in IQ-TREE 2.0, and equal ones in its later versions.
constexpr std::array<Row, 24> rows{{{"000000", equal, "jc jc69", "jc"},
                                    {"000000", unequal, "f81", "f81"},
                                    {"010010", equal, "k80 k2p", "k80"},
                                    {"010010", unequal, "hky hky85", "hky"},
                                    {"010020", equal, "tne tnef trne trnef", "tn93ef trnef"},
                                    {"010020", unequal, "tn tn93 trn", "tn93 trn"},
                                    {"012210", equal, "k81 k3p tpm1", "k81 tpm1"},
                                    {"012210", unequal, "k81u k81uf k3pu k3puf tpm1u tpm1uf", "k81uf tpm1uf"},
                                    {"010212", by_version, "tpm2", ""},
                                    {"010212", equal, "", "tpm2"},
                                    {"010212", unequal, "tpm2u tpm2uf", "tpm2uf"},
                                    {"012012", by_version, "tpm3", ""},
                                    {"012012", equal, "", "tpm3"},
                                    {"012012", unequal, "tpm3u tpm3uf", "tpm3uf"},
                                    {"012230", equal, "time timef tim1e tim1ef", "tim1"},
                                    {"012230", unequal, "tim tim1", "tim1uf"},
                                    {"010232", equal, "tim2e tim2ef", "tim2"},
                                    {"010232", unequal, "tim2", "tim2uf"},
                                    {"012032", equal, "tim3e tim3ef", "tim3"},
                                    {"012032", unequal, "tim3", "tim3uf"},
                                    {"012314", equal, "tvme tvmef", "tvmef"},
                                    {"012314", unequal, "tvm", "tvm"},
                                    {"012345", equal, "sym", "sym"},
                                    {"012345", unequal, "gtr rev", "gtr"}}};

constexpr std::string_view protein_models =
    "blosum62 cprev dayhoff dcmut den flavi flu gtr20 hivb hivw jtt jtt-dcmut jttdcmut lg lg4m lg4x mtart "
    "mtinv "
    "mtmam mtmet mtrev mtver mtzoa pmb poisson protgtr rtrev stmtrev vt wag c10 c20 c30 c40 c50 c60";
constexpr std::string_view codon_models =
    "gy gy0k gy1kts gy1ktv gy2k mg mgk mg1kts mg1ktv mg2k ecm ecmk07 ecmrest ecms05 kosi07 schn05";

bool lists(std::string_view names, const std::string& name) {
  return !name.empty() && (" " + std::string(names) + " ").find(" " + name + " ") != std::string::npos;
}

// IQ-TREE takes any six digits, and RAxML-NG takes them after "DNA".
std::optional<NamedModel> model_of_digits(std::string name) {
  const bool is_raxml_ng = name.starts_with("dna");
  if (is_raxml_ng) name.erase(0, 3);
  if (name.size() != 6 || name.find_first_not_of("0123456789") != std::string::npos) return {};
  std::string digits = name;
  std::ranges::sort(digits);
  digits.erase(std::unique(digits.begin(), digits.end()), digits.end());
  for (char& digit : name) digit = static_cast<char>('0' + digits.find(digit));
  return NamedModel{name, !is_raxml_ng, is_raxml_ng};
}

std::string refusal(const std::string& name) {
  const std::string lower = lower_case(name);
  if (lists(protein_models, lower) || lower.starts_with("q.") || lower.starts_with("nq.") ||
      lower.starts_with("prot"))
    return name + " is a protein model, and protein data is not supported";
  if (lists(codon_models, lower.substr(0, lower.find('_'))))
    return name + " is a codon model, and codon data is not supported";
  if (lower == "mix") return "mixtures of substitution models are not supported";
  if (lists("unrest strsym", lower))
    return name + " is not reversible, and only reversible models are supported";
  return "the model " + in_quotes(name) +
         " is not supported; use a reversible DNA model such as JC, K80, F81, HKY, TN93, K81, TPM2, TIM, "
         "TVM, SYM or GTR";
}

}  // namespace

std::size_t NamedModel::rates() const {
  return static_cast<std::size_t>(std::ranges::max(classes) - '0') + 1;
}

std::string NamedModel::iqtree_classes() const {
  std::string order;
  for (const char digit : classes) {
    if (digit != classes.back() && order.find(digit) == std::string::npos) order += digit;
  }
  order += classes.back();
  std::string renumbered;
  for (const char digit : classes) renumbered += static_cast<char>('0' + order.find(digit));
  return renumbered;
}

NamedModel model_named(const std::string& name) {
  const std::string lower = lower_case(name);
  if (std::optional<NamedModel> model = model_of_digits(lower)) return *model;
  const auto* iqtree =
      std::ranges::find_if(rows, [&](const Row& row) { return lists(row.iqtree_names, lower); });
  const auto* raxml_ng =
      std::ranges::find_if(rows, [&](const Row& row) { return lists(row.raxml_ng_names, lower); });
  const bool in_iqtree = iqtree != rows.end();
  const bool in_raxml_ng = raxml_ng != rows.end();
  if (!in_iqtree && !in_raxml_ng) throw std::domain_error(refusal(name));
  if (!in_iqtree) iqtree = raxml_ng;
  if (!in_raxml_ng) raxml_ng = iqtree;
  return {std::string(iqtree->classes), in_iqtree, in_raxml_ng, iqtree->frequencies, raxml_ng->frequencies};
}

}  // namespace ulpgate::phylo

// Decides from a model string's spelling which program wrote it, and reads each term as that program does.
#include <ulpgate/readers/models/notation.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include <ulpgate/readers/models/counts.hpp>
#include <ulpgate/readers/models/named_models.hpp>
#include <ulpgate/readers/models/terms.hpp>
#include <ulpgate/readers/phylo/site_sets.hpp>

namespace ulpgate::phylo {
namespace {

using enum NamedModel::Frequencies;

constexpr std::size_t default_categories = 4;

enum class Notation { iqtree, raxml_ng, either };

bool is_one_of(const std::string& word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool is_supported(const Term& term) {
  if (term.stem == "g") return is_one_of(term.ending, {"", "m", "a"});
  if (term.stem == "r") return term.ending.empty();
  return !term.categories &&
         is_one_of(term.stem, {"gm", "ga", "f", "fc", "fu", "fo", "fq", "fe", "i", "iu", "io", "ic"});
}

std::string meaning_of(const Term& term) {
  if (term.stem.starts_with("asc")) return " (ascertainment bias correction)";
  if (term.stem == "f" && term.ending.starts_with('x')) return " (codon frequencies)";
  if (term.stem == "h") return " (heterotachy)";
  return term.stem.starts_with('b') ? " (the speed of one of several partitions)" : "";
}

std::string rates_text(const std::vector<Printed>& rates, const std::string& classes) {
  std::vector<double> six;
  for (const char digit : classes) six.push_back(rates[digit - '0'].value);
  return fmt::format("{}", fmt::join(six, ", "));
}

class ModelReader {
 public:
  ModelReader(const TextFile& file, const Alignment& alignment) : scanner_(file), alignment_(alignment) {
    if (std::ranges::count(file.text, '=') > 1) scanner_.fail("partitions are not supported");
  }

  StatedModel read() {
    try {
      read_terms();
      notation_ = whose_notation();
      read_exchangeabilities();
      if (const Term* invariant = find('i')) read_invariant(*invariant);
      if (const Term* gamma = find('g')) read_gamma(*gamma);
      if (const Term* free = find('r')) read_free_rates(*free);
      find('f') != nullptr ? read_frequencies(*find('f')) : imply_frequencies();
    } catch (const std::domain_error& error) {
      scanner_.fail(error.what());
    }
    return std::move(stated_);
  }

 private:
  const Term* find(char letter) const { return terms_.contains(letter) ? &terms_.at(letter) : nullptr; }

  [[noreturn]] void refuse_both(const std::string& iqtree, const std::string& raxml_ng,
                                const std::string& fix) const {
    scanner_.fail(
        fmt::format("this model has two readings: IQ-TREE {}, and RAxML-NG {}; {}", iqtree, raxml_ng, fix));
  }

  void read_terms() {
    matrix_ = read_term_name(scanner_);
    named_ = model_named(matrix_.name);
    read_lists(scanner_, matrix_);
    while (scanner_.accept('+')) {
      Term term = read_term_name(scanner_);
      if (!is_supported(term)) scanner_.fail("+" + term.name + meaning_of(term) + " is not supported");
      read_lists(scanner_, term);
      if (!terms_.try_emplace(term.stem[0], term).second)
        scanner_.fail("+" + term.name + " repeats an earlier term");
    }
    if (find('g') != nullptr && find('r') != nullptr) scanner_.fail("+G and +R exclude each other");
    has_partition_ = scanner_.accept(',');
    if (has_partition_) read_partition();
    if (scanner_.peek() != '\0') scanner_.fail("found " + scanner_.found() + " after the model");
  }

  // RAxML-NG's .bestModel file ends the model with its partition, as in ", noname = 1-898".
  void read_partition() {
    scanner_.word("=");
    if (!scanner_.accept('=')) scanner_.fail_to_find("a partition's name and '='");
    if (alignment_.sequences.empty()) {
      scanner_.word("");
      return;
    }
    const SiteSet sites = read_site_set(scanner_, alignment_.sequences[0].codes.size(), {});
    if (const auto covered = std::ranges::count(sites, true); covered != std::ssize(sites)) {
      scanner_.fail(
          fmt::format("the model's partition has {} of the {} sites of {}, and partitions are not supported",
                      covered, sites.size(), alignment_.file));
    }
  }

  bool only_iqtree_reads_it() const {
    const Term* free = find('r');
    return !named_.known_to_raxml_ng || (find('f') != nullptr && find('f')->stem == "fq") ||
           (free != nullptr && free->values().size() == 2 * free->categories.value_or(default_categories));
  }

  bool only_raxml_ng_reads_it() const {
    return !named_.known_to_iqtree || has_partition_ || std::ranges::any_of(terms_, [](const auto& entry) {
      const Term& term = entry.second;
      return is_one_of(term.stem, {"fu", "fe", "iu", "io", "ic", "gm", "ga"}) || !term.ending.empty() ||
             term.lists.size() == 2;
    });
  }

  // IQ-TREE leaves out the rate of GT's class, and RAxML-NG writes every rate between slashes.
  Notation whose_notation() const {
    if (named_.rates() > 1 && matrix_.values().size() + 1 == named_.rates()) return Notation::iqtree;
    const bool is_raxml_ng = only_raxml_ng_reads_it() || matrix_.has_slashes;
    if (is_raxml_ng == only_iqtree_reads_it()) return Notation::either;
    return is_raxml_ng ? Notation::raxml_ng : Notation::iqtree;
  }

  void read_exchangeabilities() {
    std::vector<Printed> rates = matrix_.values();
    if (rates.size() + 1 == named_.rates()) rates.push_back({1, 0});
    if (rates.size() != named_.rates()) {
      scanner_.fail(fmt::format("{} needs {} or {} rates in braces, and has {}; ulpgate estimates nothing",
                                matrix_.name, named_.rates() - 1, named_.rates(), rates.size()));
    }
    const std::string iqtree = rates_text(rates, named_.iqtree_classes());
    const std::string raxml_ng = rates_text(rates, named_.classes);
    if (iqtree != raxml_ng && notation_ == Notation::either) {
      refuse_both("takes AC, AG, AT, CG, CT and GT to be " + iqtree, "takes them to be " + raxml_ng,
                  "write GTR with all six");
    }
    if (iqtree != raxml_ng && notation_ == Notation::raxml_ng && !only_raxml_ng_reads_it()) {
      stated_.notes.push_back(
          fmt::format("the slashes say that the rates are in RAxML-NG's order: AC, AG, AT, CG, CT and GT are "
                      "{}, and not {} as in IQ-TREE's",
                      raxml_ng, iqtree));
    }
    stated_.set_exchangeabilities(rates,
                                  notation_ == Notation::iqtree ? named_.iqtree_classes() : named_.classes);
  }

  void imply_frequencies() {
    const std::string fix = "add +FQ or +FE for equal frequencies, +F for counted ones, or +F{a,c,g,t}";
    if (notation_ != Notation::raxml_ng && named_.in_iqtree == by_version)
      refuse_both("2.0 counts the frequencies of " + matrix_.name,
                  "and later versions of IQ-TREE make them equal", fix);
    if (notation_ == Notation::either && named_.in_iqtree == unequal)
      refuse_both("counts the frequencies",
                  named_.in_raxml_ng == equal ? "makes them equal" : "estimates them", fix);
    if (notation_ == Notation::raxml_ng && named_.in_raxml_ng == unequal)
      scanner_.fail("the model needs its frequencies, which RAxML-NG would estimate; " + fix);
    if (notation_ == Notation::iqtree && named_.in_iqtree == unequal) count_frequencies();
  }

  void read_frequencies(const Term& term) {
    const std::vector<Printed> values = term.values();
    if (is_one_of(term.stem, {"fq", "fe"})) {
      if (!values.empty()) scanner_.fail("+" + term.name + " means equal frequencies, and takes no values");
      return;
    }
    const bool is_counted = values.empty() && is_one_of(term.stem, {"f", "fc"});
    if (!is_counted && values.size() != 4)
      scanner_.fail("+" + term.name + " needs four frequencies in braces; ulpgate estimates nothing");
    const bool are_equal = !is_counted && std::ranges::count(values, values[0].value, &Printed::value) == 4;
    if (named_.in_iqtree == equal && notation_ != Notation::raxml_ng && term.stem != "fu" && !are_equal) {
      refuse_both(fmt::format("ignores +{} and keeps the frequencies of {} equal", term.name, matrix_.name),
                  "uses it", "leave it out, or name the model that has unequal frequencies");
    }
    is_counted ? count_frequencies() : stated_.set_frequencies(values);
  }

  const Alignment& alignment_to_count() const {
    if (alignment_.sequences.empty())
      scanner_.fail("the model has counted values, and there is no alignment");
    return alignment_;
  }

  void count_frequencies() {
    const std::vector<double> iqtree = iqtree_frequencies(alignment_to_count());
    const std::vector<double> raxml_ng = raxml_ng_frequencies(alignment_);
    const bool agree =
        std::ranges::equal(iqtree, raxml_ng, [](double a, double b) { return std::abs(a - b) < 1e-15; });
    if (!agree && notation_ == Notation::either) {
      refuse_both(fmt::format("counts the frequencies as {}", fmt::join(iqtree, ", ")),
                  fmt::format("as {}", fmt::join(raxml_ng, ", ")), "give them as +F{a,c,g,t}");
    }
    const bool is_iqtree = notation_ == Notation::iqtree;
    const std::vector<double>& counted = is_iqtree ? iqtree : raxml_ng;
    if (std::ranges::min(counted) == 0)
      scanner_.fail("a base never occurs, and a frequency of 0 is not supported");
    stated_.set_frequencies({{counted[0]}, {counted[1]}, {counted[2]}, {counted[3]}}, false);
    stated_.notes.push_back(fmt::format("the frequencies were counted{}: {:.6f}",
                                        agree       ? ""
                                        : is_iqtree ? " as IQ-TREE does"
                                                    : " as RAxML-NG does",
                                        fmt::join(counted, ", ")));
  }

  void read_invariant(const Term& term) {
    if (term.stem == "ic" && term.lists.empty()) {
      stated_.set_invariant({raxml_ng_invariant(alignment_to_count())});
      stated_.notes.push_back(
          fmt::format("the invariant sites were counted: {:.6f}", stated_.model.invariant));
      return;
    }
    if (term.values().size() != 1)
      scanner_.fail("+" + term.name + " needs its proportion in braces, as in +I{0.2}");
    stated_.set_invariant(term.values()[0]);
  }

  void read_gamma(const Term& term) {
    if (term.values().size() != 1)
      scanner_.fail("+" + term.name + " needs its shape in braces, as in +G4{0.5}");
    stated_.set_gamma(term.values()[0], term.categories.value_or(default_categories),
                      term.stem == "ga" || term.ending == "a");
  }

  void read_free_rates(const Term& term) {
    const std::size_t categories = term.categories.value_or(default_categories);
    const std::vector<Printed> first = term.values();
    if (term.lists.size() == 2 && first.size() == categories && term.lists[1].size() == categories) {
      stated_.set_free_rates(first, term.lists[1]);
    } else if (term.lists.size() == 1 && first.size() == 2 * categories) {
      stated_.set_free_rates(first);
    } else if (term.lists.size() == 1 && first.size() == categories) {
      if (notation_ != Notation::raxml_ng) {
        refuse_both("takes the list of +" + term.name + " for weights and estimates the rates",
                    "takes it for equally likely rates", "give both weights and rates");
      }
      stated_.set_free_rates(first, std::vector(categories, Printed{1, 0}));
    } else {
      scanner_.fail(
          fmt::format("+{} needs {} rates and weights: {{w1,r1,w2,r2,...}} or {{r1/r2/...}}{{w1/w2/...}}",
                      term.name, categories));
    }
    stated_.notes.emplace_back("the free weights were scaled to a sum of 1, and the rates to a mean of 1");
  }

  Scanner scanner_;
  const Alignment& alignment_;
  Term matrix_;
  NamedModel named_;
  /// By first letter.
  std::map<char, Term> terms_;
  bool has_partition_ = false;
  Notation notation_ = Notation::either;
  StatedModel stated_;
};

}  // namespace

StatedModel read_stated_model(const TextFile& file, const Alignment& alignment) {
  // RAxML-NG also takes square brackets, which the scanner would skip as comments.
  TextFile braced = file;
  std::ranges::replace(braced.text, '[', '{');
  std::ranges::replace(braced.text, ']', '}');
  return ModelReader(braced, alignment).read();
}

}  // namespace ulpgate::phylo

// An Operation: all that the gate knows about one function, whoever declared it. Every stage reads this.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <ulpgate/core/plain_errors.hpp>
#include <ulpgate/engine/declare/call.hpp>
#include <ulpgate/engine/declare/measures.hpp>
#include <ulpgate/engine/support/random.hpp>

namespace ulpgate {

/// How much of a call the reference sees at once. A map has one result an item, a reduction sums a term for
/// each item, and a whole-array operation sees everything, as one item. It only sets the count's Coupling.
enum class Kind { map, reduction, whole_array };

using Predicate = std::function<bool(Item)>;
using Generator = std::function<void(Random&, Draft)>;

/// A named kind of input. The first region of each scope is the realistic one: benchmarks run on it,
/// and it stands in when another cannot make a case.
struct Region {
  std::string name;
  /// Starts from zeros. The engine rounds what it writes, and then repairs it.
  Generator generate;
  Predicate contains;
  /// `Scope::call` sets the shared arrays, before any item is made.
  Scope scope = Scope::item;
  /// Never mixed with other regions, because its result would hide theirs.
  bool alone = false;
  /// The fewest cases at any effort, for a region that enumerates or feeds a pooled measure.
  std::size_t least_cases = 0;
  /// Gets no more than those, because its cases are very large, or are planned apart.
  bool only_least_cases = false;
  /// For a whole-array operation: the array's length, if the region needs to choose it.
  std::function<std::size_t(Random&)> count;
  /// Whether a sweep may miss it, as when a derived quantity never equals its cut-off exactly.
  bool optional = false;
  /// Its sums are so short or so exact that one lost term shows, so every long size is tried with it. Such
  /// regions of items and of shared arrays go together, in their order.
  bool exposes_terms = false;
  /// A case's index says where its deciding values lie, so rows of some lengths get a case for each place.
  bool walks = false;
  /// It aims at a value that is derived from whole rows, which no one input's range can keep away.
  bool aims_at_a_derived_value = false;
  /// Making a case computes all of its outputs, which no large call can afford.
  bool evaluates = false;
  /// No order of adding its values is exact, or nearly so. The tests of noise and bias need that.
  bool rounds_at_random = false;
};

/// A number that describes an input. Reports plot the error against its magnitude from `low` to `high`.
struct Quantity {
  std::string name;
  std::function<double(Item)> of;
  double low = 1e-8;
  double high = 1e2;
};

/// Inputs that depend on one number, along which a quantity passes its cut-off once.
struct Path {
  double from = 0;
  double to = 0;
  std::function<void(double, Draft)> place;
};

struct Cutoff {
  std::string quantity;
  double value = 0;
  std::function<Path(Random&)> path;
  /// How the value reads in region names, if not as a decimal.
  std::string label;
  Scope scope = Scope::item;
  /// The format in which a kernel compares with the value, if not the operation's.
  std::optional<Format> format;
  /// Whether a sweep may miss a side of it, as at an end of the domain.
  bool optional = false;
  /// The reference turns there, which says nothing of where a kernel branches.
  bool is_derived = false;
};

/// One comparison in a scalar reference's own code.
struct Branch {
  /// Such as "plain.c:12".
  std::string place;
  std::string text;
  /// The regions beside its turn, where it is false and where it is true. Empty if no turn was found.
  std::array<std::string, 2> regions;
  /// Such as "c1 = 0.004", if it turns at one value of one input.
  std::string turn;
  /// The part of its size by which an output changes with the branch alone, and that output.
  double jump = 0;
  std::string jumping_output;
};

/// For each branch: whether it is ever false on an item, and whether it is ever true.
using BranchesTaken = std::function<std::vector<std::array<bool, 2>>(Item)>;

struct Domain {
  std::string meaning = "finite inputs";
  Predicate contains = [](Item) { return true; };
  std::function<void(Draft)> repair = [](Draft) {};
};

struct Budget {
  std::string meaning;
  std::function<double(Item)> of;
  /// Added for each item of a reduction, unless the backend promises a compensated sum.
  double per_item = 0;
  /// It is the one that every operation starts with.
  bool is_default = false;
};

Budget at_most(double error);

/// A budget from the user's configuration. An empty backend or output means every one.
struct ConfiguredBudget {
  double error = 0;
  Predicate applies;
  std::string backend;
  std::string output;
  /// `applies` holds for every input.
  bool is_everywhere = false;
};

/// Less than the operation asks, which a backend may say is all that it promises.
struct WeakerContract {
  /// A plug-in chooses it by exporting `int ulpgate_NAME(void)`, which returns `value`.
  std::string name;
  int value = 0;
  std::string meaning;
  /// The items that are still judged.
  Predicate covers;
};

/// How far one result is from keeping a rule that has a tolerance.
struct Grade {
  /// What outputs of zero would do. They slip through if only the tolerance lets them. A later one outranks
  /// an earlier one.
  enum class Zeros { unsaid, meet_it, break_it, slip_through };

  double error = 0;
  /// Only for an error that is past the budget.
  std::string detail;
  Zeros zeros = Zeros::unsaid;
};

/// A condition on the raw outputs. Its name is the kind of the finding.
struct Rule {
  std::string name;
  std::string meaning;
  std::function<bool(Item input, Item output)> holds;
  /// A rule on the whole call is asked once, with item 0.
  Scope scope = Scope::item;
  /// In place of `holds`, for a rule on each result whose error counts like that of a value.
  std::function<Grade(Item input, Item output, double budget)> grade;
};

/// A mean over all cases of one region, such as a bias.
struct Pool {
  std::string name;
  std::string meaning;
  std::string region;
  double budget = 0;
  std::size_t least_samples = 0;
  /// One sample's standard deviation, which says when a single call is proof enough.
  double deviation = 1;
  /// Adds one item's samples, given its decoded outputs.
  std::function<void(Item output, std::span<const Wanted>, std::vector<double>& samples)> sample;
};

/// Writes one item's exact outputs, or its terms of a reduction. Returns false where the number type's
/// range did not suffice.
using Reference = std::function<bool(Item, std::span<Wanted>)>;

/// Inputs that depend on each other, such as a matrix and its inverse. The shrinker changes none of them
/// alone.
struct Tie {
  std::vector<ArrayId> arrays;
  /// Writes the simplest values that fit together, if there are any.
  std::function<void(Draft)> simplest;
};

/// A reference's plain runs on one call, whose values are numbered result by result.
class PlainRuns {
 public:
  virtual ~PlainRuns() = default;

  /// Empty where a kernel may take another branch, or the errors are too large to follow.
  virtual std::optional<PlainErrors> errors_of(std::size_t value) = 0;
  /// About the operations so far.
  virtual double work() const = 0;
};

/// What a kernel gave for one result, and the budget that it is held to.
struct Given {
  Item outputs;
  /// A large call's repeats come as their least and their greatest, and this is the other of those. In any
  /// other call it is `outputs` again.
  Item other_end;
  double budget = 0;
};

/// A reference that bounds its own error, and so needs no second precision to be believed. It works on a
/// whole call at once, and sets each value's scale, allowance and radius itself.
class BoundedReference {
 public:
  virtual ~BoundedReference() = default;

  /// Writes every result of the call in turn, as fast as it can. A radius may be infinite.
  virtual void screen(const Call& call, std::span<Wanted> wanted) const = 0;

  /// Evaluates the listed values again, at rising precision, until `suffices` accepts each or none is left.
  virtual void refine(const Call& call, std::span<const std::size_t> values,
                      const std::function<bool(std::size_t value)>& suffices,
                      std::span<Wanted> wanted) const = 0;

  /// Other answers to one result, each like `wanted` but for some values, that are right as well: what a
  /// signalling NaN may give, and what comes of landing on a pole. Only a result that has failed needs them.
  virtual std::vector<std::vector<Wanted>> other_answers(const Call& call, std::size_t result,
                                                         std::span<const Wanted> wanted) const = 0;

  /// Where a kernel has a choice, as among tied ranks: the answer to one result that goes with the outputs
  /// that it gave, in place of `wanted`. Empty if there is no choice. Only a result that has failed needs it.
  virtual std::vector<Wanted> answer_given(const Call& call, std::size_t result,
                                           std::span<const Wanted> wanted, const Given& given) const = 0;

  /// They refer to the call.
  virtual std::unique_ptr<PlainRuns> plain_runs(const Call& call) const = 0;
};

/// What a derived tolerance takes a kernel to compute in.
struct KernelArithmetic {
  Element compute = Element::f32;
  /// Such as "f32 with operands tf32".
  std::string name;
  /// What sets it apart from the plainest, such as "operands tf32".
  std::vector<std::string> statements;
  /// Which of those statements could change anything.
  bool has_bound = false;
  bool has_sum = false;
  bool has_matrix_product = false;
  /// Errors must also look like those of its plain runs.
  bool is_tested = false;
};

struct InputSpace;

/// For each output, how many positions are judged along each axis.
using Counts = std::vector<std::vector<std::size_t>>;

/// Everything that the gate knows about one operation in one format.
struct Operation {
  Operation(std::string operation_name, Format number_format, Kind kind = Kind::map);

  /// The count of items, which is every operation's first size. With arguments, also renames and bounds it.
  Extent items() const;
  Extent items(std::string size, std::size_t least = 0, std::size_t most = SizeSpec::unlimited);
  /// Declares a further size. A kernel takes all sizes first, in this order.
  Extent size(std::string size, std::size_t least = 0, std::size_t most = SizeSpec::unlimited);

  /// Declare arrays in the order of the kernel's arguments, inputs first. The shape of an input, and of a
  /// map's output, is that of one item. In a whole-array operation, a shape that names a size is the whole
  /// array's.
  ArrayId input(std::string array, const ArrayShape& shape = {}, std::optional<Element> element = {});
  ArrayId shared(std::string array, const ArrayShape& shape = {}, std::optional<Element> element = {});
  ArrayId output(std::string array, const ArrayShape& shape = {}, std::optional<Element> element = {});
  /// An output that the kernel writes over one of its inputs. Declare it after the other outputs.
  ArrayId update(ArrayId input);
  /// One number that a map writes for the whole call, after its other outputs. Only rules judge it.
  ArrayId total(std::string array, std::optional<Element> element = {});
  /// Says what the array that was declared last holds.
  void explain(std::string text) { arrays.back().meaning = std::move(text); }

  /// The kernel takes a stride after this array: the elements from one entry of its first axis to the next.
  void strided(ArrayId array, Element stride_type = Element::i64);
  /// Adds infinities or NaN to an input's domain, and a region for each. Call it after the first region.
  void admit(ArrayId array, const std::vector<double>& values);

  /// A region in which one single-number input is drawn from [low, high], and others come from the first.
  void uniform_region(std::string region, ArrayId array, double low, double high);
  /// The same for magnitudes in [low, high], with either sign where the domain allows.
  void logarithmic_region(std::string region, ArrayId array, double low, double high);
  void bit_pattern_region(std::string region, ArrayId array, double low, double high);
  /// The special values of several inputs are also tried in every pairing.
  void special_values_region(std::string region, ArrayId array);
  /// Fills these inputs, which have one scope, in turn with each of the patterns that break sums and maxima.
  void pattern_regions(const std::vector<ArrayId>& inputs, double smallest = 0x1p-30,
                       double largest = 0x1p15);
  /// A cut-off on a single-number input, which also becomes a quantity.
  void cutoff(ArrayId array, double value);

  const ArraySpec& operator[](ArrayId array) const { return arrays[static_cast<std::size_t>(array)]; }
  std::vector<ArrayId> arrays_of(Role role) const;
  /// The inputs that the regions of one scope fill.
  std::vector<ArrayId> inputs_in(Scope scope) const;
  /// The realistic region of a scope, or null if it has none yet.
  const Region* first_region(Scope scope) const;
  bool has_pool(std::string_view pool) const;
  /// The outputs that the reference gives and the measure judges: all but totals.
  std::vector<ArrayId> measured_outputs() const;
  const Quantity* find_quantity(std::string_view quantity) const;
  /// The name with the format, as in "stout.exp/f32".
  std::string key() const { return name + "/" + std::string(name_of(format)); }
  std::string family() const { return name.substr(0, name.find('.')); }

  /// Such a rule reads all values of a result, so no large call may sample them.
  bool has_graded_rule() const {
    return std::ranges::any_of(rules, [](const Rule& rule) { return rule.grade != nullptr; });
  }
  bool has_item_results() const { return sizes[0].coupling == Coupling::independent; }
  bool sums_items() const { return sizes[0].coupling == Coupling::summed; }
  /// Whether regions, the domain and the reference see one item at a time, so that items may repeat.
  bool splits_items() const { return sizes[0].coupling != Coupling::joint; }
  bool may_repeat(std::size_t size) const { return sizes[size].repeats || (size == 0 && splits_items()); }
  /// How many Items those see of a call.
  std::size_t views(const Sizes& of) const { return splits_items() ? of[0] : 1; }
  /// How many results a call has. A result is what the measure sees at once.
  std::size_t results(const Sizes& of) const { return has_item_results() ? of[0] : 1; }
  /// How many values one result holds. Fixed shapes need no sizes.
  std::size_t result_size(const Sizes& of = {1}) const;
  /// The sizes of what a call lists, if its items repeat after `distinct`.
  Sizes listed_sizes(const Sizes& of, std::size_t distinct) const {
    return splits_items() ? with_count(of, std::min(of[0], distinct)) : of;
  }
  Sizes sizes_of_one_item(const Sizes& of) const { return splits_items() ? with_count(of, 1) : of; }
  /// Whether any shape depends on a size, beyond the axis of the items.
  bool has_sized_shapes() const;
  /// The format in which an array's special values are drawn and its errors counted.
  Format array_format(ArrayId array) const;

  std::string name;
  Format format;
  std::string meaning;
  std::vector<ArraySpec> arrays;
  Domain domain;
  Measure measure = ulps();
  Budget budget = at_most(1);
  std::vector<Region> regions;
  std::vector<Quantity> quantities;
  std::vector<Cutoff> cutoffs;
  std::vector<Branch> branches;
  BranchesTaken branches_taken;
  /// Turns raw outputs into the values that they stand for, in place.
  std::function<void(Item input, Draft output)> decode;
  std::vector<Rule> rules;
  std::vector<Pool> pools;
  /// In order of rising precision; see `set_reference`.
  std::vector<Reference> references;
  /// The number of cases at standard effort.
  std::size_t cases = 24'000;
  /// Calls that every sweep makes first.
  std::vector<Call> known_cases;
  /// The part of the domain that a sweep or a search may try.
  Predicate allowed = [](Item) { return true; };
  /// What the user's configuration leaves of the domain. It holds all that is allowed.
  Predicate configured = [](Item) { return true; };

  /// Whether the configuration has changed `allowed`.
  bool narrowed = false;
  /// A later one overrides an earlier one, and all override `budget.of`.
  std::vector<ConfiguredBudget> configured_budgets;
  std::vector<SizeSpec> sizes{{"n"}};
  /// A condition that ties sizes together, such as one being a multiple of another.
  std::function<bool(const Sizes&)> sizes_fit = [](const Sizes&) { return true; };
  /// What a call costs the reference, in terms of MPFR arithmetic. Without it, each value counts as one.
  std::function<double(const Sizes&)> work;
  /// If the reference can give some outputs without the others: the operations that it then takes.
  std::function<double(const Sizes&, const Counts&)> work_of_part;
  /// The floating-point operations that a call needs, if they are known. They give `bench` its arithmetic
  /// peak.
  std::function<double(const Sizes&)> flops;
  /// The reference computes every value of a result, however few are judged.
  bool runs_reference_whole = false;
  /// Derives what the declaration has left out, when it enters a catalog.
  std::function<void(Operation&)> complete;
  /// The inputs that have a region of special values.
  std::vector<ArrayId> special_inputs;
  std::vector<WeakerContract> weaker_contracts;
  /// Whether the last two references are the ones of thousands of bits, which cancellation cannot fool.
  bool has_deep_references = false;
  /// Whether the first reference computes in the processor's own arithmetic.
  bool is_screened = false;
  /// Stands for `references`, where the reference bounds its own error.
  std::shared_ptr<const BoundedReference> bounded_reference;
  KernelArithmetic arithmetic;
  /// For each measured output, if they are known.
  std::vector<ValueRange> value_ranges;
  /// How many times as fast as MPFR the reference is on long calls, of which a sweep then has more.
  double reference_speed = 1;
  /// After so many crashes a sweep is abandoned, however little time they took.
  int most_crashes = std::numeric_limits<int>::max();
  /// For an operation whose inputs can be counted through.
  std::shared_ptr<const InputSpace> input_space;
  /// For an operation that is data: its text, and all that a worker needs to declare it again.
  std::string formula;
  std::string declaration;
  /// Changes with what that text means, so that no baseline outlives such a change.
  std::string digest;
  /// Whether the user can narrow the domain by a line in that text.
  bool takes_requirements = false;
  /// If not empty, the only backends that it is for. Prototypes that differ in their strides or types each
  /// have a declaration of their own, under one name.
  std::vector<std::string> backends;
  std::vector<Tie> ties;
  /// If not 0, a sweep keeps to this many shapes, since the kernel may be compiled for each.
  std::size_t most_shapes = 0;
  /// At most this many different cases lie in the domain, if that is known.
  std::optional<double> domain_size;
  /// Shared by the copies of one declaration.
  std::shared_ptr<const char> lineage = std::make_shared<const char>();
};

/// Throws InputError if the declaration is incomplete or contradicts itself.
void check_declaration(const Operation& operation);

}  // namespace ulpgate

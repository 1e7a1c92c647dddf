// The reference's parameters are written out as a prototype, and so are matched as a kernel's are.
#include <ulpgate/engine/formula/given_code.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <regex>

#include <ulpgate/core/error.hpp>
#include <ulpgate/core/lists.hpp>
#include <ulpgate/engine/declare/inputs.hpp>
#include <ulpgate/engine/formula/bind.hpp>
#include <ulpgate/engine/formula/tolerance.hpp>
#include <ulpgate/engine/generate/sizes.hpp>
#include <ulpgate/engine/generate/sweep.hpp>
#include <ulpgate/engine/scalar/tracked_reference.hpp>
#include <ulpgate/engine/scalar/turns.hpp>
#include <ulpgate/engine/source/library.hpp>
#include <ulpgate/reports/record/text.hpp>

namespace ulpgate::derived {
namespace {

using Of = BoundValue::Of;
using scalar::Parameter;
using scalar::Real;

// Any order of a kernel's sums and products then has room.
constexpr double room_below_overflow = 0x1p16;

/// What "plain.c:solve(tolerance = 1e-9)" says.
struct Choice {
  explicit Choice(const NamedFormula& named) {
    static const std::regex form(
        R"(\s*(.*?[^:]):(?!:)\s*([A-Za-z_][\w:]*(?:<[\w:\s,]*>)?)\s*(?:\((.*)\))?\s*)");
    static const std::regex value(R"(\s*(\w+)\s*=\s*([^,]+)(,|$))");
    std::smatch match;
    if (!std::regex_match(named.reference, match, form))
      throw InputError(
          fmt::format("a reference is a file and a function in it, as in plain.c:cholesky, and not '{}'",
                      named.reference));
    library = source::Library::of({match.str(1), match.str(2), named.cflags, named.folder});
    for (std::string rest = match.str(3); !rest.empty(); rest = match.suffix()) {
      if (!std::regex_search(rest, match, value, std::regex_constants::match_continuous))
        throw InputError(
            library->name,
            fmt::format("the brackets give values to parameters, as in (tolerance = 1e-9), and have '{}'",
                        rest));
      if (std::ranges::count(library->parameter_names, match.str(1)) == 0)
        throw InputError(library->name,
                         fmt::format("it has no parameter '{}'{}", match.str(1),
                                     formula::nearest_name(match.str(1), library->parameter_names)));
      constants[match.str(1)] = match.str(2);
    }
    for (std::size_t i = 0; i < library->parameter_names.size(); ++i) {
      if (library->parameters[i].numbers > 0 || constants.contains(library->parameter_names[i])) continue;
      throw InputError(
          library->name,
          fmt::format("its parameter '{}' must hold only floating numbers, or only integers; call "
                      "it from a function that takes such",
                      library->parameter_names[i]));
    }
  }

  std::string prototype() const {
    std::vector<std::string> parameters;
    for (std::size_t i = 0; i < library->parameter_names.size(); ++i) {
      const Parameter& own = library->parameters[i];
      const std::string& name = library->parameter_names[i];
      const bool is_pointer = own.is_array || own.is_written || own.numbers > 1;
      parameters.push_back(fmt::format("{}{} {}{}{}", is_pointer && !own.is_written ? "const " : "",
                                       own.is_integer ? "long" : "double", is_pointer ? "*" : "", name,
                                       constants.contains(name) ? " = " + constants.at(name) : ""));
    }
    // An integer may be a status or a count of steps, so what is returned counts only if an output needs it.
    return fmt::format("{} reference({})", library->parameters.back().numbers > 0 ? "long" : "void",
                       fmt::join(parameters, ", "));
  }

  std::shared_ptr<source::Library> library;
  std::map<std::string, std::string> constants;
};

class GivenCode final : public ScalarCode {
 public:
  GivenCode(const Choice& choice, const Signature& signature, const Operation& operation)
      : library_(choice.library), signature_(signature), arrays_(operation.arrays) {
    name = library_->name;
    branches = library_->branches;
    const Prototype prototype(choice.prototype(), name);
    for (const Match& match : match_by_name(prototype, signature.formula)) {
      Argument& argument = arguments_.emplace_back(
          Argument{.of = match.of, .axis = match.axis, .constant = match.declarator->constant.value_or(0)});
      argument.size = index_of(signature.formula.sizes(), match.name);
      if (match.array == nullptr) continue;
      argument.array = index_of(arrays_, match.name, &ArraySpec::name);
      argument.is_transposed = match.array->is_transposed;
      if (match.carries_array() && match.array->role != formula::Role::in)
        outputs_.push_back(arguments_.size() - 1);
      if (match.carries_array()) check(prototype, match, library_->parameters[arguments_.size() - 1]);
    }
    // Updates come last, and are known by the input that they overwrite.
    std::ranges::sort(outputs_, {}, [&](std::size_t argument) {
      return index_of(signature.outputs, arrays_[arguments_[argument].array].name, &ArraySpec::name);
    });
  }

  std::string run(scalar::Metered& machine, Item item, const Visitor& visit) const override {
    const std::shared_ptr<source::Instance> instance = library_->borrow();
    std::array<std::span<Real>, most_bound_parameters + 1> slots;
    for (std::size_t i = 0; i < arguments_.size(); ++i) slots[i] = filled(*instance, i, item);
    bool has_returned = false;
    std::string fault = instance->call(machine, has_returned);
    for (std::size_t output = 0; has_returned && output < outputs_.size(); ++output) {
      const std::span<const Real> values = slots[outputs_[output]];
      const Order order(arguments_[outputs_[output]], arrays_, item);
      for (std::size_t i = 0; i < values.size(); ++i) visit(values[order.in_the_reference(i)]);
    }
    return fault;
  }

  std::optional<std::size_t> branch_of(const scalar::Decision& decision) const override {
    return library_->branch_at(decision.site.at);
  }

  /// Whether it can be told how many items a call has.
  bool takes_many_items() const {
    bool knows_the_count = false;
    for (std::size_t i = 0; i < arguments_.size(); ++i) {
      const Argument& argument = arguments_[i];
      const bool has_items = argument.carries_array() && arrays_[argument.array].has_items;
      if (has_items && !library_->parameters[i].is_array) return false;
      knows_the_count |= (argument.of == Of::size && argument.size == signature_.formula.item_size()) ||
                         (has_items && library_->parameters[i].is_container);
    }
    return knows_the_count;
  }

 private:
  struct Argument {
    Of of = Of::nothing;
    std::size_t array = 0;
    std::size_t size = 0;
    std::size_t axis = 0;
    double constant = 0;
    bool is_transposed = false;

    bool carries_array() const { return of == Of::pointer || of == Of::number; }
  };

  /// The reference has each array as it is declared, even where the kernel's is column-major.
  struct Order {
    Order(const Argument& argument, const std::vector<ArraySpec>& arrays, Item item)
        : parts(arrays[argument.array].parts()), is_transposed(argument.is_transposed) {
      if (is_transposed) extents = arrays[argument.array].extents(item.call().sizes);
    }

    std::size_t in_the_reference(std::size_t offset) const {
      if (!is_transposed) return offset;
      const std::size_t rows = extents[extents.size() - parts];
      const std::size_t columns = extents[extents.size() - parts - 1];
      const std::size_t within = offset / parts % (rows * columns);
      return offset + parts * (within % rows * columns + within / rows) - parts * within;
    }

    std::size_t parts;
    bool is_transposed;
    std::vector<std::size_t> extents;
  };

  void check(const Prototype& prototype, const Match& match, const Parameter& parameter) const {
    const ArraySpec& array = arrays_[arguments_.back().array];
    if (parameter.is_integer && is_floating(array.element) && array.role == Role::input)
      prototype.source.fail(
          match.declarator->span,
          fmt::format("the reference takes '{0}' as an integer; declare it so, as in `{0}: i32`",
                      match.name));
    Sizes sizes(signature_.size_places.size() + 1, 2);
    const bool is_fixed = !array.is_sized() && (array.is_split || !array.has_items);
    if (parameter.is_array ? is_fixed && array.size(sizes) % parameter.numbers != 0
                           : !is_fixed || array.size(sizes) != parameter.numbers)
      prototype.source.fail(match.declarator->span,
                            fmt::format("the reference has {} for '{}', which does not fit its declaration",
                                        counted(parameter.numbers, "number"), match.name));
  }

  // The numbers from one entry of an axis to the next.
  std::size_t step_along(const Argument& argument, std::size_t axis, Item item) const {
    const ArraySpec& array = arrays_[argument.array];
    std::vector<std::size_t> extents = array.extents(item.call().sizes);
    if (argument.is_transposed) std::swap(extents[array.rank() - 1], extents[array.rank() - 2]);
    std::size_t step = 1;
    for (std::size_t later = axis + 1; later < extents.size(); ++later) step *= extents[later];
    return step;
  }

  std::span<Real> filled(source::Instance& instance, std::size_t place, Item item) const {
    const Argument& argument = arguments_[place];
    const Parameter& parameter = library_->parameters[place];
    if (!argument.carries_array()) {
      const bool is_null = argument.of == Of::constant && argument.constant == 0 && parameter.is_array;
      const std::span<Real> room =
          instance.room_for(place, is_null ? 0 : std::max(parameter.numbers, 1UL), 0, is_null);
      Real number = argument.constant;
      if (argument.of == Of::size)
        number = signature_.formula.sizes().empty() ? 1 : signature_.view_sizes(item.call())[argument.size];
      if (argument.of == Of::stride)
        number = step_along(argument, argument.axis, item) / arrays_[argument.array].parts();
      std::ranges::fill(room, number);
      return room;
    }
    const ArraySpec& array = arrays_[argument.array];
    const std::size_t count = array.seen_length(item.call().sizes);
    const std::span<Real> room = instance.room_for(
        place, count, array.rank() > 1 ? step_along(argument, array.rank() - 2, item) : count);
    const Order order(argument, arrays_, item);
    const bool is_input = array.role == Role::input;
    const std::span<const double> values =
        is_input ? item[ArrayId{argument.array}] : std::span<const double>();
    const std::span<const double> remainders =
        is_input ? item.remainders(ArrayId{argument.array}) : std::span<const double>();
    for (std::size_t i = 0; i < count; ++i) {
      Real& number = room[order.in_the_reference(i)];
      number.nearest = is_input ? values[i] : std::numeric_limits<double>::quiet_NaN();
      number.rest = remainders.empty() ? 0 : remainders[i];
      number.key = mix(argument.array, i);
      number.kind = !is_input                    ? Real::Kind::unwritten
                    : is_floating(array.element) ? Real::Kind::input
                                                 : Real::Kind::constant;
    }
    return room;
  }

  std::shared_ptr<source::Library> library_;
  Signature signature_;
  std::vector<ArraySpec> arrays_;
  /// The result comes last.
  std::vector<Argument> arguments_;
  /// Places among those, in the order of the operation's outputs.
  std::vector<std::size_t> outputs_;
};

std::string declaration_of(const std::string& name, const Parameter& parameter) {
  if (parameter.is_integer) return name + ": i32";
  if (parameter.is_complex) return name + ": complex";
  return parameter.numbers > 1 ? fmt::format("{}[{}]", name, parameter.numbers) : name;
}

// One list for each output. They are empty if the code does not end.
std::vector<std::vector<double>> sketched(const ScalarRuns& runs, const Call& call, std::size_t items) {
  std::vector<std::vector<double>> outputs(runs.outputs.size());
  const std::vector<std::size_t> starts = runs.starts(call);
  scalar::Sketch sketch;
  for (std::size_t item = 0; item < items; ++item) {
    std::size_t value = 0;
    runs.attempt(sketch, Item(call, item), [&](const Real& x) {
      outputs[std::ranges::upper_bound(starts, value++) - starts.begin() - 1].push_back(x.nearest);
    });
  }
  return outputs;
}

}  // namespace

NamedFormula with_declarations(NamedFormula named) {
  const Choice choice(named);
  static const std::regex declaration(R"((^|[;\n]|\xef\xbb\xbf)\s*(in|out|inout)\s)");
  if (std::regex_search(named.text, declaration)) return named;
  const source::Library& library = *choice.library;
  std::array<std::vector<std::string>, 2> declared;
  bool may_take_arrays = false;
  for (std::size_t i = 0; i < library.parameter_names.size(); ++i) {
    const Parameter& parameter = library.parameters[i];
    const std::string& name = library.parameter_names[i];
    if (choice.constants.contains(name)) continue;
    may_take_arrays |=
        parameter.is_array && (parameter.is_container || (parameter.numbers == 1 && !parameter.is_written));
    declared[parameter.is_written ? 1 : 0].push_back(declaration_of(name, parameter));
  }
  if (const Parameter& result = library.parameters.back(); result.numbers > 0)
    declared[1].push_back(
        declaration_of(std::ranges::count(library.parameter_names, "y") > 0 ? "result" : "y", result));
  const bool counts_an_array =
      std::ranges::any_of(library.parameters, &Parameter::is_array) &&
      std::ranges::any_of(declared[0], [](const std::string& one) { return one.ends_with("i32"); });
  if (may_take_arrays || counts_an_array || declared[0].empty() || declared[1].empty())
    throw InputError(
        library.name,
        "this is no function of single numbers, so declare its arrays, as in --formula 'in x[n]; out y[n]'");
  named.text = fmt::format("in {}; out {}{}{}", fmt::join(declared[0], ", "), fmt::join(declared[1], ", "),
                           named.text.empty() ? "" : "\n", named.text);
  return named;
}

SharedRuns given_runs(const Specification& specification, const Signature& signature,
                      const Operation& operation) {
  const formula::Precision& stated = signature.formula.precision();
  if (signature.formula.measure() != formula::Measure::derived ||
      !(stated.operands + stated.accumulate + specification.operands + specification.accumulate).empty())
    throw InputError(specification.formula.source,
                     "a reference in C or C++ takes no `measure`, `operands` or `accumulate`");
  return std::make_shared<const ScalarRuns>(
      std::make_shared<GivenCode>(Choice(specification.formula), signature, operation), operation);
}

bool treats_items_alone(const Specification& specification, const Signature& signature,
                        const Operation& operation) {
  if (!dynamic_cast<const GivenCode&>(*signature.runs->code).takes_many_items()) return true;
  const auto is_transposed = [](const formula::Array& array) {
    return array.is_transposed && array.axes.size() == 2;
  };
  if (operation.sizes[0].least > 1 || std::ranges::any_of(signature.formula.arrays(), is_transposed))
    return false;
  Operation whole(operation.name, operation.format);
  const Signature joint(specification, whole);
  const SharedRuns whole_runs = given_runs(specification, joint, whole);
  const Sweep sweep(operation, 0);
  const auto agrees = [&](std::uint32_t region, std::size_t count) {
    const bool is_shared = sweep.regions()[region].scope == Scope::call;
    const Call call = written_out(operation, sweep
                                                 .sample(is_shared ? sweep.realistic_region() : region,
                                                         std::min(count, operation.sizes[0].most), 0,
                                                         is_shared ? std::optional(region) : std::nullopt)
                                                 .call);
    if (!sizes_are_valid(operation, call.sizes)) return true;
    Call as_one = blank_call(whole, signature.formula_sizes(call.sizes));
    for (const ArrayId id : operation.arrays_of(Role::input)) as_one[id] = call[id];
    return std::ranges::equal(
        sketched(*signature.runs, call, call.count()), sketched(*whole_runs, as_one, 1),
        [](const auto& a, const auto& b) { return std::ranges::equal(a, b, same_value); });
  };
  constexpr std::size_t few = 9;
  constexpr std::size_t many = 1031;
  const std::vector<std::size_t> regions = places_below(sweep.regions().size());
  return agrees(sweep.realistic_region(), 2) && agrees(sweep.realistic_region(), many) &&
         std::ranges::all_of(
             regions, [&](std::size_t region) { return agrees(static_cast<std::uint32_t>(region), few); });
}

void use_given_code(const Specification& specification, const SharedDomain& domain, Operation& operation) {
  const Signature& signature = domain->signature;
  const scalar::Terms terms = terms_for(signature.compute, specification.flushes_subnormals);
  operation.meaning = "What " + signature.runs->code->name + " computes.";
  operation.digest =
      fmt::format("{:016x}", mix(mix(mix(0, operation.digest), Choice(specification.formula).library->digest),
                                 Choice(specification.formula).prototype()));
  set_work(*signature.runs, operation);
  judge_by(signature.runs,
           {terms, floor_of(signature), signature.formula.admits_nan(), signature.is_pointwise(), true},
           operation);
  add_branches(
      signature.runs, terms, [domain](Item item) { return domain->leaves_margins(item); },
      signature.is_pointwise() ? HUGE_VAL : terms.largest / room_below_overflow, operation);
}

}  // namespace ulpgate::derived

// Matches by name, in either case and with BLAS's names for strides, or else takes the inputs in order.
#include <ulpgate/engine/formula/bind.hpp>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

namespace ulpgate::derived {
namespace {

using Of = BoundValue::Of;

bool equal_but_for_case(const std::string& a, const std::string& b) {
  return std::ranges::equal(
      a, b, [](unsigned char x, unsigned char y) { return std::tolower(x) == std::tolower(y); });
}

bool is_integer(const CType& type) { return type.kind == CType::Kind::number && !is_floating(*type.element); }

class Matcher {
 public:
  Matcher(const Prototype& prototype, const formula::Formula& formula)
      : prototype_(prototype), formula_(formula) {
    for (const std::string& size : formula.sizes()) meanings_.push_back({size, {Of::size, size}});
    for (const formula::Array& array : formula.arrays())
      meanings_.push_back({array.name, {Of::pointer, array.name, nullptr, &array}});
    if (formula.sizes().empty()) meanings_.push_back({"n", {Of::size, "n"}});
    for (const formula::Array& array : formula.arrays()) {
      if (!array.axes.empty())
        meanings_.push_back({array.name + "_stride", {Of::stride, array.name, nullptr, &array}});
    }
    for (const Meaning& meaning : meanings_) names_.push_back(meaning.name);
    // As BLAS calls them.
    for (const formula::Array& array : formula.arrays()) {
      if (!array.axes.empty())
        meanings_.push_back({(array.axes.size() == 1 ? "inc" : "ld") + array.name,
                             {Of::stride, array.name, nullptr, &array}});
      for (std::size_t axis = 0; axis < array.axes.size(); ++axis)
        meanings_.push_back(
            {fmt::format("{}_stride{}", array.name, axis), {Of::stride, array.name, nullptr, &array, axis}});
    }
  }

  std::vector<Match> run() {
    for (const Declarator& parameter : prototype_.parameters) {
      Match match = meaning_of(parameter);
      match.declarator = &parameter;
      if (match.of == Of::pointer && !parameter.is_pointer) match.of = Of::number;
      check(match);
      matches_.push_back(match);
    }
    for (const Match& match : matches_) {
      const auto is_before = [&](const Match& other) {
        return other.of == Of::stride && other.array == match.array && other.axis + 1 == match.axis;
      };
      if (match.axis > 0 && std::ranges::none_of(matches_, is_before))
        fail(*match.declarator, fmt::format("the axis before this one needs a step too: {}_stride{}",
                                            match.name, match.axis - 1));
    }
    matches_.push_back(returned());
    for (const formula::Array& array : formula_.arrays()) {
      if (is_passed(array)) continue;
      prototype_.source.fail(
          prototype_.end, fmt::format("no parameter is named '{}', which is an {} of the formula", array.name,
                                      array.role == formula::Role::in ? "input" : "output"));
    }
    return matches_;
  }

 private:
  struct Meaning {
    std::string name;
    Match match;
  };

  [[noreturn]] void fail(const Declarator& declarator, const std::string& cause) const {
    prototype_.source.fail(declarator.span, cause);
  }

  bool is_passed(const formula::Array& array) const {
    return std::ranges::any_of(
        matches_, [&](const Match& match) { return match.carries_array() && match.array == &array; });
  }

  // Those that no other parameter has, and that a parameter of this type could stand for.
  std::vector<std::string> likely_names(const Declarator& parameter) const {
    std::vector<std::string> names;
    for (const Meaning& meaning : std::span(meanings_).first(names_.size())) {
      const bool is_count = meaning.match.of != Of::pointer;
      if (std::ranges::count(prototype_.parameters, meaning.name, &Declarator::name) == 0 &&
          (!is_count || is_integer(parameter.type)))
        names.push_back(meaning.name);
    }
    return names;
  }

  Match meaning_of(const Declarator& parameter) const {
    if (parameter.type.kind == CType::Kind::stream) return {Of::stream};
    auto found = std::ranges::find(meanings_, parameter.name, &Meaning::name);
    if (found == meanings_.end())
      found = std::ranges::find_if(
          meanings_, [&](const Meaning& one) { return equal_but_for_case(one.name, parameter.name); });
    if (found != meanings_.end()) return found->match;
    if (parameter.constant) return {parameter.text ? Of::text : Of::constant};
    if (equal_but_for_case(parameter.name, "info") && parameter.is_pointer && !parameter.is_const &&
        is_integer(parameter.type))
      return {Of::status};
    if (parameter.name == "stream" && parameter.is_pointer) return {Of::stream};
    // As in `float hypotf(float, float)`.
    if (std::ranges::all_of(prototype_.parameters, &std::string::empty, &Declarator::name) &&
        prototype_.parameters.size() == formula_.inputs().size()) {
      const formula::Array& array = formula_.arrays()[formula_.inputs()[matches_.size()]];
      return {Of::pointer, array.name, nullptr, &array};
    }
    if (parameter.name.empty())
      fail(parameter, fmt::format("this parameter needs a name: one of {}", fmt::join(names_, ", ")));
    fail(parameter,
         fmt::format("the formula has no '{}'{}. Rename it to one of {}, or give it a value, as in '{} = 0'",
                     parameter.name, formula::nearest_name(parameter.name, likely_names(parameter)),
                     fmt::join(names_, ", "), parameter.name));
  }

  void check(const Match& match) const {
    const Declarator& parameter = *match.declarator;
    const auto is_same = [&](const Match& other) {
      return other.name == match.name && (other.of == Of::stride) == (match.of == Of::stride) &&
             other.axis == match.axis;
    };
    if (!match.name.empty() && std::ranges::any_of(matches_, is_same))
      fail(parameter, "an earlier parameter already stands for this");
    if ((match.of == Of::size || match.of == Of::stride) && !is_integer(parameter.type))
      fail(parameter, fmt::format("'{}' is a {}, and needs an integer type", parameter.name,
                                  match.of == Of::size ? "size" : "stride"));
    if (match.of == Of::stride && parameter.constant)
      fail(parameter, "a stride cannot be a constant; to pass this value as it is, give it another name");
    if (parameter.type.kind == CType::Kind::nothing && !parameter.is_pointer)
      fail(parameter, "a parameter cannot be void");
    if (match.of == Of::constant && parameter.is_pointer && parameter.type.kind == CType::Kind::nothing &&
        *parameter.constant != 0)
      fail(parameter, "this pointer can only be given NULL");
    if (parameter.text && match.of != Of::text)
      fail(parameter, fmt::format("the formula has a '{}', which cannot be a string", parameter.name));
    if (parameter.is_column_major && (!match.carries_array() || match.array->axes.size() < 2))
      fail(parameter, "only an array of two or more axes can be column-major");
    if (!match.carries_array()) return;
    const bool is_written = match.array->role != formula::Role::in;
    if (is_written && (!parameter.is_pointer || parameter.is_const))
      fail(parameter, fmt::format("'{}' is an output, and needs a pointer that is not const", match.name));
    if (parameter.constant && (is_written || !match.array->axes.empty()))
      fail(parameter, "only a size or a single number can be a constant");
  }

  Match returned() const {
    const Declarator& function = prototype_.function;
    if (function.type.kind == CType::Kind::nothing || function.is_pointer)
      return {Of::nothing, "", &function};
    for (const formula::Array& array : formula_.arrays()) {
      if (array.role == formula::Role::out && !is_passed(array))
        return {Of::number, array.name, &function, &array};
    }
    if (!is_integer(function.type))
      fail(function,
           "every output has a parameter, so what this returns must be a status, which is an integer; write "
           "void to ignore it");
    return {Of::status, "", &function};
  }

  const Prototype& prototype_;
  const formula::Formula& formula_;
  std::vector<Meaning> meanings_;
  std::vector<std::string> names_;
  std::vector<Match> matches_;
};

}  // namespace

std::vector<Match> match_by_name(const Prototype& prototype, const formula::Formula& formula) {
  return Matcher(prototype, formula).run();
}

}  // namespace ulpgate::derived

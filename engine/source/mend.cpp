// A guess that is wrong only brings another error, which is then reported.
#include <ulpgate/engine/source/mend.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace ulpgate::source {
namespace {

// C++ cannot choose between an integer and a tracked number.
void convert_both_sides(Tokens& tokens, std::size_t question_mark) {
  // To the colon that goes with it, or to the end of the expression.
  const auto end_from = [&](std::size_t i) {
    for (int inner = 0; i + 1 < tokens.size(); i = std::max(i, tokens.partner(i)) + 1) {
      inner += tokens.text(i) == "?" ? 1 : tokens.text(i) == ":" ? -1 : 0;
      if (inner < 0 || tokens.is_one_of(i, {";", ",", ")", "]", "}"})) break;
    }
    return i;
  };
  const std::size_t colon = end_from(question_mark + 1);
  tokens[question_mark].rewritten += "ulpgate_lifted(";
  tokens[colon].rewritten = fmt::format("){}ulpgate_lifted(", tokens[colon].rewritten);
  tokens[end_from(colon + 1) - 1].rewritten += ")";
}

// The brace that opens the list or the block which has this token, or which it closes.
std::size_t brace_around(const Tokens& tokens, std::size_t token) {
  if (tokens.text(token) == "}") return tokens.partner(token);
  while (token > 0 && tokens.text(token) != "{") token = std::min(token, tokens.partner(token)) - 1;
  return token;
}

// So that no label of a switch lies within the scope of a variable.
bool enclose_cases(Tokens& tokens, std::size_t label) {
  const std::size_t open = brace_around(tokens, label);
  if (tokens[open].rewritten != "{") return true;
  tokens[open].rewritten += "{";
  tokens[tokens.partner(open)].rewritten += "}";
  for (std::size_t i = open + 1; i < tokens.partner(open); i = std::max(i, tokens.partner(i)) + 1) {
    if (!tokens.is_one_of(i, {"case", "default"})) continue;
    tokens[i].rewritten.insert(0, "}");
    while (i + 1 < tokens.partner(open) && tokens.text(i) != ":") ++i;
    tokens[i].rewritten += "{";
  }
  return true;
}

// As in {.y = 1, .x = 2}. The order is that of the first struct which has all those members.
bool order_designators(Tokens& tokens, std::size_t token) {
  std::vector<Stretch> entries = tokens.list_in(brace_around(tokens, token));
  std::erase_if(entries, [](Stretch entry) { return entry.first == entry.end; });
  for (std::size_t i = 0; i + 2 < tokens.size(); ++i) {
    const std::size_t open = tokens.text(i + 1) == "{" ? i + 1 : i + 2;
    if (tokens.text(i) != "struct" || tokens.text(open) != "{") continue;
    std::map<std::size_t, std::string> by_member;
    for (const Stretch entry : entries) {
      std::size_t member = open;
      while (member < tokens.partner(open) && tokens.text(member) != tokens.text(entry.first + 1)) ++member;
      for (std::size_t j = entry.first; j < entry.end && member < tokens.partner(open); ++j)
        by_member[member] += tokens[j].rewritten + " ";
    }
    if (by_member.size() < entries.size()) continue;
    auto next = by_member.begin();
    for (const Stretch entry : entries) {
      for (std::size_t j = entry.first; j < entry.end; ++j) tokens[j].rewritten.clear();
      tokens[entry.first].rewritten = next++->second;
    }
    return true;
  }
  return false;
}

}  // namespace

bool mend(Tokens& tokens, std::size_t token, std::string_view message) {
  if (message.starts_with("jump to case label")) return enclose_cases(tokens, token);
  if (message.starts_with("designator order")) return order_designators(tokens, token);
  if (tokens.text(token) != "?") return false;
  convert_both_sides(tokens, token);
  return true;
}

}  // namespace ulpgate::source

// Compares names as people mistype them.
#pragma once

#include <algorithm>
#include <cctype>
#include <numeric>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace ulpgate {

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

/// Edits that turn one name into the other. Swapping neighbours is one, and a change of case is free.
inline std::size_t edit_distance(std::string_view from, std::string_view to) {
  const std::string a = lower_case(from);
  const std::string b = lower_case(to);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> two_above = above;
    above = row;
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
        row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

/// "; nearest: a, b, c", for the end of an error message.
inline std::string suggest(std::string_view wrong, const std::vector<std::string>& known) {
  constexpr std::size_t most_suggestions = 3;
  std::set<std::pair<std::size_t, std::string>> nearest;
  for (const std::string& name : known) {
    nearest.emplace(edit_distance(wrong, name), name);
    if (nearest.size() > most_suggestions) nearest.erase(std::prev(nearest.end()));
  }
  std::string text;
  for (const auto& [distance, name] : nearest) text += (text.empty() ? "; nearest: " : ", ") + name;
  return text;
}

}  // namespace ulpgate

// Wording that all writers share.
#pragma once

#include <string>
#include <vector>

#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// Three significant digits, as in "2.61", "1500" and "1.2e6".
std::string short_number(double value);
/// To so many significant digits.
double rounded_to_digits(double value, int digits);
/// The same, on the side of `toward`.
double rounded_toward(double value, double toward, int digits);
/// With thousands separated, as in "24,000".
std::string grouped(std::uint64_t count);
/// Such as "1 case" and "2,048 cases".
std::string counted(std::uint64_t count, std::string_view noun);

/// Stray bytes become U+FFFD. The JSON library does this, so json.cpp defines it.
std::string valid_utf8(std::string_view text);
/// Valid UTF-8 on one line: control characters and stray bytes become U+FFFD.
std::string printable(std::string_view text);
/// One word of a POSIX shell.
std::string shell_word(std::string_view text);
/// A short part of a file's name.
std::string slug(std::string_view text);

std::string describe(const Waiver& waiver);
/// Such as "safe for x <= 88, which holds all realistic inputs (checked on 24,000 fresh cases)".
std::string describe(const SafeRange& range);
/// The sentence, and whether realistic inputs fail.
std::string headline_of(const Cause& cause);
/// Such as "2.61 / 8", or "exact" where only equality passes.
std::string error_against_budget(double error, double budget);
/// The same for a result, which keeps infinite errors apart: "2.61 / 8, and 40 not finite".
std::string worst_error_of(const Result& result);
/// Such as "accuracy in 'c1 < 0.004'".
std::string title_of(const Finding& finding);
/// The title, with how often it failed, how badly, and any waiver.
std::string summary_of(const Finding& finding);
/// Such as "NaN or infinite", for a kind of finding.
std::string symptom_of(const std::string& kind);
/// Such as "'a', 'b' and 3 more".
std::string listed(const std::vector<std::string>& names, std::size_t most);
/// Such as "12 %", and never "0 %" or "100 %" unless that is exact.
std::string percentage(double share);
/// Such as "n = 5", or "rows = 2, cols = 513".
std::string sizes_of(const Finding& finding);
/// Such as "its place and the call's size". Empty if the bits depend on nothing.
std::string dependences_of(const Invariance& invariance);
/// Such as "'tiny', 'huge'", or nothing.
std::string regions_that_are(Coverage coverage, const Result& result);
/// Such as "52 passed, 1 failed, 13 not run".
std::string status_counts(const Report& report);
/// The status of a result, with a mention of waivers where they made it pass.
std::string status_text(const Result& result);

/// Rows of cells in aligned columns. `alignment` has an 'l' or an 'r' for each column.
std::string align_columns(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

}  // namespace ulpgate

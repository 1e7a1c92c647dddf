// Puts any text through the whole formula library, for fuzzers and tests.
#pragma once

#include <string_view>

namespace ulpgate::formula {

/// For a fuzzer: parses and checks the text, then uses all that a Formula offers, at tiny sizes. Throws
/// InputError for a bad formula, and std::logic_error if the fast level and Arb contradict each other.
void exercise(std::string_view text);

}  // namespace ulpgate::formula

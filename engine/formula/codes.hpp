// Inputs that hold bits or codes. Their patterns are those of the values that they stand for.
#pragma once

#include <ulpgate/engine/formula/domain.hpp>
#include <ulpgate/reference/formula/evaluation.hpp>

namespace ulpgate::derived {

/// Any word of the range, each as likely as another.
double any_word(const Range& range, std::uint64_t bits);

/// How many codes one element holds, as a rule. It is a half where two bytes make one.
double codes_in_a_word(const Range& range);
/// Fills the words with the codes that are near these numbers, the first in the lowest bits. Where the codes
/// are too narrow for that to matter, equal numbers give equal words, and 0 gives 0.
void encode(const Range& range, std::span<const double> numbers, Random& random, std::span<double> words);

/// Whether all codes stand for swept magnitudes, or for what `also` names.
bool has_swept_codes(const Range& range, const formula::Also& also, std::span<const double> words);

/// For an output that holds bits: the integer of its type that has the value's lowest bits. No kernel rounds
/// such a word, so it keeps a bound only where a step may go either way.
void take_as_word(Element element, double budget, formula::Value& value);

}  // namespace ulpgate::derived

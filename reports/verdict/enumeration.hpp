// Adds up what counting through an operation's inputs showed.
#pragma once

#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// Whether every input was tried, and none was left undecided.
bool is_decided(const Enumeration& enumeration);
/// Whether every input of the domain was tried, and has a defined result and a bound.
bool is_judged_throughout(const Enumeration& enumeration);

/// Keeps the worse case, and of two equal ones the earlier.
void note_worst(Enumeration& enumeration, double error, std::uint64_t index);
void merge_into(Enumeration& enumeration, const Enumeration& other);

/// Sorts the failing ranges, and joins those with little between them until at most `most` are left.
void join_ranges(Enumeration& enumeration, std::size_t most);

}  // namespace ulpgate

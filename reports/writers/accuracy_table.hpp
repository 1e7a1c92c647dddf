// The error statistics of results, as a table for a page, a spreadsheet or a paper.
#pragma once

#include <ulpgate/reports/record/record.hpp>
#include <ulpgate/reports/writers/markup.hpp>

namespace ulpgate {

/// Results of one operation in one format, which all ran.
using Rivals = std::vector<const Result*>;

/// Appends a table, and returns how many rows it has. The brief one has only all inputs and the realistic
/// ones.
std::size_t add_accuracy_table(const Rivals& results, bool is_brief, Tag parent);

std::string accuracy_csv(const std::vector<Rivals>& operations);
/// Tables to `\input`, which need no package.
std::string accuracy_tex(const std::vector<Rivals>& operations);

}  // namespace ulpgate

#pragma once

#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// Why a finding's failures at found cut-offs are a change for the worse, or nothing. Only the cut-offs that
/// both runs tried can show a spread. At any other, a failure counts unless a fault that was known explains
/// it.
std::string worse_at_found_cutoffs(const Result& now, const Finding& finding, const Result& before,
                                   double factor);

/// A sentence, or nothing.
std::string remark_on_found_cutoffs(const Result& result);

}  // namespace ulpgate

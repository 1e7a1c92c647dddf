#pragma once

#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

/// Notes where a formula's findings are as large as rounding an intermediate to a narrow format would make
/// them.
void add_advice(const Operation& operation, Report& report);

}  // namespace ulpgate

// Notes on how a kernel's formula or contract could admit what it does, if it means to.
#pragma once

#include <ulpgate/engine/declare/operation.hpp>
#include <ulpgate/reports/record/record.hpp>

namespace ulpgate {

void add_advice(const Operation& operation, Report& report);

}  // namespace ulpgate

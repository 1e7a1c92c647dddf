// The one notation for the numbers that people read. Formulas, TOML, C and Python all read it back.
#pragma once

#include <string>

namespace ulpgate {

/// With the fewest digits that tell it from its neighbours, as in "0.25", "8388608", "1.12e12" and "2e-5".
std::string number_text(double value);
std::string number_text(float value);
/// To at most so many significant digits.
std::string number_text(double value, int digits);

}  // namespace ulpgate

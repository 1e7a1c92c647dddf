// The gate as a GoogleTest case.
#include <ulpgate/gtest.hpp>

#include "sinc.hpp"

// It fails, with the finding as its message, until the cut-off moves down to 0.008.
ULPGATE_TEST(Sinc, MeetsItsBudget, sinc_catalog())

#pragma once

// All that it takes to declare an operation, as <ulpgate/gate.hpp>. Link ulpgate::gate.
#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/declare/reference.hpp>

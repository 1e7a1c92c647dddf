// All that it takes to declare an operation, as <ulpgate/gate.hpp>. Link ulpgate::gate.
#pragma once

#include <ulpgate/engine/declare/catalog.hpp>
#include <ulpgate/engine/declare/reference.hpp>

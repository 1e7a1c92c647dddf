// The whole kernel library, as <ulpgate/kernels.hpp>. Link ulpgate::kernels.
#pragma once

#include <ulpgate/device/clover/kernels.hpp>
#include <ulpgate/device/common/chunks.hpp>
#include <ulpgate/device/edges/kernels.hpp>
#include <ulpgate/device/phylo/kernels.hpp>
#include <ulpgate/device/phylo/repeats.hpp>
#include <ulpgate/device/stout/kernels.hpp>
#include <ulpgate/device/stout/smearer.hpp>

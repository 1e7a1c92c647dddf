// The GPU, for a program of your own that has kernels on it. Link ulpgate::families.
#pragma once

#include <ulpgate/engine/gpu/cuda_device.hpp>

#pragma once

#include <cstdint>

// For explicit instantiation.
#define TILEMUL_FOR_EACH_SCALAR(X) X(float) X(double) X(std::uint32_t)

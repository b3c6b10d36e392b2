#pragma once

#include <tilemul/core/problem.hpp>

namespace tilemul::blas {

/// Carries out a call whose arguments are valid, and logs it under the routine's name.
template <class T>
void route(char const *routine, detail::Problem<T> const &problem);

} // namespace tilemul::blas

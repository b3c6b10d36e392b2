#pragma once

// Makes calls, and judges their results in wider arithmetic.

#include <library/support/call.hpp>

#include <string>

namespace tilemul::test {

/// Floats in (−1, 1), integers over the whole range.
template <class T>
T random_value(Random &random);

/// Random A and B, a poisoned C, alpha = 1 and beta = 0.
template <class T>
Call<T> make_call(Setup const &setup, Random &random);

/// Random in everything, with sides from 1 to `longest`. Alpha is never zero.
template <class T>
Call<T> random_call(Random &random, Index longest);

/// Describes the first fault in `result`, the C that `call` left, or returns an
/// empty string. Whatever the call must not write has to keep its bits.
template <class T>
std::string find_fault(Call<T> const &call, Matrix<OutputOf<T>> const &result);

template <class T>
bool same_bits(Matrix<T> const &x, Matrix<T> const &y);

} // namespace tilemul::test

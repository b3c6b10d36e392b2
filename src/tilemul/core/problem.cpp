#include <tilemul/core/problem.hpp>

#include <tilemul/core/errors.hpp>

namespace tilemul::detail {

Mode parse_any_mode(char const *mode) {
  constexpr char const *rule = R"(a mode must be "N", "T" or "C", not )";
  if (mode == nullptr)
    reject(rule, "a null pointer");
  switch (mode[0]) {
  case 'N':
  case 'n': return Mode::plain;
  case 'T':
  case 't': return Mode::transpose;
  case 'C':
  case 'c': return Mode::conjugate_transpose;
  default: reject(rule, '"', mode, '"');
  }
}

Conjugation hermitian_conjugation(char const *mode) {
  Mode const parsed = parse_mode(mode);
  if (parsed == Mode::transpose)
    reject(R"(the mode of a complex aah must be "N" or "C", not "T": call aat for Aᵀ·A)");
  return {parsed != Mode::plain, parsed == Mode::plain};
}

} // namespace tilemul::detail

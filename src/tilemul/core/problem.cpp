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

} // namespace tilemul::detail

#include <tilemul/core/problem.hpp>

#include <tilemul/core/errors.hpp>

namespace tilemul::detail {

bool is_transpose(char const *mode) {
  constexpr char const *rule = R"(a mode must be "N", "T" or "C", not )";
  if (mode == nullptr)
    reject(rule, "a null pointer");
  switch (mode[0]) {
  case 'N':
  case 'n': return false;
  case 'T':
  case 't':
  case 'C':
  case 'c': return true;
  default: reject(rule, '"', mode, '"');
  }
}

} // namespace tilemul::detail

#pragma once

#include <library/support/subjects.hpp>

#include <algorithm>
#include <optional>

namespace tilemul::test {

inline std::vector<Subject> forced_subjects_of(std::string_view path,
                                               std::optional<ScalarType> type = {}) {
  std::vector<Subject> subjects = forced_subjects();
  subjects.erase(std::remove_if(subjects.begin(), subjects.end(),
                                [&](Subject const &s) {
                                  return s.method.forced->path != path || (type && s.type != *type);
                                }),
                 subjects.end());
  return subjects;
}

} // namespace tilemul::test

#pragma once

// From the name of an execution space, which tests without Kokkos can hold, to an instance.

#include <tilemul/detail/spaces.hpp>

#include <stdexcept>
#include <string>
#include <vector>

namespace tilemul::test {

inline std::vector<std::string> built_space_names() {
  std::vector<std::string> names;
  detail::BuiltSpaces::for_each([&](auto tag) { names.emplace_back(decltype(tag)::type::name()); });
  return names;
}

template <class Function>
void with_space(std::string const &name, Function const &function) {
  bool found = false;
  detail::BuiltSpaces::for_each([&](auto tag) {
    using Space = typename decltype(tag)::type;
    if (name == Space::name()) {
      found = true;
      function(Space());
    }
  });
  if (!found)
    throw std::logic_error("no execution space " + name);
}

} // namespace tilemul::test

#pragma once

#include <app/results/case.hpp>

#include <string_view>
#include <vector>

namespace tilemul::app {

/// One item of --size: "1024", "64x64x1000000", "64:8192:x2" or "1000:4000:+1000".
std::vector<Shape> parse_sizes(std::string_view item);

} // namespace tilemul::app

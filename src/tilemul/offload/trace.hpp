#pragma once

#include <tilemul/offload/graph.hpp>

#include <string>
#include <string_view>

namespace tilemul::detail::offload {

/// The graph that a call ran, with its times. It has no tasks if nothing was multiplied.
///
/// A transfer includes its staging on the host. Allocate and free take next to no
/// time where the memory is kept between calls.
struct Trace {
  Tiling tiling;
  std::size_t device_bytes = 0; // allocated for tiles
  std::vector<Task> tasks;
};

std::string_view name(Kind kind);

/// Such as "upload A[0:2048, 1024:2048]" or "C[0:2048, 0:2048] += k[0:1024]".
std::string label(Task const &task);

/// How long any task of the kind was running. Kinds overlap, so these add up to
/// more than the call took.
double busy_seconds(Trace const &trace, Kind kind);

} // namespace tilemul::detail::offload

#include <tilemul/offload/trace.hpp>

#include <algorithm>
#include <array>

namespace tilemul::detail::offload {
namespace {

std::string range(Span span) {
  return std::to_string(span.first) + ":" + std::to_string(span.first + span.count);
}

} // namespace

std::string_view name(Kind kind) {
  constexpr std::array<std::string_view, 5> names{"allocate", "upload", "kernel", "download",
                                                  "free"};
  return names[std::size_t(kind)];
}

std::string label(Task const &task) {
  std::string operand(1, "ABC"[std::size_t(task.slot.ring)]);
  if (task.kind != Kind::allocate && task.kind != Kind::free)
    operand = operand + "[" + range(task.rows) + ", " + range(task.cols) + "]";
  if (task.kind == Kind::kernel)
    return operand + (task.depth.first == 0 ? " = k[" : " += k[") + range(task.depth) + "]";
  return std::string(name(task.kind)) + " " + operand;
}

double busy_seconds(Trace const &trace, Kind kind) {
  double total = 0;
  double counted_until = 0;
  for (Task const &task : trace.tasks)
    if (task.kind == kind && task.end > counted_until) {
      // A download starts on the GPU's clock and ends on the host's, which may lag a little.
      total += std::max(0.0, task.end - std::max(task.start, counted_until));
      counted_until = task.end;
    }
  return total;
}

} // namespace tilemul::detail::offload

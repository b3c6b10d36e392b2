#include <library/offload/support.hpp>

#include <tilemul/offload/trace.hpp>

#include <gmock/gmock.h>

#include <algorithm>

namespace tilemul::detail::offload {
namespace {

using testing::ElementsAre;

bool same(Slot x, Slot y) { return x.ring == y.ring && x.number == y.number; }

bool touches(Task const &task, Slot slot) {
  if (task.kind == Kind::allocate || task.kind == Kind::free)
    return task.slot.ring == slot.ring;
  return same(task.slot, slot) ||
         (task.kind == Kind::kernel && (same(task.left, slot) || same(task.right, slot)));
}

/// precedes[x][y]: whether x has ended when y starts, by dependencies or by their stream's order.
std::vector<std::vector<bool>> order_of(std::vector<Task> const &tasks) {
  std::vector<std::vector<bool>> precedes(tasks.size(), std::vector<bool>(tasks.size()));
  for (std::size_t y = 0; y < tasks.size(); ++y) {
    std::vector<std::size_t> direct = tasks[y].after;
    for (std::size_t x = y; x-- > 0 && direct.size() == tasks[y].after.size();)
      if (tasks[x].kind == tasks[y].kind)
        direct.push_back(x);
    for (std::size_t const middle : direct)
      for (std::size_t x = 0; x <= middle; ++x)
        if (x == middle || precedes.at(x).at(middle))
          precedes[x][y] = true;
  }
  return precedes;
}

double bytes_of(std::vector<Task> const &tasks, Kind kind) {
  double total = 0;
  for (Task const &task : tasks)
    total += task.kind == kind ? double(task.bytes) : 0;
  return total;
}

TEST(Graph, OneTileIsTheTextbookGraph) {
  std::vector<Task> const tasks = build_graph({3, 4, 5, false, 8}, {3, 4, 5, 1, 1, 1});
  std::vector<std::string> lines;
  lines.reserve(tasks.size());
  for (Task const &task : tasks)
    lines.push_back(label(task) + " after " + testing::PrintToString(task.after));
  EXPECT_THAT(lines,
              ElementsAre("allocate A after {}", "allocate B after {}", "allocate C after {}",
                          "upload A[0:3, 0:5] after { 0 }", "upload B[0:5, 0:4] after { 1 }",
                          "C[0:3, 0:4] = k[0:5] after { 2, 3, 4 }",
                          "download C[0:3, 0:4] after { 5 }", "free A after { 5 }",
                          "free B after { 5 }", "free C after { 6 }"));
}

TEST(Graph, TasksThatShareASlotAreOrdered) {
  test::Random random(1);
  for (int trial = 0; trial < 40; ++trial) {
    Dimensions const dims{23, trial % 2 == 0 ? 23 : 17, 9, trial % 2 == 0, 4};
    Tiling const tiling = test::random_tiling(dims, random);
    std::vector<Task> const tasks = build_graph(dims, tiling);
    auto const precedes = order_of(tasks);
    for (std::size_t x = 0; x < tasks.size(); ++x)
      for (std::size_t y = 0; y < tasks.size(); ++y)
        if (x != y && touches(tasks[y], tasks[x].slot) && tasks[x].kind != Kind::allocate &&
            tasks[x].kind != Kind::free) {
          ASSERT_TRUE(precedes[std::min(x, y)][std::max(x, y)])
              << label(tasks[x]) << " and " << label(tasks[y]) << " with " << to_string(tiling);
        }
  }
}

TEST(Graph, UploadsWhatThePlannerExpects) {
  for (bool const symmetric : {false, true})
    for (std::size_t budget = 1 << 22; budget < std::size_t{1} << 32; budget *= 3) {
      Dimensions const dims{4096, 4096, 6144, symmetric, 8};
      Tiling const tiling = choose_tiling(dims, budget);
      double const ratio =
          bytes_of(build_graph(dims, tiling), Kind::upload) / uploaded_bytes(dims, tiling);
      EXPECT_NEAR(ratio, 1, 0.15) << to_string(tiling);
    }
}

TEST(Graph, ASymmetricProductUploadsAOnceAndDownloadsATriangle) {
  std::vector<Task> const tasks = build_graph({40, 40, 30, true, 4}, {10, 10, 15, 8, 0, 2});
  EXPECT_EQ(bytes_of(tasks, Kind::upload), 40 * 30 * 4);
  EXPECT_EQ(bytes_of(tasks, Kind::download), (4 + 3 + 2 + 1) * 10 * 10 * 4);
}

TEST(Graph, OverlappingTasksCountOnce) {
  Trace trace;
  for (auto const &[start, end] : {std::pair{1.0, 3.0}, {2.0, 4.0}, {6.0, 7.0}}) {
    trace.tasks.emplace_back().start = start;
    trace.tasks.back().end = end;
  }
  EXPECT_EQ(busy_seconds(trace, Kind::kernel), 4);
  EXPECT_EQ(busy_seconds(trace, Kind::upload), 0);
}

} // namespace
} // namespace tilemul::detail::offload

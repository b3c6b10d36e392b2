#include <tilemul/offload/graph.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <utility>

namespace tilemul::detail::offload {
namespace {

using TaskId = std::size_t;

/// The ring buffer of one operand: which tile each slot holds after the tasks added so far.
struct Ring {
  struct SlotState {
    Index tile = -1;
    TaskId upload = 0;
    TaskId last_use = 0; // at first, the allocation
  };

  std::vector<SlotState> slots;
  std::unordered_map<Index, Index> slot_of_tile;
  Index tiles_placed = 0;

  Index next_slot() { return tiles_placed++ % Index(slots.size()); }
};

Span part(Index number, Index edge, Index extent) {
  return {number * edge, std::min(edge, extent - number * edge)};
}

class Builder {
public:
  Builder(Dimensions const &dims, Tiling const &tiling)
      : dims_(dims), tiling_(tiling), grid_(dims, tiling) {}

  std::vector<Task> build() && {
    allocate(Operand::a, tiling_.a_slots);
    allocate(Operand::b, tiling_.b_slots);
    allocate(Operand::c, tiling_.c_slots);
    if (!dims_.symmetric && holds_inputs(dims_, tiling_))
      walk_in_growing_squares();
    else
      walk_by_rows();
    for (Operand const operand : {Operand::a, Operand::b, Operand::c})
      free(operand);
    return std::move(tasks_);
  }

private:
  /// Visits the tiles of C in growing squares from the top left corner. That gives the kernels
  /// the most work for each tile uploaded, so they wait least for the first uploads.
  void walk_in_growing_squares() {
    for (Index side = 0; side < std::max(grid_.rows, grid_.cols); ++side) {
      for (Index j = 0; side < grid_.rows && j < std::min(side, grid_.cols); ++j)
        compute(side, j);
      for (Index i = 0; side < grid_.cols && i < std::min(side + 1, grid_.rows); ++i)
        compute(i, side);
    }
  }

  void walk_by_rows() {
    for (Index i = 0; i < grid_.rows; ++i)
      for (Index j = 0; j < (dims_.symmetric ? i + 1 : grid_.cols); ++j)
        compute(i, j);
  }

  void compute(Index i, Index j) {
    Task task;
    task.slot = {Operand::c, ring(Operand::c).next_slot()};
    task.rows = part(i, tiling_.rows, dims_.m);
    task.cols = part(j, tiling_.cols, dims_.n);
    for (Index p = 0; p < grid_.depth; ++p) {
      Task kernel = task;
      kernel.depth = part(p, tiling_.depth, dims_.k);
      kernel.left = load(Operand::a, i * grid_.depth + p, task.rows, kernel.depth);
      // A tile of Aᵀ is a tile of A, with its strides swapped.
      Index const right_tile = j * grid_.depth + p;
      std::optional<Slot> const resident =
          dims_.symmetric ? find(Operand::a, right_tile) : std::nullopt;
      kernel.right = resident ? *resident : load(Operand::b, right_tile, kernel.depth, task.cols);
      kernel.after = {state(kernel.left).upload, state(kernel.right).upload};
      state(kernel.left).last_use = state(kernel.right).last_use = tasks_.size();
      add_use(std::move(kernel));
    }
    task.kind = Kind::download;
    task.bytes = task.rows.count * task.cols.count * dims_.output_bytes;
    add_use(std::move(task));
  }

  std::optional<Slot> find(Operand operand, Index tile) {
    auto const found = ring(operand).slot_of_tile.find(tile);
    if (found == ring(operand).slot_of_tile.end())
      return std::nullopt;
    return Slot{operand, found->second};
  }

  /// Returns the tile's slot, and adds an upload first if the tile is not on the device.
  Slot load(Operand operand, Index tile, Span rows, Span cols) {
    if (std::optional<Slot> const slot = find(operand, tile))
      return *slot;
    Slot const slot{operand, ring(operand).next_slot()};
    ring(operand).slot_of_tile.erase(state(slot).tile);
    ring(operand).slot_of_tile[tile] = slot.number;
    state(slot).tile = tile;
    state(slot).upload = tasks_.size();

    Task upload;
    upload.kind = Kind::upload;
    upload.slot = slot;
    upload.rows = rows;
    upload.cols = cols;
    upload.bytes = rows.count * cols.count * dims_.input_bytes;
    add_use(std::move(upload));
    return slot;
  }

  void allocate(Operand operand, Index slots) {
    ring(operand).slots.assign(slots, {-1, 0, tasks_.size()});
    if (slots > 0)
      add(whole_ring(Kind::allocate, operand));
  }

  void free(Operand operand) {
    Task task = whole_ring(Kind::free, operand);
    for (Ring::SlotState const &last : ring(operand).slots)
      task.after.push_back(last.last_use);
    if (task.after.empty())
      return;
    // The users of a ring are all of one kind, so they end in order.
    task.after = {*std::max_element(task.after.begin(), task.after.end())};
    add(std::move(task));
  }

  Task whole_ring(Kind kind, Operand operand) const {
    Task task;
    task.kind = kind;
    task.slot.ring = operand;
    task.bytes = ring_bytes(dims_, tiling_, operand);
    return task;
  }

  /// Adds a task that follows the last user of its slot.
  void add_use(Task task) {
    task.after.push_back(std::exchange(state(task.slot).last_use, tasks_.size()));
    add(std::move(task));
  }

  void add(Task task) {
    std::sort(task.after.begin(), task.after.end());
    task.after.erase(std::unique(task.after.begin(), task.after.end()), task.after.end());
    tasks_.push_back(std::move(task));
  }

  Ring &ring(Operand operand) { return rings_[std::size_t(operand)]; }
  Ring::SlotState &state(Slot slot) { return ring(slot.ring).slots[slot.number]; }

  Dimensions dims_;
  Tiling tiling_;
  Grid grid_;
  std::array<Ring, 3> rings_;
  std::vector<Task> tasks_;
};

} // namespace

std::vector<Task> build_graph(Dimensions const &dims, Tiling const &tiling) {
  return Builder(dims, tiling).build();
}

} // namespace tilemul::detail::offload

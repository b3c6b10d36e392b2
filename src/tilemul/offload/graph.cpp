#include <tilemul/offload/graph.hpp>

#include <algorithm>
#include <array>
#include <optional>
#include <unordered_map>
#include <utility>

namespace tilemul::detail::offload {
namespace {

using TaskId = std::size_t;

/// Which tiles the slots of one operand hold, as the graph grows.
struct Ring {
  struct Tenant {
    Index tile = -1;
    TaskId upload = 0;
    TaskId last_use = 0; // at first, the allocation
  };

  std::vector<Tenant> tenants;
  std::unordered_map<Index, Index> slot_of_tile;
  Index arrivals = 0;

  Index next_slot() { return arrivals++ % Index(tenants.size()); }
};

Span part(Index number, Index edge, Index extent) {
  return {number * edge, std::min(edge, extent - number * edge)};
}

class Builder {
public:
  Builder(Shape const &shape, Tiling const &tiling)
      : shape_(shape), tiling_(tiling), grid_(shape, tiling) {}

  std::vector<Task> build() && {
    allocate(Operand::a, tiling_.a_slots);
    allocate(Operand::b, tiling_.b_slots);
    allocate(Operand::c, tiling_.c_slots);
    if (!shape_.symmetric && holds_inputs(shape_, tiling_))
      walk_in_growing_squares();
    else
      walk_by_rows();
    for (Operand const operand : {Operand::a, Operand::b, Operand::c})
      free(operand);
    return std::move(tasks_);
  }

private:
  /// This order has the most to multiply for the inputs that have arrived so far.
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
      for (Index j = 0; j < (shape_.symmetric ? i + 1 : grid_.cols); ++j)
        compute(i, j);
  }

  void compute(Index i, Index j) {
    Task task;
    task.slot = {Operand::c, ring(Operand::c).next_slot()};
    task.rows = part(i, tiling_.rows, shape_.m);
    task.cols = part(j, tiling_.cols, shape_.n);
    for (Index p = 0; p < grid_.depth; ++p) {
      Task kernel = task;
      kernel.depth = part(p, tiling_.depth, shape_.k);
      kernel.left = bring(Operand::a, i * grid_.depth + p, task.rows, kernel.depth);
      // A tile of Aᵀ is a tile of A, with its strides swapped.
      Index const right_tile = j * grid_.depth + p;
      std::optional<Slot> const twin =
          shape_.symmetric ? find(Operand::a, right_tile) : std::nullopt;
      kernel.right = twin ? *twin : bring(Operand::b, right_tile, kernel.depth, task.cols);
      kernel.after = {tenant(kernel.left).upload, tenant(kernel.right).upload};
      tenant(kernel.left).last_use = tenant(kernel.right).last_use = tasks_.size();
      add_use(std::move(kernel));
    }
    task.kind = Kind::download;
    task.bytes = task.rows.count * task.cols.count * shape_.scalar_bytes;
    add_use(std::move(task));
  }

  std::optional<Slot> find(Operand operand, Index tile) {
    auto const found = ring(operand).slot_of_tile.find(tile);
    if (found == ring(operand).slot_of_tile.end())
      return std::nullopt;
    return Slot{operand, found->second};
  }

  /// The tile's slot, after an upload if it is not on the device.
  Slot bring(Operand operand, Index tile, Span rows, Span cols) {
    if (std::optional<Slot> const slot = find(operand, tile))
      return *slot;
    Slot const slot{operand, ring(operand).next_slot()};
    ring(operand).slot_of_tile.erase(tenant(slot).tile);
    ring(operand).slot_of_tile[tile] = slot.number;
    tenant(slot).tile = tile;
    tenant(slot).upload = tasks_.size();

    Task upload;
    upload.kind = Kind::upload;
    upload.slot = slot;
    upload.rows = rows;
    upload.cols = cols;
    upload.bytes = rows.count * cols.count * shape_.scalar_bytes;
    add_use(std::move(upload));
    return slot;
  }

  void allocate(Operand operand, Index slots) {
    ring(operand).tenants.assign(slots, {-1, 0, tasks_.size()});
    if (slots > 0)
      add(whole_ring(Kind::allocate, operand));
  }

  void free(Operand operand) {
    Task task = whole_ring(Kind::free, operand);
    for (Ring::Tenant const &last : ring(operand).tenants)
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
    task.bytes = ring_bytes(shape_, tiling_, operand);
    return task;
  }

  /// Adds a task that follows the last user of its slot.
  void add_use(Task task) {
    task.after.push_back(std::exchange(tenant(task.slot).last_use, tasks_.size()));
    add(std::move(task));
  }

  void add(Task task) {
    std::sort(task.after.begin(), task.after.end());
    task.after.erase(std::unique(task.after.begin(), task.after.end()), task.after.end());
    tasks_.push_back(std::move(task));
  }

  Ring &ring(Operand operand) { return rings_[std::size_t(operand)]; }
  Ring::Tenant &tenant(Slot slot) { return ring(slot.ring).tenants[slot.number]; }

  Shape shape_;
  Tiling tiling_;
  Grid grid_;
  std::array<Ring, 3> rings_;
  std::vector<Task> tasks_;
};

} // namespace

std::vector<Task> build_graph(Shape const &shape, Tiling const &tiling) {
  return Builder(shape, tiling).build();
}

} // namespace tilemul::detail::offload

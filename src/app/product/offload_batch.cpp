#include <app/product/offload_batch.hpp>

#include <algorithm>
#include <vector>

namespace tilemul::app::product {
namespace {

constexpr std::size_t slice_bytes = 64 << 20;

/// A copy of some matrices in a backend's memory. It goes through a packed one on the host,
/// because the matrices of a file in Fortran order are interleaved.
template <class T>
class DeviceCopy {
public:
  /// Allocates room for as many matrices as `host` has, or for one if they are all the same.
  DeviceCopy(Backend &backend, BatchRef<T const> const &host)
      : backend_(backend), rows_(host.first.rows), cols_(host.first.cols),
        is_shared_(host.stride == 0), packed_(distinct(host.count) * rows_ * cols_),
        device_(backend, packed_.size()) {}

  MatrixRef<T> first() const { return row_major(device_.data(), rows_, cols_); }
  Index stride() const { return is_shared_ ? 0 : rows_ * cols_; }

  void upload(BatchRef<T const> const &host) {
    if (packed_.empty()) // k is 0
      return;
    assign_on_host(packed(host.count), host);
    backend_.upload(device_.data(), packed_.data(), bytes(host.count));
  }

  void download(BatchRef<T> const &host) {
    backend_.download(packed_.data(), device_.data(), bytes(host.count));
    assign_on_host(host, packed(host.count));
  }

private:
  Index distinct(Index count) const { return is_shared_ ? 1 : count; }
  std::size_t bytes(Index count) const { return distinct(count) * rows_ * cols_ * sizeof(T); }
  BatchRef<T> packed(Index count) {
    return row_major_batch(packed_.data(), distinct(count), rows_, cols_);
  }

  Backend &backend_;
  Index rows_;
  Index cols_;
  bool is_shared_;
  std::vector<T> packed_;
  Buffer<T> device_;
};

template <class T>
Plan offload_slices(Backend &backend, Problem<T> const &problem, Options const &options,
                    Index length) {
  bool const has_b = !problem.coverage.has_symmetry();
  Problem<T> const longest = problem.slice(0, length);
  DeviceCopy<T> a(backend, batch_of_a(longest));
  DeviceCopy<OutputOf<T>> c(backend, batch_of_c(longest).as_const());
  std::optional<DeviceCopy<T>> b;
  if (has_b)
    b.emplace(backend, batch_of_b(longest));

  Problem<T> resident = problem;
  resident.a = a.first().as_const();
  resident.b = has_b ? b->first().as_const() : resident.a.transposed();
  resident.c = c.first();
  resident.batch = {length, a.stride(), has_b ? b->stride() : a.stride(), c.stride()};
  Plan plan;
  for (Index first = 0; first < problem.batch.count; first += length) {
    Problem<T> const slice = problem.slice(first, std::min(length, problem.batch.count - first));
    a.upload(batch_of_a(slice));
    if (has_b)
      b->upload(batch_of_b(slice));
    if (problem.beta != OutputOf<T>(0))
      c.upload(batch_of_c(slice).as_const());
    // A short last slice is multiplied at the full length too, or its plan and bits might differ.
    plan = backend.on<T>().multiply(resident, options);
    c.download(batch_of_c(slice));
  }
  return plan;
}

} // namespace

template <class T>
Plan offload_batch(Backend &backend, Problem<T> const &problem, OffloadOptions const &options) {
  if (problem.c.empty() || problem.batch.count == 0)
    return {"empty"};
  // The other half is for the kernel's workspace.
  std::size_t const room =
      (options.device_memory != 0 ? options.device_memory : backend.available_memory()) / 2;
  std::size_t const product_bytes = (problem.m() + problem.n()) * problem.k() * sizeof(T) +
                                    problem.m() * problem.n() * sizeof(OutputOf<T>);
  if (auto const length = static_cast<Index>(std::min(room, slice_bytes) / product_bytes);
      length > 0)
    return offload_slices(backend, problem, options, std::min(length, problem.batch.count));

  Plan plan;
  for (Index matrix = 0; matrix < problem.batch.count; ++matrix)
    plan = backend.on<T>().offload(problem[matrix], options, nullptr);
  return plan;
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template Plan offload_batch(Backend &, Problem<T> const &, OffloadOptions const &);
TILEMUL_FOR_EACH_BUILT_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::app::product

#include <app/distributed/product.hpp>

#include <app/compute/operands.hpp>
#include <app/distributed/collectives.hpp>
#include <app/machine/host.hpp>
#include <app/machine/memory.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app::distributed {
namespace {

/// Linux overcommits and kills the process later, so check first. The ranks of a
/// node are added up, as they usually share its memory and one cgroup.
void require_memory(Request const &request, Placement const &place) {
  auto const [m, n, k] = request.input.shape;
  double const rows = double(place.rows(m).count());
  double const cols = double(place.cols(n).count());
  double const a = rows * double(place.cols(k).count());
  double const b = request.input.op == Op::gemm ? double(place.rows(k).count()) * cols : 0;
  double const panels = (rows + cols) * double(std::min(k, request.panel_depth));
  double const needed =
      sum_over_node((a + b + rows * cols + panels) * bytes_of(request.input.type));
  collectively([&] {
    if (AvailableMemory const room = available_host_memory(); needed > double(room.bytes))
      throw EnvironmentError(
          fmt::format("the ranks on {} need {}, but {} leaves {}: use more nodes", host_name(),
                      format_bytes(needed), room.limited_by, format_bytes(double(room.bytes))));
  });
}

} // namespace

template <class T>
Product<T>::Product(Request const &request) : request_(request), pblas_(request.grid) {
  Placement const place{request.grid, my_rank(), request.block};
  Shape const &shape = request.input.shape;
  auto const allocate = [&](std::optional<Matrix<T>> &matrix, Index rows, Index cols,
                            bool flipped) {
    collectively([&] { matrix.emplace(place, flipped ? cols : rows, flipped ? rows : cols); });
  };
  require_memory(request, place);
  allocate(a_, shape.m, shape.k, is_transposed(0));
  if (request.input.op == Op::gemm)
    allocate(b_, shape.k, shape.n, is_transposed(1));
  allocate(c_, shape.m, shape.n, false);

  auto const fill = [&](Matrix<T> &matrix, std::size_t file, Generator const &generator) {
    if (request.files.empty())
      matrix.assign([&](Index i, Index j) { return generator.at<T>(i, j); });
    else
      read_npy(request.files[file], matrix);
  };
  Generators const generators(request.input, request.seed);
  fill(*a_, 0, generators.a);
  if (a().is_conjugated)
    std::for_each(a_->data(), a_->data() + a_->size(), [](T &x) { x = conjugate_if(true, x); });
  if (b_)
    fill(*b_, 1, generators.b);
}

template <class T>
bool Product<T>::is_transposed(std::size_t file) const {
  return !request_.files.empty() && request_.files[file].is_transposed;
}

template <class T>
void Product<T>::poison() {
  c_->assign([](Index, Index) { return std::numeric_limits<RealOf<T>>::quiet_NaN(); });
}

template <class T>
void Product<T>::multiply(Index depth) {
  if (b_)
    pblas_.gemm(a(), b(), *c_, depth);
  else
    pblas_.aat(a(), b(), *c_, depth);
}

template <class T>
WorstErrors Product<T>::check() const {
  return check_product(a(), b(), *c_, request_.files.empty() ? Data::generated : Data::from_files,
                       request_.seed);
}

#define TILEMUL_INSTANTIATE(T) template class Product<T>;
TILEMUL_FOR_EACH_PBLAS_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::app::distributed

#include <library/offload/spaces.hpp>

#include <library/offload/support.hpp>
#include <library/support/spaces.hpp>

#include <tilemul/offload.hpp>
#include <tilemul/offload/deep_copy_device.hpp>
#include <tilemul/offload/run.hpp>
#ifdef KOKKOS_ENABLE_CUDA
#include <tilemul/offload/cuda_device.hpp>
#endif

#include <atomic>

namespace tilemul::test {
namespace {

template <class Value, class T>
auto view_of(detail::MatrixRef<T> const &x) {
  return Kokkos::View<Value **, Kokkos::LayoutStride, Kokkos::HostSpace>(
      reinterpret_cast<Value *>(x.data),
      Kokkos::LayoutStride(x.rows, x.row_stride, x.cols, x.col_stride));
}

std::atomic<std::int64_t> held{0};
std::atomic<int> allocation_count{0};

template <int sign>
void count(Kokkos::Tools::SpaceHandle /*space*/, char const *label, void const * /*memory*/,
           std::uint64_t bytes) {
  if (std::string(label) != "tilemul::offload")
    return;
  held += sign * std::int64_t(bytes);
  allocation_count += sign > 0 ? 1 : 0;
}

struct Allocation {
  std::string memory_space;
  char const *first;
  std::uint64_t bytes;
};
std::vector<Allocation> allocated;

void remember(Kokkos::Tools::SpaceHandle space, char const * /*label*/, void const *memory,
              std::uint64_t bytes) {
  allocated.push_back({&space.name[0], static_cast<char const *>(memory), bytes});
}

template <class T>
std::string memory_space_of(detail::MatrixRef<T> const &x) {
  auto const *const first = reinterpret_cast<char const *>(x.data);
  auto const *const last = reinterpret_cast<char const *>(&x(x.rows - 1, x.cols - 1));
  for (auto each = allocated.rbegin(); each != allocated.rend(); ++each)
    if (each->first <= first && last < each->first + each->bytes)
      return each->memory_space;
  return "the caller's";
}

} // namespace

Handed memory_handed_to_kernels(std::string const &space, Call<double> const &call,
                                std::size_t budget) {
  Handed handed;
  Matrix<double> c = call.c;
  Kokkos::Tools::Experimental::set_allocate_data_callback(remember);
  with_space(space, [&](auto const &instance) {
    using Space = std::decay_t<decltype(instance)>;
    using Device = typename detail::SpaceTraits<Space>::OffloadDevice;
    typename Device::Resources resources(instance);
    Device device(instance, resources, /*is_traced=*/false);
    handed.expected = Space::memory_space::name();
    detail::offload::Launcher<double> const spy = [&](auto const &tiles, std::size_t /*bytes*/) {
      handed.found.insert(
          {memory_space_of(tiles.a), memory_space_of(tiles.b), memory_space_of(tiles.c)});
      return Plan{"spy"};
    };
    detail::offload::run(device, spy, call.writing_to(c), budget, {}, nullptr);
  });
  Kokkos::Tools::Experimental::set_allocate_data_callback(nullptr);
  return handed;
}

std::vector<std::string> space_names() { return built_space_names(); }

template <class T>
Matrix<T> offload(std::string const &space, Call<T> const &call, OffloadOptions options) {
  using Value = detail::ValueOf<T>;
  Matrix<T> result = call.c;
  auto const a = view_of<Value const>(call.a.within(call.a.storage.data()));
  auto const b = view_of<Value const>(call.b.within(call.b.storage.data()));
  auto const c = view_of<Value>(result.within(result.storage.data()));
  options.fill = call.fill;
  with_space(space, [&](auto const &instance) {
    if (call.op == Op::aat)
      offload_aat(instance, call.mode_a, call.alpha, a, call.beta, c, options);
    else
      offload_gemm(instance, call.mode_a, call.mode_b, call.alpha, a, b, call.beta, c, options);
  });
  return result;
}

template Matrix<float> offload(std::string const &, Call<float> const &, OffloadOptions);
template Matrix<double> offload(std::string const &, Call<double> const &, OffloadOptions);
template Matrix<std::uint32_t> offload(std::string const &, Call<std::uint32_t> const &,
                                       OffloadOptions);

detail::offload::Trace trace_offload(std::string const &space, Call<double> const &call,
                                     OffloadOptions const &options) {
  detail::offload::Trace trace;
  Matrix<double> c = call.c;
  with_space(space, [&](auto const &instance) {
    detail::offload::multiply(instance, call.writing_to(c), options, &trace);
  });
  return trace;
}

std::pair<int, int> offload_ones_by_default() {
  Kokkos::View<int **, Kokkos::LayoutLeft, Kokkos::HostSpace> const a("a", 3, 4);
  Kokkos::View<int **, Kokkos::LayoutRight, Kokkos::HostSpace> const b("b", 4, 2);
  Kokkos::View<int **, Kokkos::LayoutRight, Kokkos::HostSpace> const c("c", 3, 5);
  std::fill_n(a.data(), a.span(), 1);
  std::fill_n(b.data(), b.span(), 1);
  offload_gemm("N", "N", 2, a, b, 0, Kokkos::subview(c, Kokkos::ALL, std::pair(0, 2)));
  offload_aat("N", 3, a, 0, Kokkos::subview(c, Kokkos::ALL, std::pair(2, 5)));
  return {c(2, 0), c(0, 4)};
}

void watch_memory() {
  Kokkos::Tools::Experimental::set_allocate_data_callback(count<1>);
  Kokkos::Tools::Experimental::set_deallocate_data_callback(count<-1>);
}

std::int64_t bytes_held() { return held; }
int allocations() { return allocation_count; }
void finalize_kokkos() { Kokkos::finalize(); }

} // namespace tilemul::test

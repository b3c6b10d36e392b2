#pragma once

#include <app/backends/device.hpp>
#include <app/backends/entries.hpp>
#include <app/backends/host_blas.hpp>
#include <app/backends/kokkosblas.hpp>
#include <app/backends/roof_kernels.hpp>
#include <app/compute/backend.hpp>
#include <app/support/errors.hpp>
#include <app/support/text.hpp>
#include <tilemul/detail/kokkos_compat.hpp>
#include <tilemul/detail/multiply.hpp>
#include <tilemul/detail/offload.hpp>

#include <cstring>

namespace tilemul::app {

template <class Space, class T>
class KokkosOperations final : public Operations<T> {
public:
  explicit KokkosOperations(Space const &space) : space_(space) {}

  std::string_view obstacle(Kernel kernel) const override {
    return detail::obstacle<Space, T>(space_, kernel);
  }

  Plan multiply(Problem<T> const &problem, Options const &options) override {
    Plan const plan = detail::multiply(space_, problem, options);
    space_.fence();
    return plan;
  }

  Plan offload(Problem<T> const &problem, OffloadOptions const &options, Trace *trace) override {
    return detail::offload::multiply(space_, problem, options, trace);
  }

  void kokkosblas(Problem<T> const &problem, Layout layout) override {
    if constexpr (detail::is_host_space<Space>)
      require_independent_blas();
    kokkosblas_gemm(space_, problem, layout);
    space_.fence();
  }

  std::string_view kokkosblas_path(Problem<T> const &problem, Layout layout) override {
    return watch_kokkosblas(detail::is_host_space<Space>, [&] { kokkosblas(problem, layout); });
  }

  void generate(MatrixRef<T> const &matrix, Generator const &generator) override {
    Assign<Space, T, Generated<T>>(matrix, {generator}).run(space_, "tilemul::generate");
  }

  void poison(MatrixRef<T> const &c, Expectation<T> const &expected) override {
    Assign<Space, T, Poisoned<T>>(c, {expected}).run(space_, "tilemul::poison");
  }

  Deviation compare(MatrixRef<T const> const &c, Expectation<T> const &expected) override {
    return compare_entries(space_, c, expected);
  }

  double spin(Index steps) override { return spin_on<T>(space_, steps); }

private:
  Space const &space_; // the backend's, which changes with the number of threads
};

template <class Space>
class KokkosBackend final : public Backend {
public:
  std::string_view name() const override { return name_; }
  std::optional<Gpu> const &gpu() const override { return gpu_; }

  int default_threads() const override { return default_threads_; }
  bool has_thread_choice() const override { return is_openmp; }

  void use_threads(int threads) override {
    if constexpr (is_openmp) {
      if (threads != space_.concurrency())
        space_ = detail::instance_with_threads<Space>(threads);
    }
    if (on_host())
      set_blas_threads(threads);
  }

  std::size_t available_memory() const override { return free_memory(space_); }

  std::shared_ptr<void> allocate(std::size_t bytes) override {
    try {
      auto const owner = std::make_shared<Kokkos::View<char *, Memory>>(
          Kokkos::view_alloc(Kokkos::WithoutInitializing, "tilemul::matrix"), bytes);
      return {owner, owner->data()};
    } catch (std::exception const &) { // its type depends on the version of Kokkos
      forget_failed_allocation(space_);
      throw EnvironmentError("cannot allocate " + format_bytes(bytes) + " on " + name_ + ": " +
                             format_bytes(available_memory()) + " are available");
    }
  }

  void upload(void *to, void const *host, std::size_t bytes) override {
    copy<Memory, Kokkos::HostSpace>(to, host, bytes);
  }

  void download(void *host, void const *from, std::size_t bytes) override {
    copy<Kokkos::HostSpace, Memory>(host, from, bytes);
  }

  void stream(double *to, double const *from, Index count) override {
    stream_on(space_, to, from, count);
  }

private:
  using Memory = typename Space::memory_space;
  static constexpr bool is_openmp =
      TILEMUL_WITH_OPENMP(std::is_same_v<Space, Kokkos::OpenMP> ||) false;

  template <class To, class From>
  void copy(void *to, void const *from, std::size_t bytes) const {
    if constexpr (detail::is_host_space<Space>)
      std::memcpy(to, from, bytes); // deep_copy may wake OpenMP's threads, even for Serial
    else
      Kokkos::deep_copy(Kokkos::View<char *, To>(static_cast<char *>(to), bytes),
                        Kokkos::View<char const *, From>(static_cast<char const *>(from), bytes));
  }

  Operations<float> &operations(float /*tag*/) override { return f32_; }
  Operations<double> &operations(double /*tag*/) override { return f64_; }
  Operations<std::uint32_t> &operations(std::uint32_t /*tag*/) override { return i32_; }

  Space space_;
  std::string name_ = lower_case(Space::name());
  std::optional<Gpu> gpu_ = describe_gpu(space_);
  int default_threads_ = gpu_ ? 0 : space_.concurrency();
  KokkosOperations<Space, float> f32_{space_};
  KokkosOperations<Space, double> f64_{space_};
  KokkosOperations<Space, std::uint32_t> i32_{space_};
};

} // namespace tilemul::app

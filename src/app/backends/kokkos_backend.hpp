#pragma once

#include <app/backends/device.hpp>
#include <app/backends/host_blas.hpp>
#include <app/backends/operations.hpp>
#include <app/backends/roof_kernels.hpp>
#include <app/compute/backend.hpp>
#include <app/support/errors.hpp>
#include <app/support/text.hpp>
#include <tilemul/detail/kokkos_compat.hpp>
#include <tilemul/detail/spaces.hpp>

#include <array>
#include <cstring>

namespace tilemul::app {

template <class Space>
class KokkosBackend final : public Backend {
  using Traits = detail::SpaceTraits<Space>;

public:
  KokkosBackend() {
    for (detail::Signature const &signature : detail::signatures)
      detail::with_scalar(signature.type, [&](auto zero) {
        if constexpr (detail::is_built<decltype(zero)>)
          operations_[std::size_t(signature.type)] = make_operations<decltype(zero)>(space_);
      });
  }

  std::string_view name() const override { return Traits::name; }
  std::optional<Gpu> const &gpu() const override { return gpu_; }

  int default_threads() const override { return default_threads_; }
  bool has_thread_choice() const override { return Traits::has_thread_choice; }

  void use_threads(int threads) override {
    if constexpr (Traits::has_thread_choice) {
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
      throw EnvironmentError("cannot allocate " + format_bytes(bytes) + " on " +
                             std::string(name()) + ": " + format_bytes(available_memory()) +
                             " are available");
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

  Spin spin_tensor_cores(Units units, Index steps) override {
    return spin_tensor_cores_of(space_, units, steps);
  }

private:
  using Memory = typename Space::memory_space;

  template <class To, class From>
  void copy(void *to, void const *from, std::size_t bytes) const {
    if constexpr (detail::is_host_space<Space>)
      std::memcpy(to, from, bytes); // deep_copy may wake OpenMP's threads, even for Serial
    else
      Kokkos::deep_copy(Kokkos::View<char *, To>(static_cast<char *>(to), bytes),
                        Kokkos::View<char const *, From>(static_cast<char const *>(from), bytes));
  }

  AnyOperations &operations(detail::ScalarType type) override {
    if (!operations_[std::size_t(type)])
      reject_unbuilt(type);
    return *operations_[std::size_t(type)];
  }

  Space space_;
  std::optional<Gpu> gpu_ = describe_gpu(space_);
  int default_threads_ = gpu_ ? 0 : space_.concurrency();
  std::array<std::unique_ptr<AnyOperations>, detail::signatures.size()> operations_;
};

} // namespace tilemul::app

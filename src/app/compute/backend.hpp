#pragma once

// An execution space and its memory, for code that includes no Kokkos.

#include <app/compute/batch_ref.hpp>
#include <app/compute/expectation.hpp>
#include <app/compute/generator.hpp>
#include <app/results/names.hpp>
#include <tilemul/core/problem.hpp>
#include <tilemul/cuda/plan/units.hpp>
#include <tilemul/offload/trace.hpp>
#include <tilemul/plan.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tilemul::app {

using detail::Problem;
using detail::cuda::Units;
using detail::offload::Trace;

/// Work on registers or on-chip memory alone, which runs at the peak rate.
struct Spin {
  double operations = 0;
  double seconds = 0;
};

class AnyOperations {
public:
  virtual ~AnyOperations() = default;
};

/// Work on an A and a B of type T, in a backend's memory. It has finished when a call returns.
template <class T>
class InputOperations : public AnyOperations {
public:
  /// Why the kernel cannot run; empty if it can.
  virtual std::string obstacle(Kernel kernel) const = 0;
  virtual Plan multiply(Problem<T> const &problem, Options const &options) = 0;
  /// For matrices in host memory, through the task graph. It takes no batch. `trace` may be null.
  virtual Plan offload(Problem<T> const &problem, OffloadOptions const &options, Trace *trace) = 0;
  /// cuBLAS called directly. It serves only narrow types on Cuda, and returns false if it refuses.
  virtual bool cublas(Problem<T> const &problem) = 0;

  virtual void generate(BatchRef<T> const &matrices, Generator const &generator) = 0;
};

/// The further work on a type that C can have.
template <class T>
class Operations : public InputOperations<T> {
public:
  /// KokkosBlas::gemm, on Views of the given layout. For a batch, it is a loop of calls.
  virtual void kokkosblas(Problem<T> const &problem, Layout layout) = 0;
  /// Runs KokkosBlas::gemm and returns whose code it called, such as "cublas".
  virtual std::string_view kokkosblas_path(Problem<T> const &problem, Layout layout) = 0;

  virtual void poison(BatchRef<T> const &c, Expectation<T> const &expected) = 0;
  virtual Deviation compare(BatchRef<T const> const &c, Expectation<T> const &expected) = 0;

  /// Keeps every vector unit busy with multiply-adds, `steps` deep. On the host, the time is what
  /// it would have been with a CPU for each thread and no interruptions.
  virtual Spin spin(Index steps) = 0;
};

template <class T>
using OperationsOn = std::conditional_t<detail::is_narrow<T>, InputOperations<T>, Operations<T>>;

struct Gpu {
  std::string name;
  std::string uuid;       // as nvidia-smi prints it
  std::string capability; // such as "9.0"
  std::string runtime;    // CUDA's version
  std::string blas;       // cuBLAS's version; empty if KokkosBlas does not call it
  std::size_t memory = 0;
  std::size_t cache = 0; // the bytes of its L2
};

class Backend {
public:
  virtual ~Backend() = default;

  /// As --backend spells it.
  virtual std::string_view name() const = 0;
  /// The device that it runs on; none for a backend that works in host memory.
  virtual std::optional<Gpu> const &gpu() const = 0;
  bool on_host() const { return !gpu(); }

  /// How many host threads the backend runs until use_threads is called; 0 on a GPU.
  virtual int default_threads() const = 0;
  virtual bool has_thread_choice() const = 0;
  /// Call this before any work. It gives the host BLAS the same number of threads.
  virtual void use_threads(int threads) = 0;

  /// The bytes that can still be allocated.
  virtual std::size_t available_memory() const = 0;
  /// Uninitialised memory. Throws EnvironmentError if there is too little.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  virtual void upload(void *to, void const *host, std::size_t bytes) = 0;
  virtual void download(void *host, void const *from, std::size_t bytes) = 0;
  /// Adds a multiple of one array to another: two reads and a write for each element.
  virtual void stream(double *to, double const *from, Index count) = 0;
  /// Keeps the tensor cores busy, `steps` deep. It has no operations if there are no such units.
  virtual Spin spin_tensor_cores(Units units, Index steps) = 0;

  /// Throws InputError if the build left that type out.
  template <class T>
  OperationsOn<T> &on() {
    return static_cast<OperationsOn<T> &>(operations(detail::SignatureOf<T>::type));
  }

protected:
  virtual AnyOperations &operations(detail::ScalarType type) = 0;
};

/// The backends in this build, the fastest first. At least one is on the host.
using Backends = std::vector<Backend *>;

inline Backend &fastest_host(Backends const &backends) {
  return **std::find_if(backends.begin(), backends.end(), std::mem_fn(&Backend::on_host));
}

/// An array in a backend's memory.
template <class T>
class Buffer {
public:
  Buffer() = default;
  Buffer(Backend &backend, Index count) : memory_(backend.allocate(count * sizeof(T))) {}
  T *data() const { return static_cast<T *>(memory_.get()); }

private:
  std::shared_ptr<void> memory_;
};

template <class T>
MatrixRef<T> row_major(T *data, Index rows, Index cols) {
  return {data, rows, cols, cols, 1};
}

} // namespace tilemul::app

// Kokkos lives in a module beside this library, so that a node without a GPU
// loads no CUDA. It runs on a thread of its own: it must end where it started,
// it changes that thread's current GPU and number of OpenMP threads, and CUDA
// needs more stack than the caller may have.

#include <blas/gpu.hpp>

#include <blas/gpu_module.hpp>
#include <blas/worker_thread.hpp>
#include <tilemul/core/errors.hpp>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <filesystem>

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

namespace tilemul::blas {
namespace {

/// Neither CUDA nor a lock survives a fork.
pid_t first_process = 0;

__attribute__((constructor)) void note_process() { first_process = getpid(); }

/// Whether the module might get the program's Kokkos, which only the program may start.
bool sees_another_kokkos() {
  auto const is_kokkos = [](dl_phdr_info *library, std::size_t /*size*/, void * /*data*/) {
    return std::strstr(library->dlpi_name, "libkokkoscore") != nullptr ? 1 : 0;
  };
  return dl_iterate_phdr(is_kokkos, nullptr) != 0 ||
         dlsym(RTLD_DEFAULT, "_ZN6Kokkos8finalizeEv") != nullptr;
}

/// Empty if there is no module that may be loaded.
std::filesystem::path module_file() {
  Dl_info self{};
  if (sees_another_kokkos() || dladdr(&first_process, &self) == 0)
    return {};
  std::error_code ignored;
  std::filesystem::path file = std::filesystem::canonical(self.dli_fname, ignored);
  if (file.empty() || !exists(file.replace_filename("tilemul_blas_gpu.so"), ignored))
    return {};
  return file;
}

GpuModule const *load_and_start(std::filesystem::path const &file) {
  void *const library = dlopen(file.c_str(), RTLD_NOW);
  if (library == nullptr)
    return nullptr;
  auto const *const module =
      static_cast<GpuModule const *>(dlsym(library, "tilemul_blas_gpu_module"));
  return module != nullptr && module->start() ? module : nullptr;
}

/// It has no destructor to run, so calls still work while the program exits.
struct Gpu {
  std::mutex turn;
  bool was_sought = false;
  GpuModule const *module = nullptr; // null unless it is ready
  WorkerThread *thread = nullptr;
} gpu;

void stop() {
  if (getpid() != first_process)
    return;
  std::lock_guard<std::mutex> const lock(gpu.turn);
  if (GpuModule const *const module = std::exchange(gpu.module, nullptr))
    gpu.thread->run(module->stop);
}

void start() try {
  std::filesystem::path const file = module_file();
  if (file.empty())
    return;
  gpu.thread = new WorkerThread;
  gpu.thread->run([&] { gpu.module = load_and_start(file); });
  std::atexit(stop); // after CUDA's and Kokkos's own handlers, so that it runs before them
} catch (std::exception const &error) {
  std::fprintf(stderr, "tilemul: the GPU did not start, so the CPU is used: %s\n", error.what());
}

} // namespace

template <class T>
std::string_view multiply_on_gpu(detail::Problem<T> const &problem, Kernel kernel) {
  if (getpid() != first_process)
    return {};
  std::lock_guard<std::mutex> const lock(gpu.turn);
  if (!std::exchange(gpu.was_sought, true))
    start();
  std::string_view path;
  try {
    if (gpu.module != nullptr)
      gpu.thread->run([&] {
        path = gpu.module->multiply(detail::SignatureOf<T>::type, &problem, kernel).path;
      });
  } catch (std::bad_alloc const &) {
    return {}; // C is as it was, and memory may be free next time
  } catch (std::exception const &error) {
    bool const is_lost =
        problem.beta != T(0) && dynamic_cast<detail::PartlyWritten const *>(&error) != nullptr;
    std::fprintf(stderr, "tilemul: the GPU failed, so %s: %s\n",
                 is_lost ? "C is lost" : "the CPU is used", error.what());
    if (is_lost)
      std::abort();
    gpu.module = nullptr;
  }
  return path;
}

template std::string_view multiply_on_gpu(detail::Problem<float> const &, Kernel);
template std::string_view multiply_on_gpu(detail::Problem<double> const &, Kernel);
template std::string_view multiply_on_gpu(detail::Problem<detail::scalars::cf32> const &, Kernel);
template std::string_view multiply_on_gpu(detail::Problem<detail::scalars::cf64> const &, Kernel);

} // namespace tilemul::blas

#include <blas/openmp.hpp>

#include <cstdio>
#include <optional>

#include <dlfcn.h>

namespace tilemul::blas {
namespace {

template <class Function>
bool find(void *library, char const *name, Function *&function) {
  function = reinterpret_cast<Function *>(dlsym(library, name));
  return function != nullptr;
}

std::optional<OpenMp> find_in(void *library) {
  OpenMp found{};
  if (find(library, "omp_in_parallel", found.in_parallel) &&
      find(library, "omp_get_max_threads", found.get_max_threads) &&
      find(library, "omp_get_num_threads", found.get_num_threads) &&
      find(library, "omp_get_thread_num", found.get_thread_num) &&
      find(library, "GOMP_parallel", found.parallel))
    return found;
  return std::nullopt;
}

std::optional<OpenMp> load() {
  if (std::optional<OpenMp> const programs = find_in(RTLD_DEFAULT))
    return programs;
  if (void *const library = dlopen("libgomp.so.1", RTLD_NOW))
    return find_in(library);
  std::fprintf(stderr, "tilemul: products run on one thread: %s\n", dlerror());
  return std::nullopt;
}

} // namespace

OpenMp const *openmp() {
  static std::optional<OpenMp> const runtime = load();
  return runtime ? &*runtime : nullptr;
}

} // namespace tilemul::blas

#pragma once

// libxsmm 1.x, loaded by path. It generates a kernel for each shape at run time.

#include <stdexcept>
#include <string>
#include <type_traits>

#include <dlfcn.h>

namespace tilemul::bench {

class XsmmPeer {
public:
  explicit XsmmPeer(std::string const &path)
      : library_(dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)) {
    if (!library_)
      throw std::invalid_argument(dlerror());
    find<void()>("libxsmm_init")();
  }

  /// The instruction set that it generates code for: "hsw" is AVX2, and "skx", "clx", "cpx" and
  /// "spr" are AVX-512.
  std::string target() const { return find<char const *()>("libxsmm_get_target_arch")(); }

  /// The values of libxsmm_gemm_prefetch_type.
  enum Prefetch { no_prefetch = 0, automatic_prefetch = -1 };

  /// Takes A, B and C, and then those of the next product, which it may prefetch.
  template <class T>
  using Kernel = void(T const *, T const *, T *, T const *, T const *, T const *);

  /// C = A·B + beta·C for dense column-major matrices, where beta is 0 or 1.
  template <class T>
  Kernel<T> *gemm(int m, int n, int k, T beta, int prefetch) const {
    using Dispatch = Kernel<T> *(int, int, int, int const *, int const *, int const *, T const *,
                                 T const *, int const *, int const *);
    T const alpha = 1;
    int const flags = 0;
    auto *const dispatch =
        find<Dispatch>(std::is_same_v<T, float> ? "libxsmm_smmdispatch" : "libxsmm_dmmdispatch");
    if (auto *const kernel = dispatch(m, n, k, &m, &k, &m, &alpha, &beta, &flags, &prefetch))
      return kernel;
    throw std::runtime_error("libxsmm generates no kernels for this CPU");
  }

private:
  template <class Function>
  Function *find(char const *symbol) const {
    if (void *const address = dlsym(library_, symbol))
      return reinterpret_cast<Function *>(address);
    throw std::invalid_argument(std::string("xsmm is not libxsmm 1.x: it has no ") + symbol);
  }

  void *library_;
};

} // namespace tilemul::bench

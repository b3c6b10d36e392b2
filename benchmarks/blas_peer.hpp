#pragma once

// A BLAS loaded by path, so that several can be timed in one process.

#include <stdexcept>
#include <string>
#include <type_traits>

#include <dlfcn.h>

namespace tilemul::bench {

class BlasPeer {
public:
  /// From NAME=PATH.
  explicit BlasPeer(std::string const &spec) : name_(spec.substr(0, spec.find('='))) {
    if (name_.empty() || name_ == spec)
      throw std::invalid_argument("a peer is NAME=PATH, not '" + spec + "'");
    library_ = dlopen(spec.substr(name_.size() + 1).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!library_)
      throw std::invalid_argument(dlerror());
    set_threads_ = find<void(int)>("MKL_Set_Num_Threads", "openblas_set_num_threads");
  }

  std::string const &name() const { return name_; }

  void set_threads(int count) const { set_threads_(count); }

  /// The library's own account of its version and the kernels that it chose.
  std::string version() const {
    if (void *const config = dlsym(library_, "openblas_get_config"))
      return reinterpret_cast<char const *(*)()>(config)();
    char text[256] = {};
    find<void(char *, int)>("MKL_Get_Version_String")(text, sizeof text - 1);
    return text;
  }

  // CBLAS's enumerators.
  enum Flag { row_major = 101, col_major = 102, no_transpose = 111, lower = 122 };

  template <class T>
  auto gemm() const {
    return find<void(Flag, Flag, Flag, int, int, int, T, T const *, int, T const *, int, T, T *,
                     int)>(std::is_same_v<T, float> ? "cblas_sgemm" : "cblas_dgemm");
  }

  template <class T>
  auto syrk() const {
    return find<void(Flag, Flag, Flag, int, int, T, T const *, int, T, T *, int)>(
        std::is_same_v<T, float> ? "cblas_ssyrk" : "cblas_dsyrk");
  }

private:
  template <class Function>
  Function *find(char const *symbol, char const *alternative = nullptr) const {
    void *address = dlsym(library_, symbol);
    if (!address && alternative)
      address = dlsym(library_, alternative);
    if (!address)
      throw std::invalid_argument(name_ + " is neither MKL nor OpenBLAS: it has no " + symbol);
    return reinterpret_cast<Function *>(address);
  }

  std::string name_;
  void *library_;
  void (*set_threads_)(int);
};

} // namespace tilemul::bench

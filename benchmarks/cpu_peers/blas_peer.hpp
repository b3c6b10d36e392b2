#pragma once

// A BLAS loaded by path, so that several can be timed in one process.

#include <complex>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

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
  enum Flag {
    row_major = 101,
    col_major = 102,
    no_transpose = 111,
    transpose = 112,
    lower = 122,
    one_offset = 173
  };

  /// C = A·B.
  template <class T>
  auto gemm() const {
    auto *const routine =
        find<void(Flag, Flag, Flag, int, int, int, Factor<T>, T const *, int, T const *, int,
                  Factor<T>, T *, int)>((prefix<T>() + "gemm").c_str());
    return [routine](Flag order, int m, int n, int k, T const *a, int lda, T const *b, int ldb,
                     T *c, int ldc) {
      routine(order, no_transpose, no_transpose, m, n, k, factor<T, 1>(), a, lda, b, ldb,
              factor<T, 0>(), c, ldc);
    };
  }

  /// C = op(A)·B + beta·C for dense real matrices, by the routine that the BLAS has for the shape:
  /// dot, gemv or gemm.
  template <class T>
  auto dense_product() const {
    auto const name = [](char const *routine) { return prefix<T>() + routine; };
    auto *const dot = find<T(int, T const *, int, T const *, int)>(name("dot").c_str());
    auto *const gemv =
        find<void(Flag, Flag, int, int, T, T const *, int, T const *, int, T, T *, int)>(
            name("gemv").c_str());
    auto *const gemm =
        find<void(Flag, Flag, Flag, int, int, int, T, T const *, int, T const *, int, T, T *, int)>(
            name("gemm").c_str());
    return [=](Flag order, Flag op, int m, int n, int k, T const *a, T const *b, T beta, T *c) {
      auto const leading = [&](int rows, int cols) { return order == row_major ? cols : rows; };
      auto const [rows, cols] = op == transpose ? std::pair{k, m} : std::pair{m, k};
      if (m == 1 && n == 1 && beta == 0)
        *c = dot(k, a, 1, b, 1);
      else if (n == 1)
        gemv(order, op, rows, cols, 1, a, leading(rows, cols), b, 1, beta, c, 1);
      else
        gemm(order, op, no_transpose, m, n, k, 1, a, leading(rows, cols), b, leading(k, n), beta, c,
             leading(m, n));
    };
  }

  /// Only MKL's batched gemm, and its gemm for narrow inputs, are peers.
  bool is_mkl() const { return dlsym(library_, "MKL_Get_Version_String") != nullptr; }

  /// C = A·B + beta·C for dense real row-major matrices that lie one after another.
  template <class T>
  auto gemm_batch_strided() const {
    auto *const routine =
        find<void(Flag, Flag, Flag, int, int, int, T, T const *, int, int, T const *, int, int, T,
                  T *, int, int, int)>((prefix<T>() + "gemm_batch_strided").c_str());
    return [routine](int m, int n, int k, T const *a, T const *b, T beta, T *c, int count) {
      routine(row_major, no_transpose, no_transpose, m, n, k, 1, a, k, m * k, b, n, k * n, beta, c,
              n, m * n, count);
    };
  }

  /// C = A·B for row-major n × n matrices of f16, bf16 or i8. MKL takes an 8-bit A as unsigned.
  template <class T, class Output>
  auto narrow_gemm(char const *symbol) const {
    if constexpr (sizeof(T) == 1) {
      auto *const routine =
          find<void(Flag, Flag, Flag, Flag, int, int, int, float, T const *, int, T, T const *, int,
                    T, float, Output *, int, Output const *)>(symbol);
      return [routine](int n, T const *a, T const *b, Output *c) {
        Output const offset = 0;
        routine(row_major, no_transpose, no_transpose, one_offset, n, n, n, 1, a, n, 0, b, n, 0, 0,
                c, n, &offset);
      };
    } else {
      auto *const routine = find<void(Flag, Flag, Flag, int, int, int, float, T const *, int,
                                      T const *, int, float, Output *, int)>(symbol);
      return [routine](int n, T const *a, T const *b, Output *c) {
        routine(row_major, no_transpose, no_transpose, n, n, n, 1, a, n, b, n, 0, c, n);
      };
    }
  }

  /// The lower triangle of C = A·Aᵀ, or for complex entries of A·Aᴴ.
  template <class T, class Real = decltype(std::abs(T()))>
  auto syrk() const {
    auto *const routine =
        find<void(Flag, Flag, Flag, int, int, Real, T const *, int, Real, T *, int)>(
            (prefix<T>() + (std::is_same_v<T, Real> ? "syrk" : "herk")).c_str());
    return [routine](Flag order, int n, int k, T const *a, int lda, T *c, int ldc) {
      routine(order, lower, no_transpose, n, k, 1, a, lda, 0, c, ldc);
    };
  }

private:
  /// CBLAS takes a complex alpha or beta by address.
  template <class T>
  using Factor = std::conditional_t<std::is_floating_point_v<T>, T, T const *>;

  template <class T, int Value>
  static Factor<T> factor() {
    static constexpr T value = Value;
    if constexpr (std::is_floating_point_v<T>)
      return value;
    else
      return &value;
  }

  template <class T>
  static std::string prefix() {
    if (std::is_floating_point_v<T>)
      return std::is_same_v<T, float> ? "cblas_s" : "cblas_d";
    return std::is_same_v<T, std::complex<float>> ? "cblas_c" : "cblas_z";
  }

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

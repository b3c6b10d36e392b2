#pragma once

// The choices that make up a case, and how flags and results files spell them.

#include <app/support/errors.hpp>
#include <tilemul/core/signatures.hpp>

#include <array>
#include <cstddef>
#include <string>
#include <string_view>

namespace tilemul::app {

namespace scalars = detail::scalars;
using detail::OutputOf;
using detail::ReferenceOf;
using detail::ScalarType;
using detail::with_scalar;

enum class Op { gemm, aat, aah };
enum class Trans { nn, nt, tn, tt, nc, cn, tc, ct, cc };
enum class Init { random, constant };
enum class Status { ok, wrong, skipped, error };
enum class Layout {
  row,
  col,
  mixed,       // B column-major, A and C row-major
  strided,     // every second column of a row-major matrix twice as wide
  interleaved, // for a batch: its index runs fastest, then the row's, as in a LayoutLeft View
};

// Each in the order of its enumeration.
inline constexpr std::array<std::string_view, 3> op_names{"gemm", "aat", "aah"};
inline constexpr std::array<std::string_view, 9> trans_names{"NN", "NT", "TN", "TT", "NC",
                                                             "CN", "TC", "CT", "CC"};
inline constexpr std::array<std::string_view, 2> init_names{"random", "constant"};
inline constexpr std::array<std::string_view, 5> layout_names{"row", "col", "mixed", "strided",
                                                              "interleaved"};
inline constexpr std::array<std::string_view, 4> status_names{"ok", "wrong", "skipped", "error"};
#define TILEMUL_NAME(T) detail::SignatureOf<T>::name,
inline constexpr std::array type_names{TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_NAME)};
#undef TILEMUL_NAME

constexpr std::string_view name(Op op) { return op_names[std::size_t(op)]; }
constexpr std::string_view name(Trans trans) { return trans_names[std::size_t(trans)]; }
constexpr std::string_view name(Init init) { return init_names[std::size_t(init)]; }
constexpr std::string_view name(Layout layout) { return layout_names[std::size_t(layout)]; }
constexpr std::string_view name(Status status) { return status_names[std::size_t(status)]; }

/// Results may come from another build, so this goes by the name alone.
constexpr bool is_gpu_backend(std::string_view name) {
  return name == "cuda" || name == "hip" || name == "sycl";
}

constexpr bool is_threaded_backend(std::string_view name) {
  return name == "openmp" || name == "threads";
}

/// Of an entry of A or B.
constexpr int bytes_of(ScalarType type) { return signature(type).input_bytes; }
constexpr bool is_floating(ScalarType type) { return signature(type).roundoff > 0; }
constexpr bool is_complex_type(ScalarType type) { return signature(type).is_complex; }
constexpr bool is_double_precision(ScalarType type) {
  return signature(type).roundoff == signature(ScalarType::f64).roundoff;
}
constexpr bool is_built(ScalarType type) { return detail::built_types.contains(type); }
/// Whether A and B have a narrower type than C.
constexpr bool is_narrow_type(ScalarType type) { return signature(type).is_narrow(); }
constexpr bool is_output_type(ScalarType type) { return !is_narrow_type(type); }
constexpr bool is_pblas_type(ScalarType type) { return is_floating(type) && is_output_type(type); }

/// The type of C.
inline ScalarType output_type(ScalarType type) {
  return with_scalar(type,
                     [](auto zero) { return detail::SignatureOf<OutputOf<decltype(zero)>>::type; });
}

[[noreturn]] inline void reject_unbuilt(ScalarType type) {
  throw InputError("this build has no type " + std::string(detail::name(type)) +
                   ": add it to the CMake option TILEMUL_SIGNATURES");
}

/// As with_scalar, for a body that needs kernels. It is compiled only for the types that have them.
template <class Body>
decltype(auto) with_built_scalar(ScalarType type, Body &&body) {
#define TILEMUL_CASE(T)                                                                            \
  if (type == detail::SignatureOf<T>::type)                                                        \
    return body(static_cast<T>(0));
  TILEMUL_FOR_EACH_BUILT_SIGNATURE(TILEMUL_CASE)
#undef TILEMUL_CASE
  reject_unbuilt(type);
}

} // namespace tilemul::app

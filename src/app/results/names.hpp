#pragma once

// The choices that make up a case, and how flags and results files spell them.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace tilemul::app {

enum class Op { gemm, aat };
enum class ScalarType { f32, f64, i32 };
enum class Trans { nn, nt, tn, tt };
enum class Init { random, constant };
enum class Status { ok, wrong, skipped, error };
enum class Layout {
  row,
  col,
  mixed,   // B column-major, A and C row-major
  strided, // every second column of a row-major matrix twice as wide
};

// Each in the order of its enumeration.
inline constexpr std::array<std::string_view, 2> op_names{"gemm", "aat"};
inline constexpr std::array<std::string_view, 3> type_names{"f32", "f64", "i32"};
inline constexpr std::array<std::string_view, 4> trans_names{"NN", "NT", "TN", "TT"};
inline constexpr std::array<std::string_view, 2> init_names{"random", "constant"};
inline constexpr std::array<std::string_view, 4> layout_names{"row", "col", "mixed", "strided"};
inline constexpr std::array<std::string_view, 4> status_names{"ok", "wrong", "skipped", "error"};

constexpr std::string_view name(Op op) { return op_names[std::size_t(op)]; }
constexpr std::string_view name(ScalarType type) { return type_names[std::size_t(type)]; }
constexpr std::string_view name(Trans trans) { return trans_names[std::size_t(trans)]; }
constexpr std::string_view name(Init init) { return init_names[std::size_t(init)]; }
constexpr std::string_view name(Layout layout) { return layout_names[std::size_t(layout)]; }
constexpr std::string_view name(Status status) { return status_names[std::size_t(status)]; }

constexpr int bytes_of(ScalarType type) { return type == ScalarType::f64 ? 8 : 4; }

/// Calls `body` with a zero of the type that kernels compute `type` in.
template <class Body>
decltype(auto) with_scalar(ScalarType type, Body &&body) {
  if (type == ScalarType::f32)
    return body(float{});
  if (type == ScalarType::f64)
    return body(double{});
  return body(std::uint32_t{});
}

} // namespace tilemul::app

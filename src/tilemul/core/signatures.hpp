#pragma once

// The table of signatures: the combinations of scalar types that a product may have.
// The type of A and B, called T throughout the library, identifies the row.

#include <tilemul/core/complex.hpp>
#include <tilemul/core/config.hpp>
#include <tilemul/half.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string_view>
#include <type_traits>

namespace tilemul::detail {

enum class ScalarType { f32, f64, i32, cf32, cf64, f16, bf16, i8 };

namespace scalars {
using f32 = float;
using f64 = double;
using i32 = std::uint32_t; // the same bits as int32_t, but overflow is defined
using cf32 = Complex<float>;
using cf64 = Complex<double>;
using f16 = half;
using bf16 = bfloat16;
using i8 = std::int8_t;
} // namespace scalars

/// Expands to X(T) for every row whose C has the type of its A and B. No C has any other type.
#define TILEMUL_FOR_EACH_OUTPUT_TYPE(X)                                                            \
  X(scalars::f32) X(scalars::f64) X(scalars::i32) X(scalars::cf32) X(scalars::cf64)
/// The same for the rows whose A and B are narrower than their C.
#define TILEMUL_FOR_EACH_NARROW_TYPE(X) X(scalars::f16) X(scalars::bf16) X(scalars::i8)
/// And for every row, in the order of ScalarType.
#define TILEMUL_FOR_EACH_SIGNATURE(X)                                                              \
  TILEMUL_FOR_EACH_OUTPUT_TYPE(X) TILEMUL_FOR_EACH_NARROW_TYPE(X)

/// There is no default row, so code that meets a scalar without one does not compile.
template <class T>
struct SignatureOf;

template <>
struct SignatureOf<scalars::f32> {
  using Accumulator = float; // kernels sum in this type or a wider one
  using Output = float;      // of C, alpha and beta
  using Reference = double;  // results are validated against a product in this type
  static constexpr ScalarType type = ScalarType::f32;
  static constexpr std::string_view name = "f32";
  static constexpr double roundoff = 0x1p-24;
};

template <>
struct SignatureOf<scalars::f64> {
  using Accumulator = double;
  using Output = double;
  using Reference = double;
  static constexpr ScalarType type = ScalarType::f64;
  static constexpr std::string_view name = "f64";
  static constexpr double roundoff = 0x1p-53;
};

template <>
struct SignatureOf<scalars::i32> {
  using Accumulator = std::uint32_t;
  using Output = std::uint32_t;
  using Reference = std::uint32_t;
  static constexpr ScalarType type = ScalarType::i32;
  static constexpr std::string_view name = "i32";
  static constexpr double roundoff = 0;
};

template <>
struct SignatureOf<scalars::cf32> {
  using Accumulator = scalars::cf32;
  using Output = scalars::cf32;
  using Reference = scalars::cf64;
  static constexpr ScalarType type = ScalarType::cf32;
  static constexpr std::string_view name = "cf32";
  static constexpr double roundoff = 0x1p-24;
};

template <>
struct SignatureOf<scalars::cf64> {
  using Accumulator = scalars::cf64;
  using Output = scalars::cf64;
  using Reference = scalars::cf64;
  static constexpr ScalarType type = ScalarType::cf64;
  static constexpr std::string_view name = "cf64";
  static constexpr double roundoff = 0x1p-53;
};

template <>
struct SignatureOf<scalars::f16> : SignatureOf<scalars::f32> {
  static constexpr ScalarType type = ScalarType::f16;
  static constexpr std::string_view name = "f16";
};

template <>
struct SignatureOf<scalars::bf16> : SignatureOf<scalars::f32> {
  static constexpr ScalarType type = ScalarType::bf16;
  static constexpr std::string_view name = "bf16";
};

template <>
struct SignatureOf<scalars::i8> : SignatureOf<scalars::i32> {
  static constexpr ScalarType type = ScalarType::i8;
  static constexpr std::string_view name = "i8";
};

template <class T>
using AccumulatorOf = typename SignatureOf<T>::Accumulator;
template <class T>
using OutputOf = typename SignatureOf<T>::Output;
template <class T>
using ReferenceOf = typename SignatureOf<T>::Reference;
template <class T>
inline constexpr bool is_narrow = sizeof(T) < sizeof(OutputOf<T>);

/// The library's scalar for the value type of a caller's View. detail/views.hpp adds the complex
/// types and Kokkos's 16-bit ones.
template <class Value>
struct ScalarFor {
  using type = std::conditional_t<std::is_same_v<Value, std::int32_t>, scalars::i32, Value>;
};
template <class Value>
using ScalarOf = typename ScalarFor<Value>::type;

/// A value type for Views of the scalar.
template <class T>
using ValueOf = std::conditional_t<std::is_same_v<T, scalars::i32>, std::int32_t, T>;

// NOLINTNEXTLINE(bugprone-macro-parentheses): T is a type
#define TILEMUL_OR_SAME(T) || std::is_same_v<ScalarOf<Value>, T>
/// Whether callers may multiply Views of this value type.
template <class Value>
inline constexpr bool has_signature =
    !std::is_unsigned_v<Value> && (false TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_OR_SAME));
#undef TILEMUL_OR_SAME

/// A row's facts, for code that learns the type at run time.
struct Signature {
  ScalarType type;
  std::string_view name;
  int input_bytes;
  int output_bytes;
  double roundoff; // of the accumulator; 0 if sums are exact
  bool is_complex;

  constexpr bool is_narrow() const { return input_bytes < output_bytes; }
  constexpr int parts() const { return is_complex ? 2 : 1; }
  /// The real multiply-adds in one of the scalar.
  constexpr int real_products() const { return parts() * parts(); }

  template <class T>
  static constexpr Signature of() {
    using Row = SignatureOf<T>;
    return {Row::type,           Row::name,     sizeof(T),
            sizeof(OutputOf<T>), Row::roundoff, detail::is_complex<T>};
  }
};

#define TILEMUL_ROW(T) Signature::of<T>(),
inline constexpr std::array signatures{TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_ROW)};
#undef TILEMUL_ROW

constexpr Signature const &signature(ScalarType type) {
  return signatures[static_cast<std::size_t>(type)];
}

constexpr std::string_view name(ScalarType type) { return signature(type).name; }

/// Calls `body` with a zero of the row's T.
template <class Body>
decltype(auto) with_scalar(ScalarType type, Body &&body) {
  switch (type) {
#define TILEMUL_CASE(T)                                                                            \
  case SignatureOf<T>::type: return body(static_cast<T>(0));
    TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_CASE)
#undef TILEMUL_CASE
  }
  throw std::logic_error("tilemul: a scalar type has no signature");
}

/// A set of signatures.
class TypeSet {
public:
  constexpr TypeSet(std::initializer_list<ScalarType> types) {
    for (ScalarType const type : types)
      bits_ |= bit(type);
  }

  static constexpr TypeSet all() {
    TypeSet set{};
    set.bits_ = ~0U;
    return set;
  }

  constexpr bool contains(ScalarType type) const { return (bits_ & bit(type)) != 0; }

private:
  static constexpr unsigned bit(ScalarType type) { return 1U << static_cast<unsigned>(type); }

  unsigned bits_ = 0;
};

/// Those that the CMake option TILEMUL_SIGNATURES chose to compile kernels for.
#define TILEMUL_TYPE(T) SignatureOf<T>::type,
inline constexpr TypeSet built_types{TILEMUL_FOR_EACH_BUILT_SIGNATURE(TILEMUL_TYPE)};
#undef TILEMUL_TYPE

template <class T>
inline constexpr bool is_built = built_types.contains(SignatureOf<T>::type);

} // namespace tilemul::detail

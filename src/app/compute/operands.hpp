#pragma once

// The matrices of a case, generated in a backend's memory.

#include <app/compute/backend.hpp>
#include <app/results/case.hpp>

#include <cmath>

namespace tilemul::app {

/// The binary digits of generated entries of that type, as Generator counts them.
inline int digits_of(ScalarType type) {
  if (type == ScalarType::f16)
    return 11;
  if (type == ScalarType::bf16 || type == ScalarType::i8)
    return 8;
  return is_floating(type) ? -std::ilogb(signature(type).roundoff) : 0;
}

/// Generate op(A), op(B) and the C that beta scales, whatever their storage.
/// Only gemm uses `b`.
struct Generators {
  Generator a;
  Generator b;
  Generator c;

  Generators(Input const &input, std::uint64_t seed) {
    int const digits = digits_of(input.type);
    bool const constant = input.init == Init::constant;
    bool const complex = is_complex_type(input.type);
    a = {scramble(scramble(seed)), digits, constant ? 2 : 0, complex};
    b = {scramble(scramble(seed) + 1), digits, constant ? 3 : 0, complex};
    c = {scramble(scramble(seed) + 2), digits_of(output_type(input.type)), constant ? 1 : 0,
         complex};
    c.symmetric = input.op != Op::gemm;
    c.hermitian = input.op == Op::aah;
  }

  Generators of_matrix(Index matrix) const {
    Generators later = *this;
    for (Generator *const one : {&later.a, &later.b, &later.c})
      *one = one->of_matrix(matrix);
    return later;
  }
};

/// The elements that A, B and C take up. Doubles, because a size may still overflow an integer.
struct ElementCounts {
  double a;
  double b;
  double c;

  ElementCounts(Input const &input, Storage const &storage) {
    double const per_entry = (storage.layout == Layout::strided ? 2.0 : 1.0) * input.matrices();
    auto const [m, n, k] = input.shape;
    a = per_entry * m * k;
    b = input.op != Op::gemm ? 0 : per_entry * k * n;
    c = per_entry * m * n;
  }

  double bytes_of_c(ScalarType type) const { return c * signature(type).output_bytes; }
  double bytes(ScalarType type) const { return (a + b) * bytes_of(type) + bytes_of_c(type); }
};

/// For a narrow input, T may also be the type of its C. A and B then hold the same values, widened.
template <class T>
class Operands {
  using Output = OutputOf<T>;

public:
  /// Allocates, and leaves the entries unset.
  Operands(Backend &backend, Input const &input, Storage const &storage)
      : input_(input), storage_(storage), counts_(input, storage), a_(backend, counts_.a),
        b_(backend, counts_.b), c_(backend, counts_.c) {}

  void generate(Backend &backend, Generators const &generators) const {
    backend.on<T>().generate(a(input_.shape), generators.a.conjugated_if(conjugation().a));
    if (input_.op == Op::gemm)
      backend.on<T>().generate(b(input_.shape), generators.b.conjugated_if(conjugation().b));
    if (input_.beta != 0)
      backend.on<Output>().generate(c(input_.shape), generators.c);
  }

  void upload_inputs(Backend &device, Operands const &host) const {
    device.upload(a_.data(), host.a_.data(), Index(counts_.a) * sizeof(T));
    if (input_.op == Op::gemm)
      device.upload(b_.data(), host.b_.data(), Index(counts_.b) * sizeof(T));
    if (input_.beta != 0)
      device.upload(c_.data(), host.c_.data(), Index(counts_.c) * sizeof(Output));
  }

  void download_product(Backend &device, Operands const &host) const {
    device.download(host.c_.data(), c_.data(), Index(counts_.c) * sizeof(Output));
  }

  Problem<T> problem() const { return packed(input_.shape); }

  /// A smaller product that keeps the strides of the whole, and so its cache conflicts.
  Problem<T> corner(Shape const &part) const {
    Problem<T> const whole = problem();
    return {whole.alpha,
            whole.a.block(0, 0, part.m, part.k),
            whole.b.block(0, 0, part.k, part.n),
            whole.beta,
            whole.c.block(0, 0, part.m, part.n),
            whole.coverage,
            whole.conjugation,
            whole.batch};
  }

  /// A smaller product with no padding, in the same memory.
  Problem<T> packed(Shape const &part) const {
    BatchRef<T const> const left = a(part).as_const();
    BatchRef<T const> const right = input_.op == Op::gemm ? b(part).as_const() : left.transposed();
    BatchRef<Output> const result = c(part);
    return {scalar_as<Output>(input_.alpha),
            left.first,
            right.first,
            scalar_as<Output>(input_.beta),
            result.first,
            {structure()},
            conjugation(),
            {result.count, left.stride, right.stride, result.stride}};
  }

  /// Whether KokkosBlas takes the corners of these matrices, or needs them packed.
  bool has_strided_views() const {
    return storage_.layout == Layout::strided || storage_.layout == Layout::interleaved;
  }

  /// The layout of the Views that KokkosBlas gets. A·Aᵀ has no B, so `mixed` means `row`.
  Layout view_layout() const {
    bool const has_no_b = input_.op != Op::gemm && storage_.layout == Layout::mixed;
    return has_no_b ? Layout::row : storage_.layout;
  }

private:
  detail::Structure structure() const {
    if (input_.op == Op::gemm)
      return detail::Structure::general;
    return is_complex<T> && input_.op == Op::aah ? detail::Structure::hermitian
                                                 : detail::Structure::symmetric;
  }

  /// aat never conjugates, and for aah a transpose is the conjugate one.
  detail::Conjugation conjugation() const {
    std::string_view const modes = name(storage_.trans);
    if (!is_complex<T> || input_.op == Op::aat)
      return {};
    if (input_.op == Op::aah)
      return {modes[0] != 'N', modes[0] == 'N'};
    return {modes[0] == 'C', modes[1] == 'C'};
  }

  template <class Entry>
  BatchRef<Entry> lay_out(Entry *data, Index rows, Index cols, Layout layout,
                          bool transposed) const {
    if (transposed)
      return lay_out(data, cols, rows, layout, false).transposed();
    Index const count = input_.matrices();
    if (layout == Layout::interleaved)
      return {{data, rows, cols, count, count * rows}, count, 1};
    Index const stride = input_.batch > 0 ? rows * cols : 0;
    if (layout == Layout::col)
      return {{data, rows, cols, 1, rows}, count, stride};
    if (layout == Layout::strided)
      return {{data, rows, cols, 2 * cols, 2}, count, 2 * stride};
    return {row_major(data, rows, cols), count, stride};
  }

  BatchRef<T> a(Shape const &shape) const {
    return lay_out(a_.data(), shape.m, shape.k, storage_.layout, name(storage_.trans)[0] != 'N');
  }

  BatchRef<T> b(Shape const &shape) const {
    Layout const layout = storage_.layout == Layout::mixed ? Layout::col : storage_.layout;
    return lay_out(b_.data(), shape.k, shape.n, layout, name(storage_.trans)[1] != 'N');
  }

  BatchRef<Output> c(Shape const &shape) const {
    return lay_out(c_.data(), shape.m, shape.n, storage_.layout, false);
  }

  Input input_;
  Storage storage_;
  ElementCounts counts_;
  Buffer<T> a_;
  Buffer<T> b_;
  Buffer<Output> c_;
};

} // namespace tilemul::app

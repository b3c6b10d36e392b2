#include <app/validation/reference.hpp>

#include <app/support/text.hpp>
#include <app/validation/block_diagonal.hpp>
#include <app/validation/limits.hpp>

#include <fmt/core.h>

#include <algorithm>

namespace tilemul::app {
namespace {

/// The rows of C and the steps of k in one call to KokkosBlas.
Shape panel_of(Shape const &shape, Index entries) {
  Index const depth = std::clamp<Index>(entries / shape.n, 1, shape.k);
  return {std::clamp<Index>(entries / std::max(depth, shape.n), 1, shape.m), shape.n, depth};
}

/// Generates op(B) from row p on. For A·Aᵀ, those are the columns of A.
template <class W>
void generate_b(Backend &backend, Op op, Generators const &generators, Index p,
                BatchRef<W> const &b) {
  if (op == Op::gemm)
    backend.on<W>().generate(b, generators.b.from(p, 0));
  else
    backend.on<W>().generate(b.transposed(), generators.a.from(0, p).conjugated_if(op == Op::aah));
}

/// C = alpha·A·B + beta·C for one matrix, generating A and B a panel at a time.
template <class W>
void multiply_panels(Backend &backend, Input const &input, Generators const &generators, W alpha,
                     W beta, Index entries, W *c) {
  auto const [m, n, k] = input.shape;
  Shape const panel = panel_of(input.shape, entries);
  Buffer<W> const a_panel(backend, panel.m * panel.k);
  Buffer<W> const b_panel(backend, panel.k * n);
  Operations<W> &operations = backend.on<W>();
  for (Index p = 0; p < k; p += panel.k) {
    MatrixRef<W> const b = row_major(b_panel.data(), std::min(panel.k, k - p), n);
    generate_b<W>(backend, input.op, generators, p, b);
    for (Index i = 0; i < m; i += panel.m) {
      MatrixRef<W> const a = row_major(a_panel.data(), std::min(panel.m, m - i), b.rows);
      operations.generate(a, generators.a.from(i, p));
      MatrixRef<W> const rows = row_major(c + i * n, a.rows, n);
      operations.kokkosblas({alpha, a.as_const(), b.as_const(), p == 0 ? beta : W(1), rows, {}},
                            Layout::row);
    }
  }
}

bool is_batch_of_small_matrices(Input const &input) {
  return input.matrices() > 1 && largest_matrix(input.shape) <= batch_panel_entries;
}

/// C = alpha·A·B + beta·C by KokkosBlas, for each matrix of the input.
template <class W>
void multiply_generated(Backend &backend, Input const &input, Generators const &generators, W alpha,
                        W beta, Index entries, W *result) {
  BatchRef<W> const c = row_major_batch(result, input.matrices(), input.shape.m, input.shape.n);
  if (beta != 0)
    backend.on<W>().generate(c, generators.c);
  if (is_batch_of_small_matrices(input)) {
    multiply_in_groups(backend, input.shape.k, group_size(backend, input.shape, c.count), alpha,
                       beta, c, [&](BatchRef<W> const &a, BatchRef<W> const &b, Index first) {
                         backend.on<W>().generate(a, generators.a.of_matrix(first));
                         generate_b(backend, input.op, generators.of_matrix(first), 0, b);
                       });
    return;
  }
  for (Index matrix = 0; matrix < c.count; ++matrix)
    multiply_panels(backend, input, generators.of_matrix(matrix), alpha, beta, entries,
                    &c(matrix, 0, 0));
}

Generators magnitudes_of(Generators generators) {
  for (Generator *const one : {&generators.a, &generators.b, &generators.c})
    one->magnitude = true;
  return generators;
}

template <class T>
Limit limit_for(Input const &input, SpotCheck<T> const &any_entry) {
  Index const k = input.shape.k;
  bool const may_truncate = std::is_same_v<T, float> && is_narrow_type(input.type);
  if (input.init == Init::constant) {
    Limit limit = input.has_scalars() ? worst_case_limit<T>(k + 2, input.alpha)
                                      : constant_data_limit<T>(k, any_entry.magnitude / k);
    limit.per_magnitude *= may_truncate ? truncation_loss : 1;
    return limit;
  }
  Limit limit = may_truncate ? truncated_sum_limit(k) : random_data_limit<T>(k);
  limit.diagonal_grows = input.op != Op::gemm;
  return limit;
}

/// The part of an entry's magnitude that its k terms make up, if |C| is as large as it can be.
double share_of_terms(Input const &input) {
  double const average_term =
      input.init == Init::constant ? 4 : 0.25 * signature(input.type).real_products();
  double const terms = std::fabs(input.alpha) * average_term * input.shape.k;
  return terms > 0 ? terms / (terms + std::fabs(input.beta)) : 1;
}

/// One side is on the host.
template <class W>
void copy_between(Backend &target, W *to, Backend &source, W const *from, Index count) {
  if (target.on_host())
    source.download(to, from, count * sizeof(W));
  else
    target.upload(to, from, count * sizeof(W));
}

template <class T>
std::string describe_fault(Input const &input, Deviation const &fault, char const *expected_from) {
  std::string const entry =
      fmt::format("entry ({}, {}){}", fault.row, fault.col,
                  input.batch > 0 ? fmt::format(" of matrix {}", fault.matrix) : "");
  if (std::is_integral_v<T>)
    return fmt::format("{} differs from {}", entry, expected_from);
  if (std::isinf(fault.error_ratio))
    return entry + " is not finite, or was never written";
  return fmt::format("{} is {} times the limit away from {}", entry,
                     format_number(fault.error_ratio), expected_from);
}

} // namespace

double reference_bytes(Input const &input) {
  if (input.init == Init::constant)
    return 0;
  Shape const panel = panel_of(input.shape, default_panel_entries);
  double const entries = 1.0 * input.shape.m * input.shape.n * input.matrices();
  // A batch of small matrices holds a panel of A with its zeros, one of B, and a host copy of one.
  double const panels = is_batch_of_small_matrices(input) ? 3.0 * batch_panel_entries
                                                          : 1.0 * panel.k * (panel.m + panel.n);
  double const magnitudes = is_floating(input.type) ? entries * sizeof(double) : 0;
  return with_scalar(input.type, [&](auto zero) {
    return (entries + panels) * sizeof(ReferenceOf<decltype(zero)>) + magnitudes;
  });
}

template <class T>
Reference<T>::Reference(Backend &backend, Input const &input, Generators const &generators,
                        Index panel)
    : input_(input), uniform_(input.init == Init::constant),
      spots_(choose_spots<T>(input, generators)), limit_(limit_for(input, spots_.front())),
      conclusive_(conclusive_limit(input.shape.k,
                                   !uniform_ && (input.op == Op::gemm || input.shape.m > 1),
                                   share_of_terms(input))) {
  conclusive_.diagonal_grows = limit_.diagonal_grows;
  Copy const &copy = (backend.on_host() ? on_host_ : on_gpu_).emplace(allocate_on(backend));
  if (uniform_) { // every entry is known exactly
    auto const entry = static_cast<ReferenceOf<T>>(spots_.front().value);
    backend.upload(copy.product.data(), &entry, sizeof entry);
    if (!std::is_integral_v<T>)
      backend.upload(copy.magnitude.data(), &spots_.front().magnitude, sizeof(double));
    return;
  }
  multiply_generated<ReferenceOf<T>>(
      backend, input, generators, ReferenceOf<T>(scalar_as<T>(input.alpha)),
      ReferenceOf<T>(scalar_as<T>(input.beta)), panel, copy.product.data());
  if (!std::is_integral_v<T>)
    multiply_generated(backend, input, magnitudes_of(generators), std::fabs(input.alpha),
                       std::fabs(input.beta), panel, copy.magnitude.data());
  BatchRef<ReferenceOf<T>> const product =
      row_major_batch(copy.product.data(), input.matrices(), input.shape.m, input.shape.n);
  own_deviation_ =
      compare_spots(backend, product.as_const(), spots_, limit_for<ReferenceOf<T>>(input, {}));
}

template <class T>
Index Reference<T>::stored_entries() const {
  return uniform_ ? 1 : input_.matrices() * input_.shape.m * input_.shape.n;
}

template <class T>
typename Reference<T>::Copy Reference<T>::allocate_on(Backend &backend) const {
  Index const count = stored_entries();
  return {&backend, {backend, count}, {backend, std::is_integral_v<T> ? 0 : count}};
}

template <class T>
Expectation<T> Reference<T>::expectation_on(Backend &backend) {
  std::optional<Copy> &here = backend.on_host() ? on_host_ : on_gpu_;
  if (!here) {
    Copy const &there = backend.on_host() ? *on_gpu_ : *on_host_;
    Index const count = stored_entries();
    here = allocate_on(backend);
    copy_between(backend, here->product.data(), *there.backend, there.product.data(), count);
    if (!std::is_integral_v<T>)
      copy_between(backend, here->magnitude.data(), *there.backend, there.magnitude.data(), count);
  }
  Shape const &shape = input_.shape;
  Index const step = uniform_ ? 0 : 1;
  return {{here->product.data(), shape.m, shape.n, step * shape.n, step},
          {here->magnitude.data(), shape.m, shape.n, step * shape.n, step},
          limit_};
}

template <class T>
void Reference<T>::poison(Backend &backend, BatchRef<T> const &c) {
  backend.on<T>().poison(c, expectation_on(backend));
}

template <class T>
bool Reference<T>::is_conclusive(Backend &backend, BatchRef<T const> const &c) {
  if (limit_.per_magnitude + limit_.per_value + limit_.per_growth <= conclusive_.per_magnitude)
    return true; // whatever passes the limit passes this too
  Expectation<T> stricter = expectation_on(backend);
  stricter.limit = conclusive_;
  return backend.on<T>().compare(c, stricter).error_ratio <= 1;
}

template <class T>
Verdict Reference<T>::judge(Backend &backend, BatchRef<T const> const &c) {
  Deviation full = backend.on<T>().compare(c, expectation_on(backend));
  Deviation const spot = compare_spots(backend, c, spots_, limit_);
  bool const trusted = own_deviation_.error_ratio <= 1;
  if (trusted && full.error_ratio > 1)
    return {Status::wrong, describe_fault<T>(input_, full, "the reference"), full};
  if (spot.error_ratio > 1)
    return {Status::wrong, describe_fault<T>(input_, spot, "its exact sum"), spot};
  if (!trusted)
    return {Status::error,
            "KokkosBlas's reference is itself wrong: " +
                describe_fault<T>(input_, own_deviation_, "its exact sum"),
            full};
  return {Status::ok, is_conclusive(backend, c) ? "" : hides_a_dropped_term, full};
}

#define TILEMUL_INSTANTIATE(T) template class Reference<T>;
TILEMUL_FOR_EACH_OUTPUT_TYPE(TILEMUL_INSTANTIATE)

} // namespace tilemul::app

#pragma once

// A batch as a list of single calls, so that the oracle can judge each of its matrices.

#include <library/support/oracle.hpp>

#include <algorithm>
#include <cstring>
#include <string>

namespace tilemul::test {

/// How the matrices of a batch lie in memory.
struct Arrangement {
  bool interleaved = false;
  Index gap = 0; // between matrices, or if they are interleaved, after each entry of the last
  bool shared = false;
};

/// The storage of one operand. Whatever lies between the matrices is poison.
template <class T>
class Packed {
public:
  template <class Input>
  Packed(std::vector<Call<Input>> const &calls, Matrix<T> Call<Input>::*operand, Arrangement how)
      : span_((calls[0].*operand).span()), first_((calls[0].*operand).offset()) {
    auto const count = static_cast<Index>(how.shared ? 1 : calls.size());
    step_ = how.interleaved ? count + how.gap : 1;
    stride = how.shared ? 0 : how.interleaved ? 1 : span_ + how.gap;
    storage.assign(2 * first_ + span_ * step_ + count * stride, poison<T>());
    for (Index matrix = 0; matrix < count; ++matrix)
      put(matrix, calls[matrix].*operand);
  }

  void put(Index matrix, Matrix<T> const &from) {
    for (Index entry = 0; entry < span_; ++entry)
      storage[first_ + matrix * stride + entry * step_] = from.storage[first_ + entry];
  }

  void get(Index matrix, Matrix<T> &to) const {
    for (Index entry = 0; entry < span_; ++entry)
      to.storage[first_ + entry] = storage[first_ + matrix * stride + entry * step_];
  }

  template <class Value>
  void spread(detail::MatrixRef<Value> &first) const {
    first.row_stride *= step_;
    first.col_stride *= step_;
  }

  std::vector<T> storage;
  Index stride;

private:
  Index span_;
  Index first_;
  Index step_;
};

/// Calls that differ in their matrices' values only.
template <class T>
struct BatchedCall {
  using Output = OutputOf<T>;
  std::vector<Call<T>> calls;
  Packed<T> a;
  Packed<T> b;
  Packed<Output> c;

  BatchedCall(std::vector<Call<T>> all, Arrangement of_a, Arrangement of_b, Arrangement of_c)
      : calls(std::move(all)), a(calls, &Call<T>::a, of_a), b(calls, &Call<T>::b, of_b),
        c(calls, &Call<T>::c, of_c) {}

  /// The batch on the operands' storage, or on copies of it.
  detail::Problem<T> problem(T const *a_storage, T const *b_storage, Output *c_storage) const {
    detail::Problem<T> all = calls[0].problem(a_storage, b_storage, c_storage);
    Packed<T> const &right = calls[0].op == Op::gemm ? b : a;
    a.spread(all.a);
    right.spread(all.b);
    c.spread(all.c);
    all.batch = {static_cast<Index>(calls.size()), a.stride, right.stride, c.stride};
    return all;
  }

  Matrix<Output> result(Packed<Output> const &results, Index matrix) const {
    Matrix<Output> one = calls[matrix].c;
    results.get(matrix, one);
    return one;
  }

  /// As test::find_fault, for the C that the batch left.
  std::string find_fault(Packed<Output> const &results) const {
    Packed<Output> restored = results;
    for (Index matrix = 0; matrix < static_cast<Index>(calls.size()); ++matrix) {
      std::string const fault = test::find_fault(calls[matrix], result(results, matrix));
      if (!fault.empty())
        return "matrix " + std::to_string(matrix) + " of " + std::to_string(calls.size()) +
               ", batch strides " + std::to_string(a.stride) + ", " + std::to_string(b.stride) +
               " and " + std::to_string(c.stride) + ": " + fault;
      restored.put(matrix, calls[matrix].c);
    }
    bool const is_intact = std::memcmp(restored.storage.data(), c.storage.data(),
                                       c.storage.size() * sizeof(Output)) == 0;
    return is_intact ? "" : "wrote between the matrices of C";
  }
};

/// So many calls like `first`, with other random values in the factors that are not shared.
template <class T>
BatchedCall<T> batch_like(Call<T> const &first, Index count, Random &random, Arrangement a = {},
                          Arrangement b = {}, Arrangement c = {}) {
  std::vector<Call<T>> calls(count, first);
  auto const next = [&] { return random_value<T>(random); };
  for (Call<T> &call : calls) {
    if (!a.shared)
      call.a.generate(next);
    if (!b.shared)
      call.b.generate(next);
    if (call.beta != 0)
      call.c.generate([&] { return random_value<OutputOf<T>>(random); });
  }
  return {std::move(calls), a, b, c};
}

/// Random in everything. Half of the batches have the same arrangement in all three operands.
template <class T>
BatchedCall<T> random_batch(Random &random, Index longest, Index most_matrices) {
  auto const one_in = [&](unsigned chances) { return random() % chances == 0; };
  auto const any = [&] { return Arrangement{one_in(3), one_in(3) ? Index(random() % 5) : 0}; };
  Arrangement const c = any();
  bool const is_uniform = one_in(2);
  Arrangement a = is_uniform ? c : any();
  Arrangement b = is_uniform ? c : any();
  a.shared = one_in(6);
  b.shared = one_in(6);
  Call<T> const first = random_call<T>(random, longest);
  return batch_like(first, 1 + Index(random() % most_matrices), random, a, b, c);
}

} // namespace tilemul::test

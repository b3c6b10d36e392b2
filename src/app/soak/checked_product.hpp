#pragma once

// One product, again and again. The first is validated as compare does it. The
// library repeats itself bit for bit, so each later one must equal the first:
// that finds a single flipped bit, which any tolerance would let through.

#include <app/support/stopwatch.hpp>
#include <app/validation/reference.hpp>

#include <fmt/format.h>

#include <array>

namespace tilemul::app {

struct Checked {
  double seconds;
  Plan plan;
  Verdict verdict; // its deviation is that of the validated product
};

template <class T>
class CheckedProduct {
  using Output = OutputOf<T>;

public:
  /// `backend` must be ready for work.
  CheckedProduct(Backend &backend, Input const &input, Generators const &generators,
                 Options const &options = {})
      : backend_(backend), options_(options), reference_(backend, input, generators),
        operands_(backend, input, {}), spare_(backend, input.shape.m * input.shape.n),
        problem_(operands_.problem()),
        golden_(row_major(spare_.data(), input.shape.m, input.shape.n)) {
    operands_.generate(backend, generators);
  }

  static double bytes(Input const &input) {
    ElementCounts const counts(input, {});
    return counts.bytes(input.type) + counts.bytes_of_c(input.type) + reference_bytes(input);
  }

  Checked operator()() {
    if (validated_)
      backend_.on<Word>().poison(words(problem_.c), same_bits());
    else
      reference_.poison(backend_, problem_.c);
    Plan plan;
    double const seconds =
        seconds_of([&] { plan = backend_.on<T>().multiply(problem_, options_); });
    // Short of memory, the library may take another path, which rounds in its own way.
    bool const is_repeat = validated_ && to_string(plan) == validated_plan_;
    return {seconds, plan, is_repeat ? compare_bits() : validate(plan)};
  }

private:
  using Word = scalars::i32; // results are compared as integers, bit for bit
  static constexpr Index words_per_entry = Index{sizeof(Output)} / Index{sizeof(Word)};

  static MatrixRef<Word> words(MatrixRef<Output> const &matrix) {
    return row_major(reinterpret_cast<Word *>(matrix.data), matrix.rows,
                     matrix.cols * words_per_entry);
  }

  Expectation<Word> same_bits() const { return {words(golden_).as_const(), {}, {}}; }

  Verdict validate(Plan const &plan) {
    Verdict verdict = reference_.judge(backend_, problem_.c.as_const());
    if (verdict.status == Status::ok) {
      validated_ = verdict;
      validated_plan_ = to_string(plan);
      std::swap(problem_.c, golden_);
    }
    return verdict;
  }

  Verdict compare_bits() const {
    Deviation const found = backend_.on<Word>().compare(words(problem_.c).as_const(), same_bits());
    if (found.error_ratio == 0)
      return *validated_;
    Index const i = found.row;
    Index const j = found.col / words_per_entry;
    return {Status::wrong,
            fmt::format("entry ({}, {}) has the bits {}, and had {} in the validated product", i, j,
                        bits_at(&problem_.c(i, j)), bits_at(&golden_(i, j))),
            validated_->deviation};
  }

  /// One number for each part of the entry.
  std::string bits_at(Output const *entry) const {
    using Bits = std::conditional_t<sizeof(RealOf<Output>) == sizeof(Word), Word, std::uint64_t>;
    std::array<Bits, detail::Parts<Output>::count> bits{};
    backend_.download(bits.data(), entry, sizeof bits);
    return fmt::format("{:#x}", fmt::join(bits, " "));
  }

  Backend &backend_;
  Options options_;
  Reference<Output> reference_;
  Operands<T> operands_;
  Buffer<Output> spare_;
  Problem<T> problem_;
  MatrixRef<Output> golden_; // the validated product; it and C swap buffers
  std::optional<Verdict> validated_;
  std::string validated_plan_;
};

} // namespace tilemul::app

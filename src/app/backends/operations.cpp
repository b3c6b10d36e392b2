#include <app/backends/operations.hpp>

#include <app/backends/cublas_gemm.hpp>
#include <app/backends/entries.hpp>
#include <app/backends/host_blas.hpp>
#include <app/backends/kokkosblas.hpp>
#include <app/backends/roof_kernels.hpp>
#include <tilemul/core/kernels.hpp>
#include <tilemul/tilemul.hpp>

namespace tilemul::app {

template <class T>
using UserElement =
    std::conditional_t<std::is_const_v<T>, detail::ValueOf<std::remove_const_t<T>> const,
                       detail::ValueOf<std::remove_const_t<T>>>;

/// A View of the matrix, of the type that a caller of the library would have.
template <class Memory, class T>
auto user_view(MatrixRef<T> const &matrix) {
  return Kokkos::View<UserElement<T> **, Kokkos::LayoutStride, Memory, Kokkos::MemoryUnmanaged>(
      reinterpret_cast<UserElement<T> *>(matrix.data),
      Kokkos::LayoutStride(matrix.rows, matrix.row_stride, matrix.cols, matrix.col_stride));
}

template <class Memory, class T>
auto user_view(BatchRef<T> const &batch) {
  MatrixRef<T> const &first = batch.first;
  return Kokkos::View<UserElement<T> ***, Kokkos::LayoutStride, Memory, Kokkos::MemoryUnmanaged>(
      reinterpret_cast<UserElement<T> *>(first.data),
      Kokkos::LayoutStride(batch.count, batch.stride, first.rows, first.row_stride, first.cols,
                           first.col_stride));
}

/// A mode and a View, of a matrix or a batch. Callers can conjugate only by transposing too.
template <class Memory, class Ref>
auto user_operand(Ref const &factor, bool conjugates) {
  return std::pair(conjugates ? "C" : "N",
                   user_view<Memory>(conjugates ? factor.transposed() : factor));
}

/// Products go through the library's public functions, so the program times what users get.
template <class Space, class T>
class KokkosInputOperations : public OperationsOn<T> {
public:
  explicit KokkosInputOperations(Space const &space) : space_(space) {}

  std::string obstacle(Kernel kernel) const override {
    return detail::obstacle(kernel, detail::SignatureOf<T>::type,
                            detail::SpaceTraits<Space>::capability(space_));
  }

  Plan multiply(Problem<T> const &problem, Options const &chosen) override {
    Plan plan;
    Options const options = completed(chosen, problem, plan);
    if (is_batched(problem))
      queue_batch(problem, options);
    else
      queue_product(problem, options);
    space_.fence();
    return plan;
  }

  Plan offload(Problem<T> const &problem, OffloadOptions const &chosen, Trace *trace) override {
    if (trace != nullptr) // the public functions give no trace
      return detail::offload::multiply(space_, problem, chosen, trace);
    Plan plan;
    OffloadOptions const options = completed(chosen, problem, plan);
    auto const [mode_a, a] = user_operand<Kokkos::HostSpace>(problem.a, problem.conjugation.a);
    auto const [mode_b, b] = user_operand<Kokkos::HostSpace>(problem.b, problem.conjugation.b);
    auto const c = user_view<Kokkos::HostSpace>(problem.c);
    if (problem.coverage.structure == detail::Structure::hermitian)
      tilemul::offload_aah(space_, mode_a, real_part(problem.alpha), a, real_part(problem.beta), c,
                           options);
    else if (problem.coverage.has_symmetry())
      tilemul::offload_aat(space_, mode_a, problem.alpha, a, problem.beta, c, options);
    else
      tilemul::offload_gemm(space_, mode_a, mode_b, problem.alpha, a, b, problem.beta, c, options);
    return plan;
  }

  bool cublas([[maybe_unused]] Problem<T> const &problem) override {
#ifdef KOKKOS_ENABLE_CUDA
    if constexpr (detail::is_narrow<T> && std::is_same_v<Space, Kokkos::Cuda>) {
      if (cublas_gemm(space_, problem)) {
        space_.fence();
        return true;
      }
    }
#endif
    return false;
  }

  void generate(BatchRef<T> const &matrices, Generator const &generator) override {
    Assign<Space, T, Generated<T>>(matrices, {generator}).run(space_, "tilemul::generate");
  }

protected:
  Space const &space() const { return space_; }

private:
  using Memory = typename Space::memory_space;

  void queue_product(Problem<T> const &problem, Options const &options) const {
    auto const [mode_a, a] = user_operand<Memory>(problem.a, problem.conjugation.a);
    auto const [mode_b, b] = user_operand<Memory>(problem.b, problem.conjugation.b);
    auto const c = user_view<Memory>(problem.c);
    if (problem.coverage.structure == detail::Structure::hermitian)
      tilemul::aah(space_, mode_a, real_part(problem.alpha), a, real_part(problem.beta), c,
                   options);
    else if (problem.coverage.has_symmetry())
      tilemul::aat(space_, mode_a, problem.alpha, a, problem.beta, c, options);
    else
      tilemul::gemm(space_, mode_a, mode_b, problem.alpha, a, b, problem.beta, c, options);
  }

  void queue_batch(Problem<T> const &problem, Options const &options) const {
    auto const [mode_a, a] = user_operand<Memory>(batch_of_a(problem), problem.conjugation.a);
    auto const [mode_b, b] = user_operand<Memory>(batch_of_b(problem), problem.conjugation.b);
    auto const c = user_view<Memory>(batch_of_c(problem));
    if (problem.coverage.structure == detail::Structure::hermitian)
      tilemul::batched_aah(space_, mode_a, real_part(problem.alpha), a, real_part(problem.beta), c,
                           options);
    else if (problem.coverage.has_symmetry())
      tilemul::batched_aat(space_, mode_a, problem.alpha, a, problem.beta, c, options);
    else
      tilemul::batched_gemm(space_, mode_a, mode_b, problem.alpha, a, b, problem.beta, c, options);
  }

  template <class AnyOptions>
  static AnyOptions completed(AnyOptions options, Problem<T> const &problem, Plan &plan) {
    options.fill = problem.coverage.fill;
    options.plan = &plan;
    return options;
  }

  Space const &space_; // the backend's, which changes with the number of threads
};

template <class Space, class T>
class KokkosOperations final : public KokkosInputOperations<Space, T> {
public:
  using KokkosInputOperations<Space, T>::KokkosInputOperations;

  void kokkosblas(Problem<T> const &problem, Layout layout) override {
    if constexpr (detail::is_host_space<Space>)
      require_independent_blas();
    kokkosblas_gemm(this->space(), problem, layout);
    this->space().fence();
  }

  std::string_view kokkosblas_path(Problem<T> const &problem, Layout layout) override {
    return watch_kokkosblas(detail::is_host_space<Space>, [&] { kokkosblas(problem, layout); });
  }

  void poison(BatchRef<T> const &c, Expectation<T> const &expected) override {
    Assign<Space, T, Poisoned<T>>(c, {expected}).run(this->space(), "tilemul::poison");
  }

  Deviation compare(BatchRef<T const> const &c, Expectation<T> const &expected) override {
    return compare_entries(this->space(), c, expected);
  }

  Spin spin(Index steps) override { return spin_on<RealOf<T>>(this->space(), steps); }
};

template <class T, class Space>
std::unique_ptr<OperationsOn<T>> make_operations(Space const &space) {
  if constexpr (detail::is_narrow<T>)
    return std::make_unique<KokkosInputOperations<Space, T>>(space);
  else
    return std::make_unique<KokkosOperations<Space, T>>(space);
}

// One translation unit holds every instance, because each takes less time than Kokkos's headers.
#define TILEMUL_INSTANTIATE(Space, T)                                                              \
  template std::unique_ptr<OperationsOn<detail::T>> make_operations<detail::T>(Space const &);
#define TILEMUL_INSTANTIATE_SPACES(T) TILEMUL_FOR_EACH_BUILT_SPACE(TILEMUL_INSTANTIATE, T)
TILEMUL_FOR_EACH_BUILT_SIGNATURE(TILEMUL_INSTANTIATE_SPACES)

} // namespace tilemul::app

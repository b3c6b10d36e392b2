#include <tilemul/detail/spaces.hpp>
#include <tilemul/portable/entries.hpp>
#include <tilemul/portable/kernels.hpp>
#include <tilemul/portable/operands.hpp>

namespace tilemul::detail::portable {

template <class Space, class T>
struct ScaleKernel {
  Matrix<Space, T> c;
  T beta;
  Coverage coverage;

  KOKKOS_FUNCTION void operator()(Index i, Index j) const {
    if (coverage.includes(i, j))
      c(i, j) = beta == T(0) ? T(0) : beta * c(i, j);
  }
};

template <class Space, class T>
Plan scale(Space const &space, Problem<T> const &problem) {
  if (problem.beta != T(1))
    for_each_entry(
        "tilemul::scale", space, problem.m(), problem.n(),
        ScaleKernel<Space, T>{as_view<Space>(problem.c), problem.beta, problem.coverage});
  return {"scale"};
}

#define TILEMUL_INSTANTIATE(Space, T) template Plan scale(Space const &, Problem<T> const &);
TILEMUL_FOR_EACH_SPACE_AND_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::portable

// The naive kernel: one dot product per work item, straight from the Views.
//
// Each entry of C reads a whole row of A and a whole column of B from memory:
// two reads per multiply-add. The other kernels exist to lower that ratio.

#include <tilemul/detail/spaces.hpp>
#include <tilemul/portable/entries.hpp>
#include <tilemul/portable/kernels.hpp>
#include <tilemul/portable/operands.hpp>

namespace tilemul::detail::portable {

template <class Space, class T>
struct NaiveKernel {
  Operands<Space, T> x;

  KOKKOS_FUNCTION void operator()(Index i, Index j) const {
    if (!x.coverage.includes(i, j))
      return;
    // For A·Aᵀ, B is Aᵀ: neighbouring threads read B(p, j) a whole row of A
    // apart, and a GPU cannot coalesce those reads.
    T sum = 0;
    for (Index p = 0; p < x.k(); ++p)
      sum += x.a(i, p) * x.b(p, j);
    x.update(i, j, x.alpha * sum);
  }
};

template <class Space, class T>
Plan naive(Space const &space, Problem<T> const &problem, Options const & /*options*/) {
  for_each_entry("tilemul::naive", space, problem.m(), problem.n(),
                 NaiveKernel<Space, T>{Operands<Space, T>(problem)});
  return {"naive"};
}

#define TILEMUL_INSTANTIATE(Space, T)                                                              \
  template Plan naive(Space const &, Problem<T> const &, Options const &);
TILEMUL_FOR_EACH_SPACE_AND_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::portable

// Preloaded, it adds FAULT_SIZE to one entry of the product on rank FAULT_RANK.

#include <dlfcn.h>
#include <mpi.h>

#include <cstdlib>

namespace {

template <class T>
void spoil(T *c, int const *descriptor) {
  constexpr int leading_dimension = 8;
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank == std::atoi(std::getenv("FAULT_RANK")))
    c[2 * descriptor[leading_dimension] + 3] +=
        static_cast<T>(std::atof(std::getenv("FAULT_SIZE")));
}

template <class... Arguments>
void call_next(char const *routine, Arguments... arguments) {
  reinterpret_cast<void (*)(Arguments...)>(dlsym(RTLD_NEXT, routine))(arguments...);
}

using Any = void const *;

} // namespace

extern "C" void psgemm_(Any mode_a, Any mode_b, Any m, Any n, Any k, Any alpha, Any a, Any ia,
                        Any ja, Any da, Any b, Any ib, Any jb, Any db, Any beta, float *c, Any ic,
                        Any jc, int const *dc) {
  call_next("psgemm_", mode_a, mode_b, m, n, k, alpha, a, ia, ja, da, b, ib, jb, db, beta, c, ic,
            jc, dc);
  spoil(c, dc);
}

extern "C" void pdsyrk_(Any fill, Any mode, Any n, Any k, Any alpha, Any a, Any ia, Any ja, Any da,
                        Any beta, double *c, Any ic, Any jc, int const *dc) {
  call_next("pdsyrk_", fill, mode, n, k, alpha, a, ia, ja, da, beta, c, ic, jc, dc);
  spoil(c, dc);
}

#pragma once

// Products by ScaLAPACK's PBLAS. Each function is called by all ranks.

#include <app/distributed/matrix.hpp>

namespace tilemul::app::distributed {

class Pblas {
public:
  explicit Pblas(ProcessGrid grid);
  ~Pblas();
  Pblas(Pblas const &) = delete;
  Pblas &operator=(Pblas const &) = delete;

  /// C = A·B, over the first `depth` columns of A.
  template <class T>
  void gemm(Operand<T> const &a, Operand<T> const &b, Matrix<T> &c, Index depth) const;

  /// The upper triangle of C = A·Aᵀ, by PBLAS's own routine.
  template <class T>
  void syrk(Operand<T> const &a, Matrix<T> &c, Index depth) const;

  /// Both triangles of C = A·B, for a B that is Aᵀ or Aᴴ, over the first `depth` columns of A.
  template <class T>
  void aat(Operand<T> const &a, Operand<T> const &b, Matrix<T> &c, Index depth) const;

private:
  int context_ = 0;
};

} // namespace tilemul::app::distributed

#pragma once

// Bad arguments go to the program's handler, or to that of the BLAS behind this
// one. Where there is neither, they go to standard error.

namespace tilemul::blas {

/// For a routine such as "dgemm", through xerbla_.
void report_to_fortran(char const *routine, int position);

/// For a routine such as "cblas_dgemm", through cblas_xerbla.
void report_to_c(char const *routine, int position);

} // namespace tilemul::blas

#include <blas/errors.hpp>

#include <algorithm>
#include <cctype>
#include <cstdio>
#include <string>

extern "C" {
__attribute__((weak)) void xerbla_(char const *routine, int const *position, std::size_t length);
__attribute__((weak)) void cblas_xerbla(int position, char const *routine, char const *format, ...);
__attribute__((weak)) extern int RowMajorStrg;
}

namespace tilemul::blas {
namespace {

void print(char const *routine, int position) {
  std::fprintf(stderr, "tilemul: argument %d of %s has an illegal value; C is unchanged\n",
               position, routine);
}

/// The reference CBLAS turns a row-major gemm into a column-major one, with m
/// and n, and lda and ldb, exchanged. While its flag RowMajorStrg is set,
/// handlers change their positions back.
int as_handlers_expect(std::string_view routine, int position) {
  if (&RowMajorStrg == nullptr || RowMajorStrg == 0 || routine.find("gemm") == routine.npos)
    return position;
  switch (position) {
  case 4: return 5;
  case 5: return 4;
  case 9: return 11;
  case 11: return 9;
  default: return position;
  }
}

} // namespace

void report_to_fortran(char const *routine, int position) {
  if (xerbla_ == nullptr)
    return print(routine, position);
  std::string name = routine;
  std::transform(name.begin(), name.end(), name.begin(),
                 [](unsigned char letter) { return std::toupper(letter); });
  name.resize(6, ' '); // older handlers declare CHARACTER*6
  xerbla_(name.c_str(), &position, name.size());
}

void report_to_c(char const *routine, int position) {
  if (cblas_xerbla == nullptr)
    return print(routine, position);
  cblas_xerbla(as_handlers_expect(routine, position), routine, "");
}

} // namespace tilemul::blas

// All of the library that depends on Kokkos. CMake compiles this file once for each execution
// space and signature, so that the compilations run side by side.

#include <tilemul/dispatch/multiply.hpp>
#include <tilemul/offload/multiply.hpp>

namespace tilemul::detail {

template Plan multiply(TILEMUL_SPACE const &, Problem<TILEMUL_SCALAR> const &, Options const &);
template Plan offload::multiply(TILEMUL_SPACE const &, Problem<TILEMUL_SCALAR> const &,
                                OffloadOptions const &, offload::Trace *);

} // namespace tilemul::detail

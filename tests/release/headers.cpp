// Each public header, under its own name, declares what it did in the release.
// A template looks up a qualified name where it is defined, so each check sees
// only the headers above it.

#include <tilemul/version.hpp>

#if !defined(TILEMUL_VERSION_MAJOR) || !defined(TILEMUL_VERSION_MINOR) ||                          \
    !defined(TILEMUL_VERSION_PATCH) || !defined(TILEMUL_VERSION_STRING)
#error "tilemul/version.hpp lacks a macro"
#endif

#include <tilemul/options.hpp>

static_assert(tilemul::Options{}.kernel == tilemul::Kernel::tuned);
static_assert(tilemul::OffloadOptions{}.fill == tilemul::Fill::full);

#include <tilemul/gemm.hpp>

template <class... Arguments>
void call_gemm(Arguments const &...arguments) {
  tilemul::gemm(arguments...);
}

#include <tilemul/aat.hpp>

template <class... Arguments>
void call_aat(Arguments const &...arguments) {
  tilemul::aat(arguments...);
}

#include <tilemul/offload.hpp>

template <class... Arguments>
void call_offload(Arguments const &...arguments) {
  tilemul::offload_gemm(arguments...);
  tilemul::offload_aat(arguments...);
}

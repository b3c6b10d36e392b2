#pragma once

#include "blas_peer.hpp"
#include "xsmm_peer.hpp"

#include <tilemul/detail/spaces.hpp>

#include <optional>
#include <vector>

namespace tilemul::bench {

struct Peers {
  std::vector<BlasPeer> blas;
  std::optional<XsmmPeer> xsmm;
};

/// Whether a result has differed from a peer's.
inline bool any_wrong = false;

template <class Body>
void for_each_host_space(Body const &body) {
  detail::BuiltSpaces::for_each([&](auto tag) {
    using Space = typename decltype(tag)::type;
    if constexpr (detail::is_host_space<Space>)
      body(Space());
  });
}

// These register benchmarks that refer to `peers`.
void register_dense(Peers const &peers);
void register_narrow(Peers const &peers);
/// The three operands of a case take so many MiB together.
void register_streaming(Peers const &peers, long mib);

} // namespace tilemul::bench

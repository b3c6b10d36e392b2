#pragma once

// The right answer for one input, and the verdict on a kernel's. See docs/validation.md.

#include <app/validation/spot_checks.hpp>

namespace tilemul::app {

/// The most entries of A, B or C in one call to KokkosBlas. This bounds the widened copies, and
/// keeps its indices within 32 bits.
inline constexpr Index default_panel_entries = Index{1} << 26;

/// The peak memory of a reference, which it reaches while it is computed.
double reference_bytes(Input const &input);

struct Verdict {
  Status status;
  std::string reason; // for a status of ok: why the check was inconclusive, if it was
  Deviation deviation;
};

/// T is the type of C.
template <class T>
class Reference {
public:
  /// Computes on `backend`, which must be ready for work.
  Reference(Backend &backend, Input const &input, Generators const &generators,
            Index panel = default_panel_entries);

  // `c` is in the memory of `backend`, which need not be the one that computed the reference.

  /// Fills C with values that cannot pass.
  void poison(Backend &backend, BatchRef<T> const &c);
  Verdict judge(Backend &backend, BatchRef<T const> const &c);

private:
  struct Copy {
    Backend *backend;
    Buffer<ReferenceOf<T>> product;
    Buffer<double> magnitude;
  };

  Index stored_entries() const;
  Copy allocate_on(Backend &backend) const;
  Expectation<T> expectation_on(Backend &backend);
  bool is_conclusive(Backend &backend, BatchRef<T const> const &c);

  Input input_;
  bool uniform_; // all entries are equal, and one is stored
  Spots<T> spots_;
  Limit limit_;
  Limit conclusive_;
  std::optional<Copy> on_host_;
  std::optional<Copy> on_gpu_;
  Deviation own_deviation_; // from the spots
};

} // namespace tilemul::app

#pragma once

#include <app/compute/backend.hpp>

#include <memory>
#include <string>
#include <vector>

namespace tilemul::app {

/// Kokkos, from initialize to finalize, and a Backend for each of its execution
/// spaces. A process may make only one, and it must outlive every Buffer.
class Runtime {
public:
  /// Throws EnvironmentError if a build for a GPU finds none, and InputError for a
  /// flag that Kokkos does not know.
  explicit Runtime(std::vector<std::string> const &kokkos_flags);
  ~Runtime();
  Runtime(Runtime const &) = delete;
  Runtime &operator=(Runtime const &) = delete;

  /// `name` is one of backend_names().
  Backend &backend(std::string_view name) const;
  Backends backends() const;

private:
  std::vector<std::unique_ptr<Backend>> backends_;
};

// These need no Runtime.

/// The backends in this build, the fastest first.
std::vector<std::string> backend_names();
std::string kokkos_version();

} // namespace tilemul::app

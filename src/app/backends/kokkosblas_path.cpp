// When KokkosBlas leaves the vendor's library depends on its version, its
// options, the types and the sizes. So this listens, as a Kokkos Tool, and does
// not guess: a call that launches a Kokkos kernel took the native path.

#include <app/backends/host_blas.hpp>
#include <app/backends/kokkosblas.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::app {
namespace {

namespace tools = Kokkos::Tools::Experimental;

// Callbacks are plain functions, with no room for state.
std::string_view vendor;
bool launched_kernel = false;

void on_region(char const *label) {
  std::string_view const name = label;
  if (name.find("TPL_CUBLAS") != std::string_view::npos)
    vendor = "cublas";
  else if (name.find("TPL_") != std::string_view::npos)
    vendor = host_blas().name;
}

void on_launch(char const * /*label*/, std::uint32_t /*device*/, std::uint64_t * /*id*/) {
  launched_kernel = true;
}

/// Stands in for the user's own tool, if one is loaded, while it lives.
class Listener {
public:
  Listener() {
    vendor = native_path;
    launched_kernel = false;
    tools::set_callbacks({});
    tools::set_push_region_callback(on_region);
    tools::set_begin_parallel_for_callback(on_launch);
    tools::set_begin_parallel_reduce_callback(on_launch);
  }
  ~Listener() { tools::set_callbacks(previous_); }
  Listener(Listener const &) = delete;
  Listener &operator=(Listener const &) = delete;

private:
  tools::EventSet previous_ = tools::get_callbacks();
};

} // namespace

std::string_view watch_kokkosblas(std::function<void()> const &call) {
  Listener const listener;
  call();
  return launched_kernel ? native_path : vendor;
}

} // namespace tilemul::app

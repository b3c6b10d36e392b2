// When KokkosBlas leaves the vendor's library depends on its version, its
// options, the types and the sizes. So this listens, as a Kokkos Tool, and does
// not guess: a call that launches a Kokkos kernel took the native path.

#include <app/backends/host_blas.hpp>
#include <app/backends/kokkosblas.hpp>

#include <Kokkos_Core.hpp>

namespace tilemul::app {
namespace {

namespace tools = Kokkos::Tools::Experimental;

#if defined(KOKKOS_ENABLE_HIP)
constexpr std::string_view gpu_blas = "rocblas";
#elif defined(KOKKOS_ENABLE_SYCL)
constexpr std::string_view gpu_blas = "onemkl";
#else
constexpr std::string_view gpu_blas = "cublas";
#endif

// Callbacks are plain functions, with no room for state.
bool entered_vendor = false;
bool launched_kernel = false;

void on_region(char const *label) {
  entered_vendor = entered_vendor || std::string_view(label).find("TPL_") != std::string_view::npos;
}

void on_launch(char const * /*label*/, std::uint32_t /*device*/, std::uint64_t * /*id*/) {
  launched_kernel = true;
}

/// Stands in for the user's own tool, if one is loaded, while it lives.
class Listener {
public:
  Listener() {
    entered_vendor = false;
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

std::string_view watch_kokkosblas(bool on_host, std::function<void()> const &call) {
  Listener const listener;
  call();
  if (launched_kernel || !entered_vendor)
    return native_path;
  // The label does not tell: version 3.4 says TPL_BLAS for cuBLAS too.
  return on_host ? std::string_view(host_blas().name) : gpu_blas;
}

} // namespace tilemul::app

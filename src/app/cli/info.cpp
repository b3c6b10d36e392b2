#include <app/backends/machine.hpp>
#include <app/backends/runtime.hpp>
#include <app/cli/commands.hpp>
#include <app/flags/values.hpp>
#include <app/machine/sensors.hpp>
#include <app/report/sections/tables.hpp>
#include <app/support/text.hpp>

#include <cstdio>

namespace tilemul::app {
namespace {

/// The names of the kernels that the backend can run in at least one type.
std::string kernels_of(Backend &backend) {
  std::vector<std::string_view> names = kernel_names([&](KernelRow const &row) {
    return std::any_of(detail::signatures.begin(), detail::signatures.end(), [&](auto const &one) {
      return is_built(one.type) && with_scalar(one.type, [&](auto zero) {
               return backend.on<decltype(zero)>().obstacle(row.kernel).empty();
             });
    });
  });
  names.push_back(baseline_kernel);
  return join(names);
}

ExitCode info(Invocation const &invocation) {
  Runtime const runtime(invocation.kokkos_flags);
  RunRecord const run = describe_machine(runtime.backends());
  Table machine = machine_table(run);
  machine.rows.push_back({"types", join(built_type_names())});
  if (!run.gpu.empty()) {
    std::optional<Sensors> const sensors = Sensors::open(run.gpu_uuid);
    machine.rows.push_back(
        {"GPU energy", sensors && sensors->has_energy_counter() ? "from NVML" : "not available"});
  }

  Table backends{"",
                 {words("backend"), numbers("threads"), numbers("free memory"), words("kernels")}};
  int threads = 0;
  for (Backend *const backend : runtime.backends()) {
    threads = std::max(threads, backend->default_threads());
    backends.rows.push_back({std::string(backend->name()),
                             backend->on_host() ? std::to_string(backend->default_threads()) : "",
                             format_bytes(backend->available_memory()), kernels_of(*backend)});
  }
  for (std::string const &warning : timing_warnings(run, host_blas(), threads))
    warn(warning);
  std::fputs((to_text(machine) + '\n' + to_text(backends)).c_str(), stdout);
  return ExitCode::ok;
}

} // namespace

Command info_command() { return {"info", "Describe the build and the machine", "", {}, info}; }

} // namespace tilemul::app

// The one command of tilemul-distributed. Rank 0 alone prints and writes results.

#include <app/distributed/collectives.hpp>
#include <app/distributed/local_blas.hpp>
#include <app/distributed/measure.hpp>
#include <app/machine/gpus.hpp>
#include <app/machine/host.hpp>
#include <app/report/outputs.hpp>
#include <app/report/sections/tables.hpp>
#include <app/support/text.hpp>

#include <fmt/core.h>

#include <cstdio>

namespace tilemul::app::distributed {
namespace {

void print_summary(Measurement const &measured) {
  CaseRecord const &record = measured.record;
  Case const &what = record.what;
  Table table;
  table.title = fmt::format("{} {} {}", name(what.input.op), name(what.input.type),
                            to_string(what.input.shape));
  table.rows = {{"ranks", fmt::format("{} as {}, blocks of {}, {}", what.ranks, what.grid,
                                      what.block_size, record.plan)},
                {"on each", fmt::format("{}{}, {}", what.backend,
                                        what.threads > 0 ? fmt::format(" x{}", what.threads) : "",
                                        record.path)},
                {"time", time_cell(&record)}};
  if (record.passed()) {
    table.rows.push_back({"GFLOP/s", number_cell(record.gflops)});
    table.rows.push_back(
        {"communication", fmt::format("{} ({:.0f}%)", format_seconds(*record.communication_seconds),
                                      100 * *record.communication_seconds / *record.seconds)});
  }
  table.rows.push_back({"memory per rank", format_bytes(*record.memory_per_rank)});
  table.rows.push_back({"error / limit", fmt::format("{:.2g}, checked in {}", *record.error_ratio,
                                                     format_seconds(measured.check_seconds))});
  if (!record.passed())
    table.notes.push_back(record.reason);
  else if (record.is_inconclusive())
    table.notes.push_back("inconclusive: " + record.reason);
  print(table);
}

void on_root(std::function<void()> const &step) {
  collectively([&] {
    if (my_rank() == 0)
      step();
  });
}

template <class T>
ExitCode run_in_type(Request const &request, RunRecord const &run) {
  std::optional<Outputs> outputs;
  on_root([&] {
    if (!request.product_file.empty())
      require_writable(request.product_file);
    outputs.emplace(request.results_files);
  });
  int const threads = share_cpus();
  Product<T> product(request);
  on_root([&] {
    outputs->start(run);
    print(machine_table(run));
  });

  Measurement const measured = measure(product, request, threads);
  on_root([&] {
    print_summary(measured);
    outputs->add(measured.record);
    outputs->finish();
  });
  if (measured.record.passed() && !request.product_file.empty())
    write_npy(request.product_file, product.c());
  on_root([&] {
    if (!measured.record.passed() && !request.product_file.empty())
      warn("the product is wrong, so " + request.product_file + " was not written");
    Tally tally;
    tally.add({measured.record});
    std::puts(result_line(tally).c_str());
  });
  return measured.record.passed() ? ExitCode::ok : ExitCode::wrong_result;
}

ExitCode run_distributed(DistributedFlags const &flags, Invocation const &invocation) {
  take_own_gpu();
  return with_mpi([&] {
    Request request;
    RunRecord run;
    collectively([&] {
      if (!invocation.kokkos_flags.empty())
        throw InputError("distributed takes no --kokkos-* flags: set OMP_NUM_THREADS or "
                         "CUDA_VISIBLE_DEVICES");
      request = parse_request(flags, rank_count());
      use_blas(own_blas);
      run = describe_host();
    });
    run.command = invocation.command_line;
    run.label = flags.label.value_or("");
    run.mode = distributed_mode;
    run.seed = request.seed;
    run.planned = 1;
    return with_pblas_scalar(request.input.type,
                             [&](auto zero) { return run_in_type<decltype(zero)>(request, run); });
  });
}

} // namespace
} // namespace tilemul::app::distributed

std::vector<tilemul::app::Command> tilemul::app::all_commands() {
  return {describe_distributed(distributed::run_distributed)};
}

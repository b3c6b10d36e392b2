#include <app/distributed/collectives.hpp>

#include <app/machine/host.hpp>
#include <app/machine/topology.hpp>

#include <fmt/core.h>
#include <mpi.h>
#include <omp.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <optional>

namespace tilemul::app::distributed {
namespace {

/// An error that every rank has thrown.
struct SharedError : Error {
  using Error::Error;
};

std::string with_place(char const *message) {
  return fmt::format("rank {} on {}: {}", my_rank(), host_name(), message);
}

MPI_Comm node() {
  static MPI_Comm neighbours = MPI_COMM_NULL;
  if (neighbours == MPI_COMM_NULL)
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &neighbours);
  return neighbours;
}

double reduced(double value, MPI_Op operation, MPI_Comm ranks = MPI_COMM_WORLD) {
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_DOUBLE, operation, ranks);
  return value;
}

} // namespace

int my_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

int rank_count() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

ExitCode with_mpi(std::function<ExitCode()> const &body) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  ExitCode code = ExitCode::ok;
  try {
    code = body();
  } catch (SharedError const &error) {
    code = error.code();
    if (my_rank() == 0)
      print_error(error.what());
  } catch (std::exception const &) { // the others may be waiting for this rank
    Error const error = current_error();
    print_error(with_place(error.what()));
    MPI_Abort(MPI_COMM_WORLD, static_cast<int>(error.code()));
  }
  // A launcher kills the job when the first rank fails, so none exits until all have printed.
  std::fflush(stdout);
  barrier();
  MPI_Finalize();
  return code;
}

void collectively(std::function<void()> const &step) {
  std::optional<Error> error;
  try {
    step();
  } catch (std::exception const &) {
    error = current_error();
  }
  double const code = error ? static_cast<double>(error->code()) : 0;
  double const worst = max_over_ranks(code);
  if (worst == 0)
    return;
  int const failed_rank = rank_of_max(code);
  std::string message;
  if (error)
    message = failed_rank == 0 ? error->what() : with_place(error->what());
  throw SharedError(static_cast<ExitCode>(worst), broadcast(message, failed_rank));
}

void barrier() { MPI_Barrier(MPI_COMM_WORLD); }

void sum_in_place(std::vector<double> &values) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_DOUBLE, MPI_SUM,
                MPI_COMM_WORLD);
}

void sum_in_place(std::vector<detail::Complex<double>> &values) {
  MPI_Allreduce(MPI_IN_PLACE, values.data(), static_cast<int>(values.size()), MPI_C_DOUBLE_COMPLEX,
                MPI_SUM, MPI_COMM_WORLD);
}

double max_over_ranks(double value) { return reduced(value, MPI_MAX); }
double mean_over_ranks(double value) { return reduced(value, MPI_SUM) / rank_count(); }
double sum_over_node(double value) { return reduced(value, MPI_SUM, node()); }

int rank_of_max(double value) {
  struct {
    double value;
    int rank;
  } pair{value, my_rank()};
  MPI_Allreduce(MPI_IN_PLACE, &pair, 1, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
  return pair.rank;
}

std::string broadcast(std::string text, int from) {
  int length = static_cast<int>(text.size());
  MPI_Bcast(&length, 1, MPI_INT, from, MPI_COMM_WORLD);
  text.resize(length);
  MPI_Bcast(text.data(), length, MPI_CHAR, from, MPI_COMM_WORLD);
  return text;
}

int share_cpus() {
  std::vector<int> const mine = topology().bound_cpus();
  int const width = static_cast<int>(max_over_ranks(mine.empty() ? 0 : mine.back())) + 1;
  std::vector<char> mask(width);
  for (int const cpu : mine)
    mask[cpu] = 1;
  int neighbours = 0;
  MPI_Comm_size(node(), &neighbours);
  std::vector<char> masks(mask.size() * neighbours);
  MPI_Allgather(mask.data(), width, MPI_CHAR, masks.data(), width, MPI_CHAR, node());
  int sharers = 0;
  for (auto other = masks.begin(); other != masks.end(); other += width)
    sharers += std::any_of(mine.begin(), mine.end(), [&](int cpu) { return other[cpu] != 0; });
  if (std::getenv("OMP_NUM_THREADS") == nullptr)
    omp_set_num_threads(std::max(1, omp_get_num_procs() / std::max(1, sharers)));
  // Or libtilemul_blas would heed OPENBLAS_NUM_THREADS, and use fewer threads than are recorded.
  setenv("OMP_NUM_THREADS", std::to_string(omp_get_max_threads()).c_str(), /*overwrite=*/0);
  return omp_get_max_threads();
}

} // namespace tilemul::app::distributed

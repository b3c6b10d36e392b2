#include <app/distributed/measure.hpp>

#include <app/distributed/collectives.hpp>
#include <app/distributed/local_blas.hpp>
#include <app/machine/host.hpp>
#include <app/study/sampling.hpp>
#include <app/support/stopwatch.hpp>

#include <fmt/core.h>

#include <sys/resource.h>

namespace tilemul::app::distributed {
namespace {

double peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return 1024.0 * double(usage.ru_maxrss);
}

/// Names what ran the largest local product.
void describe_path(CaseRecord &record, LocalWork const &work, int threads) {
  int const busiest = rank_of_max(work.largest);
  bool const on_gpu = max_over_ranks(my_rank() == busiest && work.on_gpu ? 1 : 0) > 0;
  record.path = broadcast(work.path, busiest);
  record.what.backend = on_gpu ? "cuda" : "openmp";
  record.what.threads = on_gpu ? 0 : threads;
}

} // namespace

template <class T>
Measurement measure(Product<T> &product, Request const &request, int threads) {
  Index const k = request.input.shape.k;
  Index const depth = request.panel_depth;
  use_panel_depth(depth);
  product.multiply(std::min(k, depth)); // one panel starts threads, connections and the GPU
  bool const calls_our_blas = max_over_ranks(double(take_local_work().calls)) > 0;
  collectively([&] {
    if (!calls_our_blas)
      throw EnvironmentError("this ScaLAPACK has a BLAS built in, and would not run tilemul's: "
                             "build with Netlib's ScaLAPACK");
  });

  std::vector<double> totals;
  std::vector<double> communicating;
  LocalWork work;
  for (int repeat = 0; repeat < request.repeats; ++repeat) {
    product.poison();
    barrier();
    totals.push_back(max_over_ranks(seconds_of([&] { product.multiply(k); })));
    work = take_local_work();
    communicating.push_back(totals.back() - mean_over_ranks(work.seconds));
  }

  Measurement result;
  WorstErrors errors;
  result.check_seconds = seconds_of([&] { errors = product.check(); });
  CaseRecord &record = result.record;
  record.what.input = request.input;
  record.what.kernel = detail::name(Kernel::tuned);
  record.what.ranks = rank_count();
  record.what.grid = fmt::format("{}x{}", request.grid.rows, request.grid.cols);
  record.what.block_size = int(request.block);
  describe_path(record, work, threads);
  record.plan = fmt::format("panels {} deep", std::min(k, depth));
  record.status = errors.error_ratio <= 1 ? Status::ok : Status::wrong;
  record.reason = record.status == Status::ok ? errors.doubt : errors.worst;

  record_samples(totals, record);
  record.max_abs_error = errors.max_abs_error;
  record.error_ratio = errors.error_ratio;
  record.communication_seconds = summarize(communicating).median;
  record.memory_per_rank = max_over_ranks(peak_resident_bytes());
  record.host = host_name();
  return result;
}

#define TILEMUL_INSTANTIATE(T) template Measurement measure(Product<T> &, Request const &, int);
TILEMUL_FOR_EACH_PBLAS_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::app::distributed

#pragma once

// The fields of the records, by the names that files give them. JSON is written
// and read, and CSV written, from these lists.

#include <app/results/records.hpp>

namespace tilemul::app {

template <class Record, class Visit>
void for_each_run_field(Record &run, Visit &&visit) {
  visit("format", run.format);
  visit("version", run.version);
  visit("started", run.started);
  visit("host", run.host);
  visit("label", run.label);
  visit("command", run.command);
  visit("mode", run.mode);
  visit("preset", run.preset);
  visit("seed", run.seed);
  visit("resumed", run.resumed);
  visit("planned", run.planned);
  visit("require_gflops", run.required.gflops);
  visit("require_peak", run.required.percent_of_ceiling);
  visit("compiler", run.compiler);
  visit("kokkos", run.kokkos);
  visit("backends", run.backends);
  visit("cpu", run.cpu);
  visit("cpus", run.cpus);
  visit("isa", run.isa);
  visit("binding", run.binding);
  visit("blas", run.blas);
  visit("blas_version", run.blas_version);
  visit("blas_core", run.blas_core);
  visit("blas_file", run.blas_file);
  visit("blas_threads", run.blas_threads);
  visit("gpu", run.gpu);
  visit("gpu_uuid", run.gpu_uuid);
  visit("gpu_capability", run.gpu_capability);
  visit("gpu_memory", run.gpu_memory);
  visit("cuda", run.cuda);
  visit("cublas", run.cublas);
  visit("cublas_settings", run.cublas_settings);
  visit("slurm_job", run.slurm_job);
  visit("hosts", run.hosts);
  visit("warnings", run.warnings);
}

template <class Record, class Visit>
void for_each_case_field(Record &record, Visit &&visit) {
  auto &what = record.what;
  visit("op", what.input.op);
  visit("backend", what.backend);
  visit("kernel", what.kernel);
  visit("type", what.input.type);
  visit("m", what.input.shape.m);
  visit("n", what.input.shape.n);
  visit("k", what.input.shape.k);
  visit("layout", what.storage.layout);
  visit("trans", what.storage.trans);
  visit("threads", what.threads);
  visit("init", what.input.init);
  visit("alpha", what.input.alpha);
  visit("beta", what.input.beta);
  visit("batch", what.input.batch);
  visit("tile", what.tile);
  visit("block", what.block);
  visit("transfers", what.transfers);
  visit("device_memory", what.device_memory);
  visit("ranks", what.ranks);
  visit("grid", what.grid);
  visit("block_size", what.block_size);
  visit("path", record.path);
  visit("plan", record.plan);
  visit("status", record.status);
  visit("reason", record.reason);
  visit("seconds", record.seconds);
  visit("seconds_min", record.seconds_min);
  visit("spread", record.spread);
  visit("repeats", record.repeats);
  visit("attempts", record.attempts);
  visit("noise", record.noise);
  visit("gflops", record.gflops);
  visit("max_abs_error", record.max_abs_error);
  visit("error_ratio", record.error_ratio);
  visit("allocate_seconds", record.allocate_seconds);
  visit("upload_seconds", record.upload_seconds);
  visit("kernel_seconds", record.kernel_seconds);
  visit("download_seconds", record.download_seconds);
  visit("communication_seconds", record.communication_seconds);
  visit("memory_per_rank", record.memory_per_rank);
  visit("joules", record.joules);
  visit("gflop_per_joule", record.gflop_per_joule);
  visit("peak_gflops", record.peak_gflops);
  visit("bandwidth", record.bandwidth);
  visit("ceiling", record.ceiling);
  visit("ceiling_of", record.ceiling_of);
  visit("reads", record.reads);
  visit("writes", record.writes);
  visit("work_items", record.work_items);
  visit("host", record.host);
  visit("rank", record.rank);
  visit("gpu_uuid", record.gpu_uuid);
  visit("fallback_share", record.fallback_share);
}

template <class Record, class Visit>
void for_each_sample_field(Record &sample, Visit &&visit) {
  visit("host", sample.host);
  visit("rank", sample.rank);
  visit("gpu_uuid", sample.gpu_uuid);
  visit("elapsed", sample.elapsed);
  visit("gflops", sample.gflops);
  visit("products", sample.products);
  visit("corrupt", sample.corrupt);
  visit("reason", sample.reason);
  visit("clock_mhz", sample.telemetry.clock_mhz);
  visit("watts", sample.telemetry.watts);
  visit("celsius", sample.telemetry.celsius);
  visit("throttled", sample.telemetry.throttled);
}

} // namespace tilemul::app

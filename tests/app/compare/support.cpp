#include <app/compare/support.hpp>

#include <app/report/outputs.hpp>
#include <app/results/jsonl.hpp>
#include <app/support/text.hpp>

#include <algorithm>
#include <cstdlib>

namespace tilemul::test {

std::vector<std::string> arguments(std::string const &line) { return app::split(line, ' '); }

Compared compare(std::string const &flags, std::string const &shell_setup) {
  TemporaryFolder const folder;
  std::string const results = folder / "results.jsonl";
  bool const samples =
      flags.find("--repeat") != std::string::npos || flags.find("--min-time") != std::string::npos;
  Compared compared{run_tilemul(arguments("compare " + flags + (samples ? "" : " --repeat 1") +
                                          " --wide -o " + results),
                                {"", shell_setup}),
                    {},
                    {}};
  if (std::filesystem::exists(results))
    compared.run = app::read_runs({results}).front();
  if (!compared.out.empty())
    compared.last_line = lines_of(compared.out).back();
  return compared;
}

std::vector<std::string> const &built_backends() {
  static std::vector<std::string> const backends =
      compare("--size 1 --op gemm --kernel naive --backend serial").run.record.backends;
  return backends;
}

bool has_backend(std::string const &name) {
  return std::count(built_backends().begin(), built_backends().end(), name) > 0;
}

CaseRecord timed(std::string const &backend, std::string const &kernel, app::Index size,
                 double seconds) {
  CaseRecord record;
  record.what.input.shape = {size, size, size};
  record.what.backend = backend;
  record.what.threads = backend == "cuda" ? 0 : 1;
  record.what.kernel = kernel;
  record.path = record.what.is_baseline() ? "vendor" : kernel;
  record.status = Status::ok;
  record.seconds = record.seconds_min = seconds;
  record.spread = 0;
  record.repeats = 5;
  record.gflops = record.what.input.shape.operations() / seconds / 1e9;
  record.max_abs_error = 1e-5;
  record.error_ratio = 0.1;
  return record;
}

app::Run run_of(app::Cases const &cases, std::string const &host) {
  app::Run run{{}, {}, cases};
  run.record.host = host;
  for (CaseRecord &record : run.cases)
    record.host = host;
  return run;
}

std::string save(app::Run const &run, std::string const &path) {
  write_file(path, app::render({run}, app::results_format_of(path)));
  return path;
}

std::size_t occurrences(std::string const &text, std::string const &part) {
  std::size_t count = 0;
  for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, at + 1))
    ++count;
  return count;
}

bool is_installed(std::string const &program) {
  return std::system(("command -v " + program + " >/dev/null").c_str()) == 0;
}

} // namespace tilemul::test

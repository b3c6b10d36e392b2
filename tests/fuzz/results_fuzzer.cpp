// A results file, and what report and diff make of one that is accepted.

#include <app/report/sections/changes.hpp>
#include <app/report/sections/sections.hpp>
#include <app/results/jsonl.hpp>
#include <app/support/errors.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <cstdint>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(std::uint8_t const *data, std::size_t size) {
  using namespace tilemul::app;
  static int const file = memfd_create("results", 0);
  if (ftruncate(file, 0) != 0 || pwrite(file, data, size, 0) != static_cast<ssize_t>(size))
    std::abort();
  try {
    std::vector<Run> const runs = read_runs({"/dev/fd/" + std::to_string(file)});
    Document const report = compose_report(runs);
    to_html(report);
    to_markdown(report);
    changes_table(find_changes(runs, {runs.back()}, 0.05));
  } catch (InputError const &) { // a refusal is a right answer
  }
  return 0;
}

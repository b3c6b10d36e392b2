#include <app/product/fixture.hpp>

#include <app/support/text.hpp>

#include <algorithm>

namespace tilemul::test {

std::vector<std::string> const &backends_in_build() {
  static std::vector<std::string> const names = [] {
    // The refusal of an unknown backend lists the known ones.
    std::string const message = run_tilemul({"aat", "-", "--backend", "none"}).err;
    std::vector<std::string> found;
    for (char const *name : {"cuda", "hip", "sycl", "openmp", "serial"})
      if (message.find(name) != std::string::npos)
        found.emplace_back(name);
    if (found.empty())
      throw std::runtime_error("the program names no backend: " + message);
    return found;
  }();
  return names;
}

std::vector<std::string> InFolder::files() const {
  std::vector<std::string> names;
  for (auto const &entry : std::filesystem::directory_iterator(folder_.path()))
    names.push_back(entry.path().filename());
  std::sort(names.begin(), names.end());
  return names;
}

Launch InFolder::here(Launch launch) const {
  launch.shell_setup = "cd '" + folder_.path().string() + "'\n" + launch.shell_setup;
  return launch;
}

Outcome InFolder::run(std::string const &words, Launch const &launch) const {
  return run_tilemul(app::split(words, ' '), here(launch));
}

Read InFolder::result_of(std::string const &words) const {
  std::filesystem::remove(path_of("out.npy"));
  Outcome const outcome = run(words + " -o out.npy");
  EXPECT_EQ(outcome.exit_code, 0) << words << "\n" << outcome.err;
  Read result = read(bytes_in("out.npy"));
  result.notes = outcome.err;
  return result;
}

std::string InFolder::failure_of(std::string const &words, int exit_code,
                                 Launch const &launch) const {
  Outcome const outcome = run(words, launch);
  EXPECT_EQ(outcome.exit_code, exit_code) << words << "\n" << outcome.err;
  EXPECT_EQ(lines_of(outcome.err).size(), 1) << outcome.err;
  EXPECT_EQ(outcome.out, "");
  return outcome.err;
}

} // namespace tilemul::test

#include <app/backends/runtime.hpp>

#include <app/backends/kokkos_backend.hpp>
#include <app/machine/topology.hpp>

#include <cstdlib>

namespace tilemul::app {
namespace {

/// Kokkos renamed this flag. Accept both spellings, so that job scripts work with any version.
std::string in_this_version(std::string const &flag) {
  std::string const name = flag.substr(0, flag.find('='));
  if (name == "--kokkos-threads" || name == "--kokkos-num-threads")
    return detail::threads_flag + flag.substr(name.size());
  return flag;
}

void initialize_kokkos(std::vector<std::string> const &flags) {
  std::vector<std::string> words{"tilemul"};
#ifdef KOKKOS_ENABLE_THREADS
  // This backend would start with one thread, so give it as many as OpenMP would take. A later
  // flag overrides this one.
  char const *const wanted = std::getenv("OMP_NUM_THREADS");
  int const threads =
      wanted != nullptr && std::atoi(wanted) > 0 ? std::atoi(wanted) : topology().usable_cpus();
  if (std::getenv("KOKKOS_NUM_THREADS") == nullptr)
    words.push_back(detail::threads_flag + ("=" + std::to_string(threads)));
#endif
  for (std::string const &flag : flags)
    words.push_back(in_this_version(flag));
  // Its advice on binding would precede every run. The program gives its own where it matters.
  if (std::getenv("KOKKOS_DISABLE_WARNINGS") == nullptr)
    words.emplace_back("--kokkos-disable-warnings");
  std::vector<char *> argv(words.size() + 1, nullptr);
  for (std::size_t at = 0; at < words.size(); ++at)
    argv[at] = words[at].data();
  int argc = static_cast<int>(words.size());
  try {
    Kokkos::initialize(argc, argv.data());
  } catch (std::exception const &error) {
    throw Error(flags.empty() ? ExitCode::environment : ExitCode::bad_input,
                "Kokkos cannot start: " + split(error.what(), '\n').front());
  }
  if (argc > 1) { // Kokkos removes the flags that it knows
    Kokkos::finalize();
    throw InputError("Kokkos " + kokkos_version() + " has no flag " + argv[1]);
  }
}

} // namespace

Runtime::Runtime(std::vector<std::string> const &kokkos_flags) {
  detail::BuiltSpaces::for_each([](auto tag) { require_device(tag); });
  initialize_kokkos(kokkos_flags);
  detail::BuiltSpaces::for_each([&](auto tag) {
    backends_.push_back(std::make_unique<KokkosBackend<typename decltype(tag)::type>>());
  });
}

Runtime::~Runtime() {
  backends_.clear();
  Kokkos::finalize();
}

Backend &Runtime::backend(std::string_view name) const {
  for (auto const &candidate : backends_)
    if (candidate->name() == name)
      return *candidate;
  throw InputError("this build has no backend " + std::string(name));
}

Backends Runtime::backends() const {
  Backends all;
  for (auto const &backend : backends_)
    all.push_back(backend.get());
  return all;
}

std::vector<std::string> backend_names() {
  std::vector<std::string> names;
  detail::BuiltSpaces::for_each([&](auto tag) {
    names.emplace_back(detail::SpaceTraits<typename decltype(tag)::type>::name);
  });
  return names;
}

std::string kokkos_version() {
  return std::to_string(KOKKOS_VERSION / 10000) + "." + std::to_string(KOKKOS_VERSION / 100 % 100) +
         "." + std::to_string(KOKKOS_VERSION % 100);
}

} // namespace tilemul::app

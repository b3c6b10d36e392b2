// ScaLAPACK must reach our dgemm_, and the KokkosBlas reference must not. So
// `distributed` is an executable of its own, which takes this process's place.

#include <app/cli/commands.hpp>
#include <app/flags/distributed_flags.hpp>

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

namespace tilemul::app {
namespace {

ExitCode exec_distributed(DistributedFlags const & /*flags*/, Invocation const &invocation) {
  std::string const program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("tilemul-distributed");
  std::vector<char const *> words{program.c_str()};
  for (std::string const &argument : invocation.arguments)
    words.push_back(argument.c_str());
  words.push_back(nullptr);
  execv(program.c_str(), const_cast<char *const *>(words.data()));
  if (errno == ENOENT)
    throw EnvironmentError("this build has no distributed: install MPI and ScaLAPACK, and "
                           "configure with -DTILEMUL_ENABLE_MPI=ON -DTILEMUL_ENABLE_SCALAPACK=ON");
  throw EnvironmentError("cannot run " + program + ": " + std::strerror(errno));
}

} // namespace

Command distributed_command() { return describe_distributed(exec_distributed); }

} // namespace tilemul::app

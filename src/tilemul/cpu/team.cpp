#include <tilemul/cpu/team.hpp>

#include <cfenv>

namespace tilemul::detail::cpu {
namespace {

// A thread's floating-point control modes. Its whole environment serves too, but is slower to set.
#ifdef FE_DFL_MODE
using Modes = femode_t;
constexpr auto get_modes = fegetmode;
constexpr auto set_modes = fesetmode;
#else
using Modes = std::fenv_t;
constexpr auto get_modes = std::fegetenv;
constexpr auto set_modes = std::feupdateenv;
#endif

} // namespace

void on_each_worker(Team const &team, int workers, Task task) {
  if (workers == 1)
    task(0);
  if (workers <= 1)
    return;
  Modes callers;
  get_modes(&callers);
  team.launch(workers, [=](Index worker) {
    Modes own;
    get_modes(&own);
    set_modes(&callers);
    task(worker);
    set_modes(&own);
  });
}

} // namespace tilemul::detail::cpu

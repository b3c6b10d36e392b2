#pragma once

// Messages between ranks. MPI is behind this, in a module that is loaded only
// under a launcher, so that the program starts where no MPI is set up.

#include <optional>
#include <string>

namespace tilemul::app {

struct Message {
  int from;
  std::string text;
};

/// No call waits for another rank, except opening and closing.
class Transport {
public:
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  virtual int size() const = 0;

  virtual void send(int to, std::string text) = 0;
  /// Whether all sends have completed. Calling this also lets MPI make progress on them.
  virtual bool is_flushed() = 0;
  virtual std::optional<Message> receive() = 0;

  virtual void close() = 0;
  /// Has the launcher end every rank.
  virtual void abort(int exit_code) = 0;
};

} // namespace tilemul::app

/// The module's one export. It starts MPI.
extern "C" tilemul::app::Transport *tilemul_open_transport();

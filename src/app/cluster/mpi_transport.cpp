#include <app/cluster/transport.hpp>

#include <mpi.h>

#include <list>

namespace tilemul::app {
namespace {

constexpr int tag = 0;

class MpiTransport final : public Transport {
public:
  MpiTransport() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  void send(int to, std::string text) override {
    Sending &sending = outbox_.emplace_back(Sending{std::move(text), MPI_REQUEST_NULL});
    MPI_Isend(sending.text.data(), static_cast<int>(sending.text.size()), MPI_CHAR, to, tag,
              MPI_COMM_WORLD, &sending.request);
  }

  bool is_flushed() override {
    outbox_.remove_if([](Sending &sending) {
      int done = 0;
      MPI_Test(&sending.request, &done, MPI_STATUS_IGNORE);
      return done != 0;
    });
    return outbox_.empty();
  }

  std::optional<Message> receive() override {
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, tag, MPI_COMM_WORLD, &found, &status);
    if (found == 0)
      return std::nullopt;
    int length = 0;
    MPI_Get_count(&status, MPI_CHAR, &length);
    Message message{status.MPI_SOURCE, std::string(length, '\0')};
    MPI_Recv(message.text.data(), length, MPI_CHAR, message.from, tag, MPI_COMM_WORLD,
             MPI_STATUS_IGNORE);
    return message;
  }

  void close() override { MPI_Finalize(); }
  void abort(int exit_code) override { MPI_Abort(MPI_COMM_WORLD, exit_code); }

private:
  struct Sending {
    std::string text;
    MPI_Request request;
  };

  int rank_ = 0;
  int size_ = 0;
  std::list<Sending> outbox_; // MPI holds pointers into its elements
};

} // namespace
} // namespace tilemul::app

tilemul::app::Transport *tilemul_open_transport() {
  static tilemul::app::MpiTransport transport;
  return &transport;
}

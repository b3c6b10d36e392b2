#include <tilemul/offload/pipeline.hpp>

#include <tilemul/core/errors.hpp>
#include <tilemul/offload/staging.hpp>

#include <algorithm>
#include <cstdint>
#include <deque>

namespace tilemul::detail::offload {
namespace {

template <class T>
MatrixRef<T> as_row_major(MatrixRef<T> const &matrix, bool is_row_major) {
  return is_row_major ? matrix : matrix.transposed();
}

/// One thread drives all three streams. It polls them in turn, and never blocks on one while
/// another could be given work.
template <class T>
class Pipeline {
  using Output = OutputOf<T>;

public:
  Pipeline(Device &device, ThreadPool &pool, Launcher<T> const &launch,
           PipelineParams<T> const &params, std::vector<Task> &tasks)
      : device_(device), pool_(pool), launch_(launch), params_(params), tasks_(tasks),
        progress_(tasks.size()) {}
  ~Pipeline() { device_.synchronize(); }
  Pipeline(Pipeline const &) = delete;
  Pipeline &operator=(Pipeline const &) = delete;

  Plan run() try {
    while (current(downloads_) != nullptr || downloads_.buffers > 0) {
      // Uploads get the pool first, because kernels wait for them.
      if (!retire_chunk() && !launch_kernel() && !fetch_chunk() &&
          !(pool_.has_room() && (stage_chunk() || merge_chunk())))
        pool_.help();
    }
    if (params_.origin)
      read_device_times();
    return plan_;
  } catch (std::exception const &cause) {
    if (has_written_)
      throw PartlyWritten(cause);
    throw;
  }

private:
  struct Cursor {
    Kind kind;
    std::size_t task = 0;
    Index line = 0;          // the first of the task's next chunk
    std::size_t chunks = 0;  // so far, over all tasks
    std::size_t buffers = 0; // in use
  };

  struct Progress {
    std::optional<Event> begun;  // for the trace only
    std::optional<Event> queued; // recorded after the last of its work in the stream
    bool merged = false;
  };

  struct Chunk {
    std::size_t task;
    Index first_line;
    MatrixRef<char> buffer; // its strides count entries, of the operand's type
    void *on_device;
    std::size_t bytes;
    bool is_last;
    Event copied;

    template <class Entry>
    MatrixRef<Entry> staged() const {
      return {reinterpret_cast<Entry *>(buffer.data), buffer.rows, buffer.cols, buffer.row_stride,
              1};
    }
  };

  bool stage_chunk() {
    if (uploads_.buffers == chunks_in_flight && !sent_.empty() &&
        device_.is_complete(sent_.front())) {
      sent_.pop_front();
      --uploads_.buffers;
    }
    Task *const task = current(uploads_);
    if (task == nullptr || uploads_.buffers == chunks_in_flight ||
        (uploads_.line == 0 && !begin(*task, Stream::upload)))
      return false;
    Chunk const chunk = next_chunk<T>(uploads_, 0);
    MatrixRef<T const> const whole =
        task->slot.ring == Operand::a ? params_.problem.a : params_.problem.b;
    MatrixRef<T const> const lines = as_row_major(
        whole.block(task->rows.first, task->cols.first, task->rows.count, task->cols.count),
        whole.is_row_major());
    pool_.submit(gather(lines.block(chunk.first_line, 0, chunk.buffer.rows, lines.cols),
                        chunk.template staged<T>()));
    in_pool_.push_back(chunk);
    return true;
  }

  /// Takes the oldest finished chunk back from the pool. If it was staged, its upload starts.
  /// If it was merged into C, its download is complete.
  bool retire_chunk() {
    if (!pool_.retire())
      return false;
    Chunk const &chunk = in_pool_.front();
    if (Task &task = tasks_[chunk.task]; task.kind == Kind::upload) {
      device_.copy(Stream::upload, chunk.on_device, chunk.buffer.data, chunk.bytes);
      sent_.push_back(record_end(chunk, Stream::upload));
    } else {
      progress_[chunk.task].merged = chunk.is_last;
      task.end = seconds(Clock::now());
      --downloads_.buffers;
    }
    in_pool_.pop_front();
    return true;
  }

  bool launch_kernel() {
    Task *const task = current(kernels_);
    if (task == nullptr || !begin(*task, Stream::kernel))
      return false;
    auto const [m, n, k] = std::array{task->rows.count, task->cols.count, task->depth.count};
    bool const on_diagonal = params_.dims.symmetric && task->rows.first == task->cols.first;
    MatrixRef<T> const right = task->right.ring == Operand::a
                                   ? tile<T>(task->right, n, k).transposed()
                                   : tile<T>(task->right, k, n);
    Plan const plan = launch_(
        {params_.problem.alpha, tile<T>(task->left, m, k).as_const(), right.as_const(),
         Output(task->depth.first == 0 ? 0 : 1), tile<Output>(task->slot, m, n),
         on_diagonal ? Coverage{params_.problem.coverage.structure, Fill::lower} : Coverage{},
         params_.problem.conjugation},
        params_.workspace);
    if (plan_.path.empty())
      plan_ = plan;
    progress_[kernels_.task++].queued = device_.record(Stream::kernel);
    return true;
  }

  bool fetch_chunk() {
    Task *const task = current(downloads_);
    if (task == nullptr || downloads_.buffers == chunks_in_flight ||
        (downloads_.line == 0 && !begin(*task, Stream::download)))
      return false;
    Chunk chunk = next_chunk<Output>(downloads_, chunks_in_flight);
    device_.copy(Stream::download, chunk.buffer.data, chunk.on_device, chunk.bytes);
    chunk.copied = record_end(chunk, Stream::download);
    fetched_.push_back(chunk);
    return true;
  }

  bool merge_chunk() {
    if (fetched_.empty() || !device_.is_complete(fetched_.front().copied))
      return false;
    Chunk const &chunk = fetched_.front();
    Task const &task = tasks_[chunk.task];
    Problem<T> const &problem = params_.problem;
    bool const by_rows = problem.c.is_row_major();
    has_written_ = true;
    pool_.submit(merge(chunk.template staged<Output const>(),
                       (by_rows ? task.rows : task.cols).first + chunk.first_line,
                       (by_rows ? task.cols : task.rows).first,
                       {as_row_major(problem.c, by_rows), problem.beta, problem.coverage,
                        params_.bypasses_cache}));
    in_pool_.push_back(chunk);
    fetched_.pop_front();
    return true;
  }

  /// Returns whether the task may start now, and if so makes its stream wait for the tasks that
  /// it depends on. An upload starts on the host and a download ends there, so those
  /// dependencies cannot be left to the streams, and are polled here.
  bool begin(Task &task, Stream stream) {
    for (std::size_t const before : task.after) {
      Kind const kind = tasks_[before].kind;
      Progress const &state = progress_[before];
      if (kind != Kind::allocate &&
          (!state.queued || (kind == Kind::download && !state.merged) ||
           (stream == Stream::upload && !device_.is_complete(*state.queued))))
        return false;
    }
    for (std::size_t const before : task.after)
      if (std::optional<Event> const &end = progress_[before].queued; end && end->stream != stream)
        device_.wait(stream, *end);
    if (stream == Stream::upload)
      task.start = seconds(Clock::now());
    else if (params_.origin)
      progress_[&task - tasks_.data()].begun = device_.record(stream);
    return true;
  }

  Task *current(Cursor &cursor) {
    while (cursor.task < tasks_.size() && tasks_[cursor.task].kind != cursor.kind)
      ++cursor.task;
    return cursor.task < tasks_.size() ? &tasks_[cursor.task] : nullptr;
  }

  /// Moves the cursor past a chunk, which takes the next of the direction's buffers.
  template <class Entry>
  Chunk next_chunk(Cursor &cursor, std::size_t first_buffer) {
    Task const &task = tasks_[cursor.task];
    MatrixRef<Entry> const lines = as_row_major(
        tile<Entry>(task.slot, task.rows.count, task.cols.count), is_row_major(task.slot.ring));
    Index const count = std::min<Index>(lines.rows - cursor.line,
                                        params_.chunk_bytes / sizeof(Entry) / lines.row_stride);
    std::size_t const buffer = first_buffer + cursor.chunks++ % chunks_in_flight;
    char *const staged = device_.memory().staging.template at<char>(buffer * params_.chunk_bytes);
    Chunk const chunk{cursor.task,
                      cursor.line,
                      {staged, count, lines.cols, lines.row_stride, 1},
                      &lines(cursor.line, 0),
                      count * lines.row_stride * sizeof(Entry),
                      cursor.line + count == lines.rows,
                      {}};
    ++cursor.buffers;
    cursor.line = chunk.is_last ? 0 : cursor.line + count;
    cursor.task += chunk.is_last ? 1 : 0;
    return chunk;
  }

  Event record_end(Chunk const &chunk, Stream stream) {
    Event const event = device_.record(stream);
    if (chunk.is_last)
      progress_[chunk.task].queued = event;
    return event;
  }

  bool is_row_major(Operand operand) const {
    Problem<T> const &problem = params_.problem;
    return operand == Operand::a   ? problem.a.is_row_major()
           : operand == Operand::b ? problem.b.is_row_major()
                                   : problem.c.is_row_major();
  }

  /// A tile has the same layout as its matrix on the host, so staging never transposes.
  template <class Entry>
  MatrixRef<Entry> tile(Slot slot, Index rows, Index cols) const {
    auto *const data = device_.memory().ring(slot.ring).template at<Entry>(
        slot.number * slot_bytes(params_.dims, params_.tiling, slot.ring));
    if (is_row_major(slot.ring))
      return {data, rows, cols, padded(cols, sizeof(Entry)), 1};
    return {data, rows, cols, 1, padded(rows, sizeof(Entry))};
  }

  double seconds(Clock::time_point time) const {
    return std::chrono::duration<double>(time - params_.origin.value_or(time)).count();
  }

  void read_device_times() {
    device_.synchronize();
    for (std::size_t id = 0; id < tasks_.size(); ++id) {
      if (progress_[id].begun)
        tasks_[id].start = seconds(device_.time(*progress_[id].begun));
      if (progress_[id].queued && tasks_[id].kind != Kind::download)
        tasks_[id].end = seconds(device_.time(*progress_[id].queued));
    }
  }

  Device &device_;
  ThreadPool &pool_;
  Launcher<T> const &launch_;
  PipelineParams<T> const &params_;
  std::vector<Task> &tasks_;
  std::vector<Progress> progress_;
  Cursor uploads_{Kind::upload};
  Cursor kernels_{Kind::kernel};
  Cursor downloads_{Kind::download};
  std::deque<Event> sent_;    // chunks whose staging buffer may still be read
  std::deque<Chunk> fetched_; // chunks on their way to the host, or waiting there for the pool
  std::deque<Chunk> in_pool_;
  Plan plan_;
  bool has_written_ = false; // whether C has been modified
};

} // namespace

template <class T>
Plan run_pipeline(Device &device, ThreadPool &pool, Launcher<T> const &launch,
                  PipelineParams<T> const &params, std::vector<Task> &tasks) {
  return Pipeline<T>(device, pool, launch, params, tasks).run();
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template Plan run_pipeline(Device &, ThreadPool &, Launcher<T> const &,                          \
                             PipelineParams<T> const &, std::vector<Task> &);
TILEMUL_FOR_EACH_SIGNATURE(TILEMUL_INSTANTIATE)

} // namespace tilemul::detail::offload

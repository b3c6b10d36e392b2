#pragma once

// A file that all ranks open through MPI-IO, and in which each sees only its own blocks.

#include <app/distributed/distribution.hpp>

#include <mpi.h>

#include <string>

namespace tilemul::app::distributed {

/// Every function is called by all ranks, and fails on all of them.
class SharedFile {
public:
  enum class Access { read, write };

  /// Messages call the file `name`.
  SharedFile(std::string const &path, Access access, std::string name);
  ~SharedFile();
  SharedFile(SharedFile const &) = delete;
  SharedFile &operator=(SharedFile const &) = delete;

  /// Shows this rank its entries of the row-major matrix at byte `start`, one after another.
  void view(std::size_t start, MPI_Datatype entry, BlockCyclic const &rows,
            BlockCyclic const &cols);

  /// Reads or writes the next `count` entries.
  void transfer(void *entries, Index count);

  /// Only now is a write known to have succeeded.
  void close();

private:
  void require(int code) const;

  Access access_;
  std::string name_;
  MPI_File file_ = MPI_FILE_NULL;
  MPI_Datatype entry_ = MPI_BYTE;
  MPI_Offset position_ = 0;
};

} // namespace tilemul::app::distributed

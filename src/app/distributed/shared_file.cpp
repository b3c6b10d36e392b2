#include <app/distributed/shared_file.hpp>

#include <app/distributed/collectives.hpp>

#include <fmt/core.h>

#include <array>
#include <utility>

namespace tilemul::app::distributed {
namespace {

/// An MPI type that selects this rank's items of one dimension, and spans all of that dimension.
MPI_Datatype my_share(BlockCyclic const &indices, MPI_Datatype item) {
  MPI_Aint start = 0;
  MPI_Aint item_bytes = 0;
  MPI_Type_get_extent(item, &start, &item_bytes);
  std::vector<int> lengths;
  std::vector<MPI_Aint> offsets;
  for (Index first = 0; first < indices.count(); first += indices.block) {
    lengths.push_back(int(std::min(indices.block, indices.count() - first)));
    offsets.push_back(indices.global(first) * item_bytes);
  }
  MPI_Datatype blocks = MPI_DATATYPE_NULL;
  MPI_Datatype share = MPI_DATATYPE_NULL;
  MPI_Type_create_hindexed(int(lengths.size()), lengths.data(), offsets.data(), item, &blocks);
  MPI_Type_create_resized(blocks, 0, indices.extent * item_bytes, &share);
  MPI_Type_free(&blocks);
  return share;
}

} // namespace

SharedFile::SharedFile(std::string const &path, Access access, std::string name)
    : access_(access), name_(std::move(name)) {
  require(MPI_File_open(MPI_COMM_WORLD, path.c_str(),
                        access == Access::read ? MPI_MODE_RDONLY : MPI_MODE_WRONLY, MPI_INFO_NULL,
                        &file_));
}

SharedFile::~SharedFile() {
  if (file_ != MPI_FILE_NULL)
    MPI_File_close(&file_);
}

void SharedFile::view(std::size_t start, MPI_Datatype entry, BlockCyclic const &rows,
                      BlockCyclic const &cols) {
  entry_ = entry;
  position_ = 0;
  if (rows.count() == 0 || cols.count() == 0)
    return require(MPI_File_set_view(file_, 0, entry, entry, "native", MPI_INFO_NULL));

  // Describe one cycle of row blocks and let MPI repeat it: it keeps a view's whole list in memory.
  MPI_Datatype row = my_share(cols, entry);
  MPI_Datatype cycle = my_share({rows.block * rows.owners, rows.block, rows.owners, rows.me}, row);
  MPI_Type_commit(&cycle);
  int const code =
      MPI_File_set_view(file_, MPI_Offset(start), entry, cycle, "native", MPI_INFO_NULL);
  MPI_Type_free(&cycle);
  MPI_Type_free(&row);
  require(code);
}

void SharedFile::transfer(void *entries, Index count) {
  MPI_Status status{};
  int code = access_ == Access::read
                 ? MPI_File_read_at_all(file_, position_, entries, int(count), entry_, &status)
                 : MPI_File_write_at_all(file_, position_, entries, int(count), entry_, &status);
  position_ += count;
  int done = 0;
  if (code == MPI_SUCCESS && count > 0 &&
      (MPI_Get_count(&status, entry_, &done) != MPI_SUCCESS || done != count))
    code = MPI_ERR_IO;
  require(code);
}

void SharedFile::close() { require(MPI_File_close(&file_)); }

void SharedFile::require(int code) const {
  collectively([&] {
    if (code == MPI_SUCCESS)
      return;
    std::array<char, MPI_MAX_ERROR_STRING> text{};
    int length = 0;
    MPI_Error_string(code, text.data(), &length);
    throw EnvironmentError(fmt::format(
        "cannot {} {}: {}", access_ == Access::read ? "read" : "write", name_, text.data()));
  });
}

} // namespace tilemul::app::distributed

#include <app/distributed/npy_files.hpp>

#include <app/distributed/collectives.hpp>
#include <app/distributed/shared_file.hpp>
#include <app/io/npy_header.hpp>
#include <app/support/atomic_file.hpp>
#include <app/support/scalar_format.hpp>

#include <fmt/core.h>

#include <cmath>
#include <filesystem>
#include <optional>

namespace tilemul::app::distributed {
namespace {

constexpr Index batch_entries = Index{1} << 20; // bounds MPI's buffers, and ours

template <class T>
MPI_Datatype mpi_type() {
  if constexpr (is_complex<T>)
    return std::is_same_v<T, scalars::cf32> ? MPI_C_FLOAT_COMPLEX : MPI_C_DOUBLE_COMPLEX;
  else
    return std::is_same_v<T, float> ? MPI_FLOAT : MPI_DOUBLE;
}

/// NumPy's name for a type, such as f8.
std::string dtype_of(ScalarType type) {
  return fmt::format("{}{}", is_complex_type(type) ? 'c' : 'f', bytes_of(type));
}

/// Calls step(first, count) equally often on every rank, with a count of 0 if need be.
template <class Step>
void in_batches(Index entries, Step const &step) {
  Index const most = Index(max_over_ranks(double(entries)));
  for (Index first = 0; first < most; first += batch_entries)
    step(std::min(first, entries), std::clamp<Index>(entries - first, 0, batch_entries));
}

template <class Stored, class T>
void read_entries(NpyInput const &input, Matrix<T> &matrix) {
  SharedFile file(input.path, SharedFile::Access::read, input.path);
  file.view(input.start, mpi_type<Stored>(), matrix.rows, matrix.cols);
  std::vector<Stored> batch(std::min(batch_entries, matrix.size() + 1));
  in_batches(matrix.size(), [&](Index first, Index count) {
    file.transfer(batch.data(), count);
    for (Index at = 0; at < count; ++at) {
      auto *const bytes = reinterpret_cast<unsigned char *>(&batch[at]);
      constexpr std::size_t part = sizeof(RealOf<Stored>);
      for (std::size_t start = 0; input.is_swapped && start < sizeof(Stored); start += part)
        std::reverse(bytes + start, bytes + start + part);
      if constexpr (is_complex<T> || !is_complex<Stored>) // the request refuses the other case
        matrix.data()[first + at] = static_cast<T>(batch[at]);
    }
  });
}

template <class T>
void require_finite(NpyInput const &input, Matrix<T> const &matrix) {
  T const *const begin = matrix.data();
  Index const at =
      std::find_if(begin, begin + matrix.size(), [](T x) { return !is_finite(x); }) - begin;
  if (at == matrix.size())
    return;
  Index const row = matrix.rows.global(at / matrix.cols.count()) + 1;
  Index const col = matrix.cols.global(at % matrix.cols.count()) + 1;
  throw InputError(fmt::format("{}: row {}, column {} is {} as {}; distributed can validate only "
                               "finite matrices",
                               input.path, input.is_transposed ? col : row,
                               input.is_transposed ? row : col, begin[at],
                               detail::SignatureOf<T>::name));
}

} // namespace

NpyInput inspect_npy(std::string const &path) {
  std::error_code ignored;
  if (path == "-" || std::filesystem::is_other(path, ignored))
    throw InputError(path + ": every rank reads its own part, so this must be a regular file");
  io::Reader input(path, io::open_file(path));
  if (!input.starts_with(io::npy_magic))
    input.fail("distributed reads only uncompressed .npy files");
  io::NpyHeader const header = io::read_npy_header(input);
  constexpr std::array types{ScalarType::f32, ScalarType::f64, ScalarType::cf32, ScalarType::cf64};
  auto const *const found = std::find_if(
      types.begin(), types.end(), [&](ScalarType type) { return dtype_of(type) == header.code(); });
  if (found == types.end())
    input.fail(
        fmt::format("holds dtype {}; distributed needs float32, float64, complex64 or complex128",
                    io::excerpt(header.descr)));
  if (header.shape.size() != 2 || header.shape[0] <= 0 || header.shape[1] <= 0)
    input.fail(fmt::format("holds an array of shape {}; distributed needs a matrix with entries",
                           io::format_tuple(header.shape)));

  ScalarType const type = *found;
  double const bytes = double(header.shape[0]) * double(header.shape[1]) * bytes_of(type);
  if (std::size_t const present = input.remaining().value_or(0); double(present) < bytes)
    input.fail(fmt::format("truncated: shape {} needs {:.0f} bytes of entries, but it has {}",
                           io::format_tuple(header.shape), bytes, present));
  bool const flipped = header.fortran_order;
  return {path,
          type,
          header.is_swapped(),
          flipped,
          header.shape[flipped ? 1 : 0],
          header.shape[flipped ? 0 : 1],
          input.offset()};
}

void require_writable(std::string const &path) {
  if (AtomicFile(path).is_stream())
    throw InputError(path + ": every rank writes its own part, so this must be a regular file");
}

template <class T>
void read_npy(NpyInput const &input, Matrix<T> &stored) {
  with_pblas_scalar(input.type, [&](auto zero) { read_entries<decltype(zero)>(input, stored); });
  collectively([&] { require_finite(input, stored); });
}

template <class T>
void write_npy(std::string const &path, Matrix<T> const &matrix) {
  std::string const header =
      io::format_npy_header({io::native_order + dtype_of(detail::SignatureOf<T>::type),
                             false,
                             {matrix.rows.extent, matrix.cols.extent}});
  std::optional<AtomicFile> output; // rank 0 makes the file, and renames it at the end
  collectively([&] {
    if (my_rank() == 0)
      output.emplace(path).write(header);
  });
  std::string const unfinished = broadcast(output ? output->temporary() : "");
  SharedFile file(unfinished, SharedFile::Access::write, path);
  file.view(header.size(), mpi_type<T>(), matrix.rows, matrix.cols);
  in_batches(matrix.size(),
             [&](Index first, Index count) { file.transfer(matrix.data() + first, count); });
  file.close();
  collectively([&] {
    if (output)
      output->commit();
  });
}

#define TILEMUL_INSTANTIATE(T)                                                                     \
  template void read_npy(NpyInput const &, Matrix<T> &);                                           \
  template void write_npy(std::string const &, Matrix<T> const &);
TILEMUL_FOR_EACH_PBLAS_SCALAR(TILEMUL_INSTANTIATE)

} // namespace tilemul::app::distributed

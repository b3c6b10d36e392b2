#include <app/backends/host_blas.hpp>

#include <app/support/errors.hpp>

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <filesystem>

namespace tilemul::app {
namespace {

struct Vendor {
  char const *name;
  char const *set_threads;
  char const *get_threads;
};

constexpr std::array<Vendor, 4> vendors{{
    {"flexiblas", "flexiblas_set_num_threads", "flexiblas_get_num_threads"},
    {"mkl", "MKL_Set_Num_Threads", "MKL_Get_Max_Threads"},
    {"openblas", "openblas_set_num_threads", "openblas_get_num_threads"},
    {"blis", "bli_thread_set_num_threads", "bli_thread_get_num_threads"},
}};

/// The shared object that a call to `symbol` reaches, with those that it needs.
class Provider {
public:
  explicit Provider(char const *symbol) {
    Dl_info info{};
    void const *const address = dlsym(RTLD_DEFAULT, symbol);
    if (address == nullptr || dladdr(address, &info) == 0)
      return;
    std::error_code ignored;
    file_ = std::filesystem::canonical(info.dli_fname, ignored);
    handle_ = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD); // null for the program itself
  }

  template <class Function>
  Function *find(char const *symbol) const {
    return reinterpret_cast<Function *>(dlsym(handle_ != nullptr ? handle_ : RTLD_DEFAULT, symbol));
  }

  std::string text_from(char const *symbol) const {
    auto const get = find<char const *()>(symbol);
    return get != nullptr ? get() : "";
  }

  Vendor const *vendor() const {
    for (Vendor const &candidate : vendors)
      if (find<void()>(candidate.set_threads) != nullptr)
        return &candidate;
    return nullptr;
  }

  /// Its soname gives it away under another file name, such as libblas.so.3.
  bool is_tilemul() const {
    return file_.filename().string().find("tilemul_blas") != std::string::npos ||
           (handle_ != nullptr &&
            handle_ == dlopen("libtilemul_blas.so.0", RTLD_LAZY | RTLD_NOLOAD));
  }

  std::string file() const { return file_.string(); }

private:
  std::filesystem::path file_;
  void *handle_ = nullptr;
};

Provider const &provider() {
  static Provider const of_dgemm("dgemm_");
  return of_dgemm;
}

HostBlas identify() {
  Provider const &library = provider();
  HostBlas blas;
  blas.name = library.vendor() != nullptr ? library.vendor()->name : "blas";
  blas.file = library.file();
  blas.is_tilemul = library.is_tilemul() || Provider("sgemm_").is_tilemul();
  if (blas.name == "openblas") {
    blas.version = library.text_from("openblas_get_config");
    blas.core = library.text_from("openblas_get_corename");
    if (auto const threading = library.find<int()>("openblas_get_parallel")) {
      blas.is_sequential = threading() == 0;
      blas.own_threads = threading() == 1;
    }
  } else if (blas.name == "blis") {
    blas.version = library.text_from("bli_info_get_version_str");
  } else if (auto const version = library.find<void(char *, int)>("MKL_Get_Version_String")) {
    std::array<char, 256> text{};
    version(text.data(), text.size() - 1);
    blas.version = text.data();
    blas.version.erase(blas.version.find_last_not_of(' ') + 1);
  }
  return blas;
}

} // namespace

HostBlas const &host_blas() {
  static HostBlas const blas = identify();
  return blas;
}

void set_blas_threads(int threads) {
  // A library that is not listed most likely follows OpenMP.
  if (void *const set = dlsym(RTLD_DEFAULT, "omp_set_num_threads"))
    reinterpret_cast<void (*)(int)>(set)(threads);
  Vendor const *const vendor = provider().vendor();
  if (vendor == nullptr)
    return;
  if (host_blas().name == "blis")
    provider().find<void(std::int64_t)>(vendor->set_threads)(threads);
  else
    provider().find<void(int)>(vendor->set_threads)(threads);
}

int blas_threads() {
  Vendor const *const vendor = provider().vendor();
  auto const get = vendor != nullptr ? provider().find<int()>(vendor->get_threads) : nullptr;
  return get != nullptr ? get() : 0;
}

void require_independent_blas() {
  if (host_blas().is_tilemul)
    throw EnvironmentError("KokkosBlas would call tilemul's own BLAS (" + host_blas().file +
                           "), and tilemul never validates or times against itself: take "
                           "libtilemul_blas out of LD_PRELOAD or off the link line");
}

} // namespace tilemul::app

#include <tilemul/cuda/runtime.hpp>

#include <tilemul/core/config.hpp>
#include <tilemul/core/index.hpp>

#include <cstdint>
#include <limits>
#include <map>
#include <mutex>
#include <new>
#include <stdexcept>
#include <string>

namespace tilemul::detail::cuda {
namespace {

/// While a graph is being captured, CUDA refuses calls that it cannot record, unless the thread
/// says that they do not belong to the graph.
class OutsideCapture {
public:
  OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~OutsideCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  OutsideCapture(OutsideCapture const &) = delete;
  OutsideCapture &operator=(OutsideCapture const &) = delete;

private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

/// Values made on first use, one per GPU.
template <class Value>
struct PerDevice {
  std::mutex mutex;
  std::map<int, Value> values;

  Value const &get(int device, Value (*make)(int)) {
    std::lock_guard<std::mutex> const lock(mutex);
    auto const found = values.find(device);
    if (found != values.end())
      return found->second;
    OutsideCapture const outside;
    return values[device] = make(device);
  }
};

// Never destroyed, because Kokkos may be finalized from an exit handler.
PerDevice<cudaMemPool_t> &pools() {
  static auto *const instance = new PerDevice<cudaMemPool_t>;
  return *instance;
}

Device query(int device) {
  auto const attribute = [device](cudaDeviceAttr which) {
    int value = 0;
    check(cudaDeviceGetAttribute(&value, which, device), "querying the GPU");
    return value;
  };
  constexpr double kilo = 1e3;
  constexpr double bytes_per_bus_bit = 2.0 / 8; // two transfers a clock
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "querying the GPU");
  return {usable_capability(TILEMUL_CUDA_ARCH, 10 * properties.major + properties.minor),
          properties.multiProcessorCount,
          attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio) <= 2,
          kilo * attribute(cudaDevAttrClockRate),
          kilo * attribute(cudaDevAttrMemoryClockRate) *
              attribute(cudaDevAttrGlobalMemoryBusWidth) * bytes_per_bus_bit,
          properties.sharedMemPerBlockOptin,
          properties.totalGlobalMem,
          {4 * properties.regsPerMultiprocessor, properties.maxThreadsPerMultiProcessor,
           properties.maxBlocksPerMultiProcessor, properties.sharedMemPerMultiprocessor},
          TILEMUL_CUDA_VERSION};
}

/// Throws std::bad_alloc if the allocation failed, so that the caller can retry without workspace.
void check_allocation(cudaError_t status) {
  if (status == cudaErrorMemoryAllocation || status == cudaErrorNotSupported) {
    cudaGetLastError(); // or Kokkos would report it later
    throw std::bad_alloc();
  }
  check(status, "allocating memory");
}

cudaMemPool_t make_pool(int device) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, device};
  cudaMemPool_t pool = nullptr;
  check_allocation(cudaMemPoolCreate(&pool, &properties));
  // By default a pool is emptied at every fence.
  std::uint64_t keep = std::numeric_limits<std::uint64_t>::max();
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &keep), "making a pool");
  return pool;
}

} // namespace

void check(cudaError_t status, char const *action) {
  if (status != cudaSuccess)
    throw std::runtime_error(std::string("tilemul: ") + action + ": " + cudaGetErrorString(status));
}

Device const &describe(int device) {
  static PerDevice<Device> devices;
  return devices.get(device, query);
}

bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  check(cudaStreamIsCapturing(stream, &status), "querying a stream");
  return status != cudaStreamCaptureStatusNone;
}

void fit_shared_memory_carveout(void const *kernel, int threads, std::size_t shared_bytes,
                                int device) {
  constexpr std::size_t reserved_bytes = 1024; // for each block, by the driver
  char const *const action = "configuring a kernel";
  cudaFuncAttributes attributes{};
  check(cudaFuncGetAttributes(&attributes, kernel), action);
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, kernel, threads, shared_bytes),
        action);
  Index const needed = blocks * (shared_bytes + attributes.sharedSizeBytes + reserved_bytes);
  Index const percent = ceil_div(100 * needed, describe(device).multiprocessor.scratch_bytes);
  check(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                             static_cast<int>(lesser<Index>(percent, 100))),
        action);
}

void *driver_function(char const *name) {
  void *function = nullptr;
#if CUDART_VERSION >= 12050
  check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault), name);
#else
  check(cudaGetDriverEntryPoint(name, &function, cudaEnableDefault), name);
#endif
  check(function != nullptr ? cudaSuccess : cudaErrorCallRequiresNewerDriver, name);
  return function;
}

void *allocate(int device, std::size_t bytes) {
  check(cudaSetDevice(device), "selecting the GPU");
  void *memory = nullptr;
  check_allocation(cudaMalloc(&memory, bytes));
  return memory;
}

Workspace::Workspace(std::size_t bytes, Stream const &stream) : stream_(stream.handle) {
  if (bytes > 0)
    check_allocation(
        cudaMallocFromPoolAsync(&memory_, bytes, pools().get(stream.device, make_pool), stream_));
}

Workspace::~Workspace() {
  if (memory_ != nullptr)
    cudaFreeAsync(memory_, stream_);
}

std::size_t reserved_workspace() {
  std::lock_guard<std::mutex> const lock(pools().mutex);
  std::size_t total = 0;
  for (auto const &[device, pool] : pools().values) {
    std::uint64_t bytes = 0;
    check(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &bytes),
          "querying a pool");
    total += bytes;
  }
  return total;
}

void release_workspace() {
  std::lock_guard<std::mutex> const lock(pools().mutex);
  for (auto const &[device, pool] : pools().values)
    cudaMemPoolDestroy(pool);
  pools().values.clear();
}

} // namespace tilemul::detail::cuda

#pragma once

// A product of generated matrices on a real backend, for tests to tamper with and judge.

#include <app/backends/runtime.hpp>
#include <app/compare/support.hpp>
#include <app/validation/reference.hpp>

namespace tilemul::app {

class KokkosEnvironment : public testing::Environment {
public:
  void SetUp() override { runtime.emplace(std::vector<std::string>{}); }
  void TearDown() override { runtime.reset(); }
  static inline std::optional<Runtime> runtime;
};

inline auto const *const environment = testing::AddGlobalTestEnvironment(new KokkosEnvironment);

inline Backend &ready(std::string const &name) {
  Backend &backend = KokkosEnvironment::runtime->backend(name);
  backend.use_threads(backend.default_threads());
  return backend;
}

template <class T>
constexpr ScalarType type_of = detail::SignatureOf<T>::type;

/// A C that is poisoned unless beta needs it, ready to be multiplied into.
template <class T>
struct Trial {
  using Output = OutputOf<T>;

  Trial(Backend &on, Op op, Shape shape, Storage storage = {}, Init init = Init::random,
        Index panel = default_panel_entries, std::uint64_t seed = 7)
      : Trial(on, {op, type_of<T>, init, shape}, storage, panel, seed) {}

  Trial(Backend &on, Input const &given, Storage storage = {}, Index panel = default_panel_entries,
        std::uint64_t seed = 7)
      : backend(on), input(given), operands(backend, input, storage),
        reference(backend, input, Generators(input, seed), panel), problem(operands.problem()) {
    operands.generate(backend, Generators(input, seed));
    if (input.beta == 0)
      reference.poison(backend, batch_of_c(problem));
  }

  void multiply(Problem<T> const &part, Kernel kernel = Kernel::tuned) const {
    backend.on<T>().multiply(part, {kernel});
  }

  Output get(Output const &entry) const {
    Output value{};
    backend.download(&value, &entry, sizeof value);
    return value;
  }

  void set(Output const &entry, Output value) const {
    backend.upload(const_cast<Output *>(&entry), &value, sizeof value);
  }

  /// Rounds A and B to the 10 bits of fraction that TF32 has. They must be row-major floats.
  void round_to_tf32() const {
    for (MatrixRef<T const> const &factor : {problem.a, problem.b}) {
      std::vector<std::uint32_t> bits(factor.rows * factor.cols);
      backend.download(bits.data(), factor.data, bits.size() * sizeof(float));
      for (std::uint32_t &entry : bits)
        entry = (entry + 0x1000) & ~0x1fffU;
      backend.upload(const_cast<T *>(factor.data), bits.data(), bits.size() * sizeof(float));
    }
  }

  Verdict judge() { return reference.judge(backend, batch_of_c(problem).as_const()); }

  Backend &backend;
  Input input;
  Operands<T> operands;
  Reference<Output> reference;
  Problem<T> problem;
};

} // namespace tilemul::app

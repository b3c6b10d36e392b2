#pragma once

// Both executables describe `distributed` from here: tilemul for its help,
// and tilemul-distributed to run it.

#include <app/flags/command.hpp>
#include <app/flags/values.hpp>

#include <memory>

namespace tilemul::app {

struct DistributedFlags {
  std::optional<std::string> op, type, size, grid, block_size, seed, repeat, label;
  std::vector<std::string> input, output;

  std::vector<Flag> describe() {
    return {
        {"--op", with_choices("OP", op_names), "the product (default: gemm)", &op},
        {"--type", with_choices("TYPE", built_type_names(is_pblas_type)),
         "the scalar (default: f64, or the narrowest for the input files)", &type},
        {"--size", "SIZE", "N or MxNxK, for inputs generated in place (default: 4096)", &size},
        {"-i,--input", "FILE", "a .npy file: A, then B for gemm", &input},
        {"--grid", "PxQ", "the ranks, in P rows and Q columns (default: the least traffic)", &grid},
        {"--block-size", "N", "the edge of the blocks dealt to ranks (default: at most 64)",
         &block_size},
        {"--seed", "N", "the seed of generated inputs and of the check (default: 1)", &seed},
        {"--repeat", "N", "timed products (default: 1)", &repeat},
        {"-o,--output", "FILE",
         "the product as .npy, or results as .jsonl, .csv, .md or .html; may be repeated", &output},
        {"--label", "TEXT", "a note for the results", &label}};
  }
};

inline Command describe_distributed(ExitCode (*run)(DistributedFlags const &, Invocation const &)) {
  auto const flags = std::make_shared<DistributedFlags>();
  return {"distributed", "Time and validate one product across MPI ranks, on ScaLAPACK",
          "Each rank multiplies with libtilemul_blas, which sends large products to its GPU.\n\n"
          "Examples:\n"
          "  mpirun -n 6 tilemul distributed --size 20000 --grid 2x3 -o results.jsonl\n"
          "  srun tilemul distributed -i A.npy -i B.npy -o C.npy\n"
          "  srun tilemul distributed --op aat -i A.npy -o C.npy",
          flags->describe(), [=](Invocation const &invocation) { return run(*flags, invocation); }};
}

} // namespace tilemul::app

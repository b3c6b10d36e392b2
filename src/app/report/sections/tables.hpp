#pragma once

// The tables that the terminal and the reports share.

#include <app/report/render/table.hpp>
#include <app/report/sections/selection.hpp>

namespace tilemul::app {

/// Printed with speed-ups of A·Aᵀ, because the two sides do not do the same work.
inline constexpr char const *aat_note = "KokkosBlas has no syrk or herk, so it runs a full gemm. "
                                        "Rates count all of C even where a kernel "
                                        "computes one triangle.";

/// Printed with the baseline of a batch, which a reader might take for the vendor's best.
inline constexpr char const *loop_note =
    "The baseline calls KokkosBlas::gemm once for each matrix. KokkosBatched or a vendor's batched "
    "routine may be much faster.";

/// Printed with the baseline of f16, bf16 and i8, which is not what its name suggests.
inline constexpr char const *narrow_note =
    "For f16, bf16 and i8, the baseline 'cublas direct' is cuBLAS without KokkosBlas, and one that "
    "is 'widened' is KokkosBlas on inputs that were converted to f32 or i32 beforehand. That runs "
    "where cuBLAS cannot. On i8, cuBLAS is fast only if A and B both run along k, as with --layout "
    "mixed.";

inline bool is_loop_of_calls(CaseRecord const &record) { return record.is_loop_of_calls(); }

inline bool is_narrow_baseline(CaseRecord const &record) {
  return record.what.is_baseline() && is_narrow_type(record.what.input.type);
}

/// The cases of one problem side by side, with a note for each that is noisy or did not pass.
Table problem_table(Selection const &problem);

/// Names and values.
Table machine_table(RunRecord const &run);

/// The host BLAS as people name it, such as "MKL 2025.0". An unknown one goes by its file's name.
std::string blas_name(RunRecord const &run);

/// The line that a harness matches, such as "RESULT PASS ok=20 wrong=0 error=0 skipped=0".
std::string result_line(Tally const &tally);

/// "GFLOP/s", or "GOP/s" for integers.
std::string rate_unit(ScalarType type);

// Cells. Each is empty where there is nothing to show.

/// "~" for a noisy case, to stand before a number that comes from its time.
std::string noise_mark(CaseRecord const &record);
/// The time of a case that passed, or else its status.
std::string time_cell(CaseRecord const *record);
/// How many times as fast as `base`, in three digits, such as "12.3x".
std::string speedup_cell(CaseRecord const *record, CaseRecord const *base);
std::string rate_cell(CaseRecord const &record);
/// The rate as a share of its ceiling.
std::string share_cell(CaseRecord const &record);
std::string number_cell(Measured value);
std::string error_cell(Measured value);

} // namespace tilemul::app

// `tilemul distributed` under an MPI launcher.

#include <app/io/support.hpp>
#include <app/support/process.hpp>

#include <nlohmann/json.hpp>

#include <cmath>
#include <cstdlib>
#include <cstring>

namespace tilemul::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using Words = std::vector<std::string>;

std::string shape_of(Rows const &rows) {
  return "(" + std::to_string(rows.size()) + ", " + std::to_string(rows[0].size()) + ")";
}

template <class T>
std::string entries_of(Rows const &rows) {
  std::vector<T> entries;
  for (auto const &row : rows)
    entries.insert(entries.end(), row.begin(), row.end());
  return bytes_of(entries);
}

std::string big_endian_fortran_f32(Rows const &rows) {
  std::string data = entries_of<float>(transposed(rows));
  for (auto entry = data.begin(); entry != data.end(); entry += sizeof(float))
    std::reverse(entry, entry + sizeof(float));
  return npy_file(">f4", shape_of(rows), data, true);
}

class Distributed : public testing::Test {
protected:
  void SetUp() override {
    if (std::getenv("TILEMUL_MPIEXEC") == nullptr)
      GTEST_SKIP() << "run this through private_mpi.sh, or set TILEMUL_MPIEXEC to a launcher";
  }

  /// In the folder, with `variables` set for the ranks.
  Outcome run(int ranks, Words words, std::string const &variables = "") const {
    words.insert(words.begin(), "distributed");
    return run_tilemul(words,
                       {"", "cd '" + folder_.path().string() + "'; exec $TILEMUL_MPIEXEC -n " +
                                std::to_string(ranks) + " env " + variables + R"( "$0" "$@")"});
  }

  json record(std::string const &file) const {
    Words const lines = lines_of(read_file(folder_ / file));
    EXPECT_EQ(lines.size(), 2U);
    return json::parse(lines.at(1));
  }

  Rows product_file() const { return read(read_file(folder_ / "c.npy")).rows; }

  void expect_refusal(Words const &words, int exit_code, std::string const &text) const {
    Outcome const outcome = run(2, words);
    EXPECT_EQ(outcome.exit_code, exit_code) << text;
    EXPECT_THAT(lines_of(outcome.err), testing::Contains(HasSubstr(text)).Times(1)) << outcome.err;
  }

  static std::string fault(int rank, std::string const &size) {
    return "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD='" +
           (build_tree() / "lib/libfaulty_pblas.so").string() +
           "' FAULT_RANK=" + std::to_string(rank) + " FAULT_SIZE=" + size;
  }

  TemporaryFolder const folder_;
};

class OnRanks : public Distributed, public testing::WithParamInterface<int> {};

TEST_P(OnRanks, GeneratedProductsPassAndAreRecorded) {
  for (auto const &[op, type, size] :
       {std::array{"gemm", "f32", "203x151x317"}, std::array{"aat", "f64", "211x211x139"},
        std::array{"aah", "cf32", "211x211x139"}}) {
    std::string const results = std::string(op) + ".jsonl";
    Outcome const outcome =
        run(GetParam(), {"--op", op, "--type", type, "--size", size, "-o", results});
    ASSERT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
    EXPECT_THAT(lines_of(outcome.out), testing::Contains(HasSubstr("RESULT PASS")).Times(1));
    json const found = record(results);
    EXPECT_EQ(found["status"], "ok");
    EXPECT_EQ(found["ranks"], GetParam());
    EXPECT_EQ(found["type"], type);
    EXPECT_NE(found["path"], "");
    EXPECT_GT(found["error_ratio"], 0.0);
    EXPECT_GT(found["memory_per_rank"], 1e6);
    EXPECT_GT(found["communication_seconds"], 0.0);
    EXPECT_LT(found["communication_seconds"], found["seconds"]);
  }
}

TEST_P(OnRanks, FilesOfAnyOrderGiveTheExactProduct) {
  Rows const a = random_rows(67, 45, 1);
  Rows const b = random_rows(45, 53, 2);
  write_file(folder_ / "a.npy", npy_file(a));
  write_file(folder_ / "b.npy", big_endian_fortran_f32(b));
  Outcome const gemm = run(GetParam(), {"-i", "a.npy", "-i", "b.npy", "-o", "c.npy"});
  ASSERT_EQ(gemm.exit_code, 0) << gemm.out << gemm.err;
  EXPECT_EQ(product_file(), product(a, b));

  Outcome const aat = run(GetParam(), {"--op", "aat", "-i", "b.npy", "-o", "c.npy", "--block-size",
                                       "7", "--grid", std::to_string(GetParam()) + "x1"});
  ASSERT_EQ(aat.exit_code, 0) << aat.out << aat.err;
  EXPECT_EQ(product_file(), product(b, transposed(b)));
  EXPECT_THAT(read_file(folder_ / "c.npy"), HasSubstr("'<f4'"));
}

INSTANTIATE_TEST_SUITE_P(Counts, OnRanks, testing::Values(1, 2, 3, 4, 6),
                         testing::PrintToStringParamName());

TEST_F(Distributed, ComplexFilesOfEitherOrderGiveTheExactProduct) {
  using Parts = std::vector<double>;
  auto const expect_product = [&](Words words, Parts const &expected) {
    words.insert(words.end(), {"-o", "c.npy", "--block-size", "1"});
    Outcome const outcome = run(2, words);
    ASSERT_EQ(outcome.exit_code, 0) << outcome.out << outcome.err;
    std::string const file = read_file(folder_ / "c.npy");
    EXPECT_THAT(file, HasSubstr("'<c16'"));
    Parts found(expected.size());
    std::size_t const bytes = found.size() * sizeof(double);
    std::memcpy(found.data(), file.data() + file.size() - bytes, bytes);
    EXPECT_EQ(found, expected);
  };
  for (bool const fortran_order : {false, true}) {
    write_file(folder_ / "a.npy",
               npy_file("<c16", "(2, 1)", bytes_of(Parts{1, 2, 3, -1}), fortran_order));
    expect_product({"--op", "aah", "-i", "a.npy"}, {5, 0, 1, 7, 1, -7, 10, 0});
    expect_product({"--op", "aat", "-i", "a.npy"}, {-3, 4, 5, 5, 5, 5, 8, -6});
  }
  write_file(folder_ / "real.npy", npy_file(Rows{{2}}));
  expect_product({"-i", "a.npy", "-i", "real.npy"}, {2, 4, 6, -2});
  expect_refusal({"--op", "aah", "-i", "a.npy", "--type", "f64"}, 2, "imaginary parts");
}

TEST_F(Distributed, RanksMayHoldNothing) {
  Rows const a = random_rows(3, 2, 1);
  write_file(folder_ / "a.npy", npy_file(a));
  Outcome const outcome =
      run(6, {"--op", "aat", "-i", "a.npy", "-o", "c.npy", "--block-size", "64"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_EQ(product_file(), product(a, transposed(a)));
}

TEST_F(Distributed, LargeFilesGoInUnequalBatches) {
  Rows const a = random_rows(1500, 2, 1);
  write_file(folder_ / "a.npy", npy_file(a));
  write_file(folder_ / "x.npy", npy_file(a));
  ASSERT_EQ(run(2, {"--op", "aat", "-i", "a.npy", "-o", "s.npy", "--block-size", "400"}).exit_code,
            0);
  ASSERT_EQ(
      run(2, {"-i", "s.npy", "-i", "x.npy", "-o", "c.npy", "--grid", "1x2", "--block-size", "400"})
          .exit_code,
      0);
  EXPECT_EQ(product_file(), product(a, product(transposed(a), a)));
}

TEST_F(Distributed, ALargeAatIsHalvedOnAnyGrid) {
  Rows const a = random_rows(2051, 3, 1);
  write_file(folder_ / "a.npy", big_endian_fortran_f32(a));
  ASSERT_EQ(run(6, {"--op", "aat", "-i", "a.npy", "-o", "c.npy", "--block-size", "100"}).exit_code,
            0);
  EXPECT_TRUE(product_file() == product(a, transposed(a)));
  EXPECT_EQ(run(4, {"--op", "aat", "--size", "4099x4099x70"}).exit_code, 0);
}

TEST_F(Distributed, PanelsStayBelow2GiBHoweverLongTheMatrices) {
  for (char const *size : {"8500000x8x9", "8x8500000x9"}) {
    Outcome const outcome = run(2, {"--size", size});
    EXPECT_EQ(outcome.exit_code, 0) << size << outcome.err;
  }
  expect_refusal({"--size", "600000000x1x1"}, 2, "a row or column of 2400000000 bytes");
}

TEST_F(Distributed, ALongKIsMultipliedInParts) {
  Rows const a = random_rows(3, 130'001, 1);
  write_file(folder_ / "a.npy", npy_file(a));
  write_file(folder_ / "af.npy", big_endian_fortran_f32(a));
  write_file(folder_ / "b.npy", npy_file(transposed(a)));
  write_file(folder_ / "bf.npy", big_endian_fortran_f32(transposed(a)));
  for (Words words : {Words{"-i", "a.npy", "-i", "bf.npy"}, Words{"-i", "af.npy", "-i", "b.npy"},
                      Words{"--op", "aat", "-i", "a.npy"}, Words{"--op", "aat", "-i", "af.npy"}}) {
    words.insert(words.end(), {"--type", "f64", "-o", "c.npy"});
    ASSERT_EQ(run(2, words).exit_code, 0);
    EXPECT_EQ(product_file(), product(a, transposed(a)));
  }
}

TEST_F(Distributed, ClosedStreamsLeaveTheFilesClean) {
  Rows const a = random_rows(9, 7, 1);
  write_file(folder_ / "a.npy", npy_file(a));
  run(2, {"--op", "aat", "-i", "a.npy", "-o", "c.npy", "-o", "r.jsonl"},
      R"(sh -c 'exec "$0-distributed" "$@" <&- >&- 2>&-')");
  EXPECT_EQ(record("r.jsonl")["status"], "ok");
  EXPECT_EQ(product_file(), product(a, transposed(a)));
}

TEST_F(Distributed, OneSlightlyWrongEntryIsFoundAndPlaced) {
  // Entries are about 7 in size, a single term about 0.25, and the limit about 1e-4.
  write_file(folder_ / "c.npy", "old");
  Outcome const outcome = run(
      4, {"--type", "f32", "--size", "400", "--block-size", "16", "-o", "r.jsonl", "-o", "c.npy"},
      fault(3, "0.002"));
  EXPECT_EQ(outcome.exit_code, 1) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("RESULT FAIL"));
  EXPECT_EQ(record("r.jsonl")["status"], "wrong");
  EXPECT_THAT(record("r.jsonl")["reason"],
              testing::AllOf(HasSubstr("C(18, 19)"), HasSubstr("rank 3")));
  EXPECT_EQ(read_file(folder_ / "c.npy"), "old");
}

TEST_F(Distributed, AatIsCheckedAsSharplyAndNanNeverPasses) {
  for (auto const &[size, exit_code] : {std::pair{"1e-11", 1}, {"nan", 1}, {"0", 0}})
    EXPECT_EQ(run(2, {"--op", "aat", "--size", "400", "-o", "r.jsonl"}, fault(1, size)).exit_code,
              exit_code)
        << size;
}

TEST_F(Distributed, BadlyScaledDataPassesAndHidesNoFault) {
  Rows a = random_rows(60, 50, 1);
  Rows b = random_rows(50, 40, 2);
  for (std::size_t p = 0; p < b.size(); ++p) {
    a[9][p] *= 1.1e12;
    b[p][9] *= 1.1e12;
    a[5][p] = b[p][5] = 0;
  }
  write_file(folder_ / "a.npy", npy_file(a));
  write_file(folder_ / "b.npy", npy_file(b));
  Words const words{"--type", "f32", "-i", "a.npy", "-i", "b.npy"};
  EXPECT_EQ(run(2, words).exit_code, 0);
  EXPECT_EQ(run(2, words, fault(0, "0.5")).exit_code, 1);
}

TEST_F(Distributed, BadFlagsAreToldOnce) {
  expect_refusal({"--grid", "2x2"}, 2, "2x2 needs 4 ranks, but the job has 2");
  expect_refusal({"--type", "i32"}, 2, "not one of f32, f64");
  expect_refusal({"--type", "f16"}, 2, "not one of f32, f64");
  expect_refusal({"--op", "aat", "--size", "4x5x6"}, 2, "aat needs M = N");
  expect_refusal({"-o", "c.mtx"}, 2, "the product itself goes to .npy");
  expect_refusal({"--size", "100000"}, 2, "use more ranks");
  expect_refusal({"-o", "missing/c.npy"}, 3, "cannot write missing/c.npy");
}

TEST_F(Distributed, BadFilesAreToldOnce) {
  Rows a = random_rows(8, 9, 1);
  write_file(folder_ / "short.npy", npy_file(a).substr(0, 200));
  write_file(folder_ / "int.npy", npy_file("<i4", "(8, 9)", entries_of<int>(a)));
  a[2][1] = NAN;
  write_file(folder_ / "nan.npy", npy_file(a));
  expect_refusal({"--op", "aat", "-i", "none.npy"}, 2, "none.npy");
  expect_refusal({"--op", "aat", "-i", "short.npy"}, 2, "truncated");
  expect_refusal({"--op", "aat", "-i", "int.npy"}, 2, "needs float32, float64, complex64");
  expect_refusal({"-i", "nan.npy", "-i", "nan.npy"}, 2, "inner dimensions differ");
  expect_refusal({"--op", "aat", "-i", "nan.npy"}, 2, "row 3, column 2 is nan"); // on rank 1 only
}

TEST_F(Distributed, AFailedWriteLeavesTheOldFile) {
  write_file(folder_ / "c.npy", "old");
  Outcome const outcome =
      run(2, {"--size", "2000x2000x256", "-o", "c.npy"}, "prlimit --fsize=20000000");
  EXPECT_EQ(outcome.exit_code, 3) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("cannot write c.npy"));
  EXPECT_EQ(read_file(folder_ / "c.npy").substr(0, 9), "old");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder_.path()), {}), 1);
}

TEST_F(Distributed, ReportPlotsRateAgainstRanks) {
  for (int const ranks : {1, 2})
    ASSERT_EQ(run(ranks, {"--size", "100", "-o", std::to_string(ranks) + ".jsonl"}).exit_code, 0);
  Outcome const outcome =
      run_tilemul({"report", folder_ / "1.jsonl", folder_ / "2.jsonl", "-o", folder_ / "r.html"});
  ASSERT_EQ(outcome.exit_code, 0) << outcome.err;
  EXPECT_THAT(read_file(folder_ / "r.html"), HasSubstr("Across MPI ranks"));
  EXPECT_THAT(read_file(folder_ / "2.jsonl"),
              testing::AllOf(HasSubstr(R"("mode":"distributed")"), HasSubstr(R"("planned":1,)")));
}

} // namespace
} // namespace tilemul::test

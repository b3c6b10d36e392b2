#!/usr/bin/env bash
# pblas_tester.sh LIBRARY s|d|c|z: the PBLAS Level 3 tester of Debian's scalapack-mpi-test, on
# four ranks with the library preloaded. Run it through private_mpi.sh.
set -euo pipefail
library=$(readlink -f "$1")

skip() {
  echo "skipped: $1"
  exit 77
}

fail() {
  echo "$1"
  exit 1
}

[[ $(ldd "$library") != *libasan* ]] || skip "a sanitized library cannot be preloaded"
mpi=openmpi
[[ $("$TILEMUL_MPIEXEC" --version) != *HYDRA* ]] || mpi=mpich
tester=$(compgen -G "/usr/lib/*/scalapack/$mpi-tests/PBLAS/$2pb3tst") ||
  skip "scalapack-mpi-test is not installed"

folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"
cp "${tester%/*}/P${2^^}BLAS3TST.dat" .
"$TILEMUL_MPIEXEC" -n 4 env LD_PRELOAD="$library" TILEMUL_VERBOSE=1 OMP_NUM_THREADS=1 "$tester" \
  >report 2>log

# It exits with 0 whatever it finds. A row of its summary is: | ROUTINE TOTAL PASSED FAILED SKIPPED
sed -n '/Testing Summary/,$p' report | tee summary
passes=$(awk '$1 == "|" && $3 > 0 && $3 == $4 { rows++ } END { print rows + 0 }' summary)
routines=8
[[ $2 != [cz] ]] || routines=11
((passes == routines)) || fail "$passes of the $routines routines passed all their tests"
! grep ERROR report || fail "the tester found errors"
# On these inputs PBLAS does all its local work with gemm, that of syrk too.
grep -q "^tilemul: $2gemm " log || fail "no call reached tilemul"

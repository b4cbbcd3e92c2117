#!/bin/sh
# libtorus gives the same results as ScaLAPACK and FFTW. Each program fails if not.
# shellcheck source=test/commands.sh
. "${srcdir:?}/../../test/commands.sh"

need_lab
if [ ! -x ./fftw ] || [ ! -x ./scalapack ]; then
    echo "this needs the packages libfftw3-dev, libfftw3-mpi-dev and libscalapack-openmpi-dev" >&2
    [ "${CI:-}" = true ] || exit 77
    exit 1
fi

job() {
    exits 0 "$LAB" run "$srcdir/../../test/mpi/cluster.conf" --unshaped --quiet --ranks-per-host 2 \
        --order shuffled -- "${MPIRUN:?}" -n "$@" --iterations 1
}

# The ranks; the matrix; and the grid's rows and the blocks' side, before and after.
for shape in '6 301 257 2 16 3 7' '7 90 411 1 1 3 64' '5 3 40 5 8 2 3'; do
    # shellcheck disable=SC2086 # a list of numbers
    set -- $shape
    job "$1" ./scalapack --rows "$2" --columns "$3" --from-grid "$4" --from-block "$5" \
        --to-grid "$6" --to-block "$7"
    has out '^pdgemr2d '
done
job 2 ./fftw --size 64
lines 5 out .

#!/bin/sh
# fox multiplies rightly, notices when it has not, and refuses what it cannot do.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/../test/mpi/common.sh"

[ -x fox/fox ] || skip "fox needs a CBLAS: install the package libblas-dev"
export OPENBLAS_NUM_THREADS=1
OMPI_MCA_mca_base_component_path="$PLUGIN_DIR:${TOPO_DIR:?}:SYSTEM_DEFAULT"

right() {
    grep -q "^$1 x $1 matrices .* the product is right" "$work/out" || fail "no product of size $1"
    [ "$(grep -Ec '^(communication|compute) +[0-9.]+ s$' "$work/out")" = 2 ] || fail "no times"
}

# refused STATUS MESSAGE RANKS PROGRAM ARGUMENT...
refused() {
    make_work
    export TMPDIR="$work" # or they would race to make and remove one session folder
    wanted=$1 message=$2 status=0
    shift 2
    timeout -k 5 60 "$MPIRUN" --oversubscribe --bind-to none -n "$@" \
        >"$work/out" 2>"$work/err" </dev/null || status=$?
    [ "$status" = "$wanted" ] || fail "$*: exit status $status, not $wanted"
    [ "$(grep -c '^fox: ' "$work/err")" = 1 ] || fail "$*: not one error"
    grep -q "^fox: .*$message" "$work/err" || fail "$*: the error does not say: $message"
    [ ! -s "$work/out" ] || fail "$*: it printed a result"
}

# mpirun lingers after a failure, so those jobs run side by side.
start() {
    ("$@") &
    started="${started:-} $!"
}

if [ -n "${TORUS_LAB:-}" ]; then
    make_work
    job 9 --mca topo_torus_reorder 1 fox/fox --size 300
    right 300
    counted 'bcast [a-z_]+ calls=[0-9]+'
    not_counted 'bcast fallback'
    exit 0
fi

on_one_host
! grep -ril torus "$srcdir"/fox/*.c || fail "the example is meant to be plain MPI"
job 4 --mca coll ^torus --mca topo ^torus fox/fox
right 720

start refused 1 'WRONG in 1 of 4' 4 -x FOX_FAULT=transposed test/faulty-fox --size 8
start refused 1 'WRONG in 1 of 4' 4 -x FOX_FAULT=one-entry test/faulty-fox --size 8
start refused 1 'WRONG in 4 of 4' 4 -x FOX_FAULT=misplaced test/faulty-fox --size 8
start refused 2 'must be a square' 2 fox/fox
start refused 2 'does not divide' 4 fox/fox --size 7
start refused 2 'not a positive whole number' 1 fox/fox --size 12x
start refused 2 'too large' 1 fox/fox --size 99999999999999999999
for pid in $started; do
    wait "$pid"
done

reason=$("$LAB" check 2>&1) || skip "the lab cannot run here: $reason"
"$LAB" run "$srcdir/../test/mpi/cluster.conf" --unshaped --quiet --ranks-per-host 2 \
    --order shuffled -- "$0"

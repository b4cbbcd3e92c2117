# shellcheck shell=sh
# Runs torus-bench on loopback. MPIRUN, PLUGIN_DIR and srcdir come from the Makefile.

set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

unset TORUS_LAB TORUS_DROPS_COMMAND OMPI_MCA_coll_torus_topology
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_btl=tcp,self OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
# An installed torus must not take part.
export OMPI_MCA_coll=^torus

fail() {
    echo "FAILED: $*" >&2
    cat "$work/out" "$work/err" >&2
    exit 1
}

# run STATUS MPIRUN-ARGUMENT...
run() {
    wanted=$1
    shift
    echo "mpirun $*"
    status=0
    timeout -k 5 120 "$MPIRUN" --oversubscribe --bind-to none "$@" \
        >"$work/out" 2>"$work/err" </dev/null || status=$?
    [ "$status" = "$wanted" ] || fail "exit status $status, not $wanted"
}

# bench STATUS RANKS ARGUMENT...: prints CSV, from the copy that faults.c is linked into.
bench() {
    wanted=$1 ranks=$2
    shift 2
    run "$wanted" -n "$ranks" test/faulty-bench --csv --settle 0 --iterations 2 "$@"
}

# has out|err PATTERN
has() {
    grep -Eq -- "$2" "$work/$1" || fail "no line of std$1 matches: $2"
}

# lines COUNT out|err PATTERN
lines() {
    [ "$(grep -Ec -- "$3" "$work/$2")" = "$1" ] || fail "not $1 lines of std$2 match: $3"
}

# holds OP CONTENDER CONDITION: an awk condition on that CSV row, with columns by their names.
holds() {
    awk -F, -v op="$1" -v contender="$2" "
        \$1 == op && \$5 == contender {
            median = \$10; bound = \$13; fraction = \$14; drops = \$15; found = ($3)
        }
        END { exit !found }" "$work/out" || fail "$1, $2: not $3"
}

# shellcheck shell=sh
# Runs torus-bench on loopback. MPIRUN, PLUGIN_DIR and srcdir come from the Makefile.

# shellcheck source=test/commands.sh
. "${srcdir:?}/../../test/commands.sh"

unset TORUS_LAB TORUS_LAB_SLOWDOWN TORUS_DROPS_COMMAND OMPI_MCA_coll_torus_topology
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_btl=tcp,self OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo
export OMPI_MCA_pml=ob1 OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_odls_base_sigkill_timeout=0
# An installed torus must not take part.
export OMPI_MCA_coll=^torus

# run STATUS MPIRUN-ARGUMENT...
run() {
    wanted=$1
    shift
    exits "$wanted" "$MPIRUN" --oversubscribe --bind-to none "$@"
}

# bench STATUS RANKS ARGUMENT...: prints CSV, from the copy that faults.c is linked into.
bench() {
    wanted=$1 ranks=$2
    shift 2
    run "$wanted" -n "$ranks" test/faulty-bench --csv --settle 0 --iterations 2 "$@"
}

# holds OP CONTENDER CONDITION: an awk condition on that CSV row, with columns by their names.
holds() {
    awk -F, -v op="$1" -v contender="$2" "
        \$1 == op && \$5 == contender {
            median = \$10; bound = \$13; fraction = \$14; drops = \$15; found = ($3)
        }
        END { exit !found }" "$work/out" || fail "$1, $2: not $3"
}

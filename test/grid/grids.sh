#!/bin/sh
# Cartesian grids with topo/torus: reordering, sub-grids, and ranks that disagree.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/../mpi/common.sh"

slots=4 shuffle=1 in_lab
export OMPI_MCA_mca_base_component_path="${TOPO_DIR:?}:$OMPI_MCA_mca_base_component_path"
TORUS_TIMEOUT=${TORUS_TIMEOUT:-120}

said() {
    grep -q "^torus: .*$1" "$work/err" || fail "torus did not say: $1"
}

# sharing LINES ARGUMENT...: in a verbose job, so many sub-grids must say that they share links.
sharing() {
    lines=$1
    shift
    timeout -k 5 "$TORUS_TIMEOUT" "$MPIRUN" --oversubscribe --bind-to none -n 16 \
        --mca coll_torus_verbose 1 "$@" >"$work/out" 2>"$work/err" </dev/null ||
        fail "exit status $?"
    found=$(grep -c 'shares its links with' "$work/err" || true)
    [ "$found" = "$lines" ] || fail "$found sub-grids share links, not $lines, with $*"
    for op in bcast alltoall allgather; do
        counted "$op [a-z_]+"
        not_counted "$op fallback"
    done
}

# The defaults, and then each parameter through MPI_T.
torus_job 16 ./grid-case stays shapes collectives one_row reorder=1 stays_unasked tiles \
    shapes weights=4,1 columns weights=1,4 rows weights=4,1,1 tiles siblings=0 collectives \
    priority=-1 stays

export OMPI_MCA_topo_torus_reorder=1
(warnings=1 torus_job 16 --mca topo_torus_weights 4x1 ./grid-case tools stays_unasked tiles map \
    collectives one_row)
said 'topo_torus_weights is not a list'

# As tiles, each of four rows and four columns shares its hosts with another. One more row follows.
sharing 9 ./grid-case collectives one_row
sharing 0 --mca topo_torus_siblings 0 ./grid-case collectives one_row
sharing 0 ./grid-case siblings=0 collectives one_row
# Sharing needs no topo/torus. Unordered, every line has ranks on several hosts.
sharing 9 --mca topo ^torus ./grid-case stays collectives one_row

warnings=1
job 4 --mca coll ^torus ./grid-case stays stays collectives
said 'not reordered: coll/torus is missing'

# odd_one SETTING REASON [STEP]: the last rank alone has this in its environment.
odd_one() {
    setting=$1 reason=$2
    shift 2
    # Not as a second program of mpirun's: that crashes the daemons of Open MPI 5.0.7.
    # shellcheck disable=SC2016 # the inner shell expands these
    torus_job 4 sh -c '[ "$OMPI_COMM_WORLD_RANK" != 3 ] || export "$0"; exec "$@"' "$setting" \
        ./grid-case "$@" stays collectives
    said "not reordered: .*$reason"
}

odd_one OMPI_MCA_topo=^torus 'is missing or excluded'
odd_one OMPI_MCA_topo=^torus 'is missing or excluded' tools
odd_one OMPI_MCA_topo_torus_reorder=0 'differ in their topo_torus_ settings'
odd_one OMPI_MCA_topo_torus_weights=4,1 'differ in their topo_torus_ settings'

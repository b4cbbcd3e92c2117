#!/bin/sh
# The neighbour collectives against MPI-4's rule, on one host and then on a tree of hosts.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/common.sh"

# seeds RANKS FIRST-SEED: a round is 105 seeds.
seeds() {
    if [ "${TORUS_ROUNDS:-}" = - ]; then
        torus_job "$1" ./neighbour "${TORUS_SEED:-$2}" 1
        return
    fi
    torus_job "$1" ./neighbour "${TORUS_SEED:-$2}" $((105 * ${TORUS_ROUNDS:-1}))
    for op in allgather allgatherv alltoall alltoallv alltoallw; do
        counted "neighbor_$op direct"
        counted "ineighbor_$op direct"
        counted "neighbor_${op}_init direct"
    done
}

if [ -z "${TORUS_LAB:-}" ]; then
    (
        on_one_host
        seeds 4 0
        # Unforced, torus still keeps the grids on which stock would swap blocks.
        job 4 --mca coll_torus_force 0 ./neighbour 0 105
        counted 'ineighbor_alltoall direct'
        counted 'ineighbor_alltoall fallback'
    )
fi
in_lab
seeds 9 10000

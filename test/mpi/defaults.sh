#!/bin/sh
# Legal calls as a user's job meets them: torus decides what to take, and learns if rates are missing.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/common.sh"

in_lab
use_defaults
without_rates "$srcdir/cluster.conf" >"$work/plain.conf"

# run_with TOPOLOGY-FILE FIRST-SEED CASES
run_with() {
    export OMPI_MCA_coll_torus_topology="$1"
    torus_job 7 ./differential --defaults "${TORUS_SEED:-$2}" "${TORUS_ROUNDS:-2}"
    for name in ${TORUS_CASES:-$3}; do
        # What a case expects of the statistics holds only if torus is forced.
        job 5 ./named-case "$name"
        case $name in
        same_bits) counted 'reduce_scatter (ring|nested_rings|binomial)' ;;
        *) counted 'i?alltoallv?(_init)? (phases|shift|bruck|by_host|lanes|pairwise|direct)' ;;
        esac
    done
}

# The other cases change settings, or make communicators that are left to Open MPI and its faults.
common='first_call outstanding start_order mixed_types idle_rank empty_calls'
run_with "$work/plain.conf" 30000 "$common finalize wildcards threads background freed_comm same_bits"
run_with "$srcdir/cluster.conf" 40000 "$common merged freed_handles"

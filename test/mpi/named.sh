#!/bin/sh
# Communicators, neighbours, requests and pitfalls, a job each.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/common.sh"

in_lab
for name in ${TORUS_CASES:-derived merged spawned inter alone finalize first_traffic wildcards \
    threads late_rank overtaking errors_return first_call background outstanding start_order \
    freed_handles freed_comm mixed_types idle_rank empty_calls in_place same_bits few_elements \
    wide_elements same_buffer unequal_ends one_a_host repeated}; do
    case $name in
    inter)
        job 5 ./named-case inter
        not_counted 'i?alltoall [a-z_]+'
        ;;
    alone)
        job 2 ./named-case alone
        not_counted 'i?alltoall [a-z_]+'
        job 1 ./named-case alone
        not_counted '[a-z_]+ [a-z_]+'
        ;;
    unequal_ends) job 3 ./named-case "$name" ;;
    one_a_host)
        torus_job 7 --mca coll_torus_force 0 ./named-case "$name"
        counted 'barrier fallback'
        # On such a communicator han gives up, and repeats the call from the top.
        torus_job 7 --mca coll_torus_force 0 --mca coll_han_priority 35 ./named-case "$name"
        ;;
    spawned)
        # Debian's Open MPI 5.0.7 cannot spawn across hosts, with or without torus.
        uname -n >"$work/host"
        (
            export PRTE_MCA_prte_default_hostfile="$work/host"
            export PRTE_MCA_rmaps_default_mapping_policy=slot:oversubscribe
            torus_job 3 ./named-case "$name"
        )
        ;;
    repeated)
        for ranks in 2 3 7; do torus_job $ranks ./named-case "$name"; done
        ;;
    threads) torus_job 3 ./named-case "$name" ;;
    *) torus_job 5 ./named-case "$name" ;;
    esac
done

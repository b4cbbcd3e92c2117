#!/bin/sh
# Communicators, neighbours, requests and pitfalls, a job each.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/common.sh"

in_lab
for name in ${TORUS_CASES:-derived merged spawned inter alone finalize first_traffic wildcards \
    threads late_rank overtaking errors_return first_call background outstanding start_order \
    freed_handles freed_comm mixed_types idle_rank empty_calls in_place same_bits few_elements}; do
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
    spawned | threads) torus_job 3 ./named-case "$name" ;;
    *) torus_job 5 ./named-case "$name" ;;
    esac
done

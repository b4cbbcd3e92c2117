#!/bin/sh
# The MPI_T performance variables.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/common.sh"

in_lab
"${OMPI_INFO:?}" --param coll torus --level 9 --parsable >"$work/out" 2>"$work/err"
for name in window_wait allreduce_calls gatherv_bytes alltoall_phases_calls bcast_multicast_calls \
    barrier_fallback_calls; do
    grep -q ":pvar:coll_torus_$name:" "$work/out" || fail "ompi_info does not list $name"
done
job 5 --mca coll_torus_stats 0 ./variables

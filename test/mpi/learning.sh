#!/bin/sh
# Learning in the job: when it is on, that it ends in time, and that results stay right.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/common.sh"

in_lab
without_rates "$srcdir/cluster.conf" >"$work/plain.conf"
export OMPI_MCA_coll_torus_force=0 OMPI_MCA_coll_torus_verbose=2

# learn CASE MPIRUN-ARGUMENT...
learn() {
    name=$1
    shift
    timeout -k 5 "${TORUS_TIMEOUT:-600}" "$MPIRUN" --oversubscribe --bind-to none -n 7 "$@" \
        ./named-case "$name" >"$work/out" 2>"$work/err" </dev/null || fail "exit status $?"
}

# tried OP: the algorithms that were timed, a line each.
tried() {
    sed -n "s/.*: $1 of [0-9]* bytes: \([a-z_]*\),.* took .*/\1/p" "$work/err" | sort -u
}

learnt() {
    grep -Eq ": $1 of [0-9]+ bytes: .* is kept from call ([3-9]|1[0-9]|20)\$" "$work/err" ||
        fail "$1 was not learnt within 20 calls"
}

learn learning --mca coll_torus_topology "$work/plain.conf"
# From Open MPI 4.1.6 on, an Alltoallv with empty blocks, like this one, goes direct.
dense=$("$OMPI_INFO" --version | sed -n 's/^Open MPI v4[.]1[.][0-5]$/alltoallv/p')
for op in alltoall $dense allgather allgatherv bcast scatter; do
    learnt "$op"
    counted "$op [a-z_]+"
done
[ -z "$(tried gather)" ] || fail "the senders of a Gather were made to wait for a trial"
[ "$(tried alltoall | wc -l)" -gt 1 ] || fail "alltoall tried only: $(tried alltoall)"
[ "$(grep -c ': bcast of .* is kept' "$work/err")" = 1 ] || fail "each root was learnt apart"

learn learning_large --mca coll_torus_topology "$work/plain.conf" --mca coll_han_priority 35
tried allreduce | grep -qx fallback || fail "handing on was not tried"

learn learning_floats --mca coll_torus_topology "$work/plain.conf"
for op in allreduce reduce reduce_scatter reduce_scatter_block; do
    learnt $op
    [ "$(tried $op | wc -l)" = 1 ] || fail "a floating-point $op tried: $(tried $op)"
done

learn learning_many --mca coll_torus_learn on
learnt bcast
searches=$(grep -c ': bcast of .* is kept' "$work/err")
[ "$searches" -le 6 ] || fail "135 sizes within half an octave took $searches searches"

learn learning_many
[ -z "$(tried bcast)" ] || fail "it learnt though the file gives rates and buffers"

learn learning_many --mca coll_torus_topology "$work/plain.conf" --mca coll_torus_learn off
[ -z "$(tried bcast)" ] || fail "coll_torus_learn=off learnt"
counted 'bcast [a-z_]+'

#!/bin/sh
# Learning in the job: which calls are observed, how seldom, and that results stay right.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/common.sh"

in_lab
without_rates "$srcdir/cluster.conf" >"$work/plain.conf"
export OMPI_MCA_coll_torus_force=0 OMPI_MCA_coll_torus_verbose=2

# learn CASE MPIRUN-ARGUMENT...
learn() {
    name=$1
    shift
    timeout -k 5 "${TORUS_TIMEOUT:-600}" "$MPIRUN" --oversubscribe --bind-to none -n "${ranks:-7}" "$@" \
        ./named-case "$name" >"$work/out" 2>"$work/err" </dev/null || fail "exit status $?"
}

# observed OP: how many of its calls were observed. Each must have seen its own connections.
observed() {
    grep -Ec ": $1 of [0-9]+ bytes took .* of [1-9][0-9]* segments resent" "$work/err" || true
}

learn learning --mca coll_torus_topology "$work/plain.conf"
count=$(observed '[a-z_]+')
[ "$count" -ge 2 ] || fail "only $count calls were observed"
[ "$count" -le 10 ] || fail "$count of 330 calls were observed"
[ "$(observed '(bcast|reduce|gatherv?|scatterv?)')" = 0 ] || fail "a rooted call made all ranks wait"

# Sixteen pairs cross each link here, so one of the sizes falls on the very limit of flat plans.
printf '%s\n' 'SwitchName=one Nodes=a[0-1],b0,c[0-1]' >"$work/one-switch.conf"
(ranks=10 learn learning_late --mca coll_torus_topology "$work/one-switch.conf")
[ "$(observed alltoallv)" -ge 1 ] || fail "no Alltoallv was observed"

learn learning_order --mca coll_torus_topology "$work/plain.conf"
[ "$(observed alltoall)" -ge 1 ] || fail "no Alltoall was observed"

# The file gives 50 Mbit/s for an uplink that is not shaped here.
learn learning_floats
[ "$(observed allreduce)" -ge 1 ] || fail "no floating-point sum ran both before and after learning"
grep -Eq 'planning for ([2-9][0-9]{3}|[0-9]{5,}) Mbit/s' "$work/err" || fail "the file was not corrected"

learn learning_floats --mca coll_torus_topology "$work/plain.conf" --mca coll_torus_learn off
[ "$(observed '[a-z_]+')" = 0 ] || fail "coll_torus_learn=off learnt"
counted 'allreduce [a-z_]+'

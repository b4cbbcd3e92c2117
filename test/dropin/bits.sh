#!/bin/sh
# On request, a sum's bits depend on the data and the number of ranks alone.
# shellcheck source=test/dropin/common.sh
. "${srcdir:?}/common.sh"

# add FILE MPIRUN-ARGUMENT...: appends a job's digests.
add() {
    file=$1
    shift
    torus_job 6 "$@" ./dropin torus bits
    grep '^digest ' "$work/out" >>"$file" || fail "it printed no digest"
}

# varying FILE: the sums that have more than one digest.
varying() {
    sort -u "$1" | cut -d ' ' -f 2 | uniq -d
}

# reweighed FILE: the same until a job's rails change their weights. By chance, they may be even.
reweighed() {
    for _ in 1 2 3 4 5; do
        warnings=any add "$1" --mca coll_torus_verbose 2
        [ "$(grep -o "weights are .*" "$work/err" | sort -u | wc -l)" -le 1 ] || return 0
    done
    fail "the rails kept their weights"
}

serve_lab "$@"
[ -n "$(wanted bits)" ] || exit 77
unset TORUS_CELLS
: >"$work/err"

lab plain switch 1 add "$work/free"
lab rated dealt 1 add "$work/free"
[ -n "$(varying "$work/free")" ] || fail "these sums round alike even when nobody asks for that"

# Unasked too, a job's sums keep their bits. Only a Reduce's depend on the root.
lab bonded switch 3 reweighed "$work/rails"
! varying "$work/rails" | grep '^allreduce/262148' || fail "the rails' weights changed the bits"

# fixed TOPOLOGY ORDER RANKS-PER-HOST PARAMETER MPIRUN-ARGUMENT...
fixed() {
    topology=$1 order=$2 slots=$3 parameter=$4
    shift 4
    lab "$topology" "$order" "$slots" add "$work/fixed" --mca "$parameter" 1 "$@"
    [ -z "$(varying "$work/fixed")" ] || fail "the bits changed in: $(varying "$work/fixed")"
}

fixed plain switch 1 coll_torus_reproducible
fixed rated dealt 1 coll_torus_reproducible
fixed none shuffled 2 coll_torus_reproducible
fixed plain switch 6 coll_torus_reproducible
fixed plain shuffled 1 coll_han_reproducible
fixed rated shuffled 3 coll_han_reproducible --mca coll torus,basic

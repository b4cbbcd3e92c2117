#!/bin/sh
# Four groups from MPI_Comm_split call Alltoall at once, across one shaped uplink.
# shellcheck source=test/mpi/common.sh
. "${srcdir:?}/../mpi/common.sh"

if [ -z "${TORUS_LAB:-}" ]; then
    need_lab
    exec "$LAB" run "$srcdir/groups.conf" --quiet --order switch -- "$0"
fi
make_work
use_defaults
TORUS_TIMEOUT=${TORUS_TIMEOUT:-120}
warnings=any

# sharing GROUPS RANKS MPIRUN-ARGUMENT...: so many groups must say that they share links.
sharing() {
    groups=$1 ranks=$2
    shift 2
    torus_job "$ranks" --mca coll_torus_verbose 1 "$@" ./grid-case splits
    found=$(grep -c 'shares its links with up to 3 other' "$work/err" || true)
    [ "$found" = "$groups" ] || fail "$found groups share links, not $groups"
}

sharing 4 16
[ "$("$LAB" drops)" = 0 ] || fail "groups that share dropped $("$LAB" drops) packets"

sharing 0 16 --mca coll_torus_siblings 0
echo "without sharing: $("$LAB" drops) drops"
[ "$("$LAB" drops)" -gt 0 ] || fail "the groups fit in the buffers even without sharing"

#!/bin/sh
# jacobi's field has the same bits however it is cut, and a smart cut spares the slow link.
# shellcheck source=test/commands.sh
. "${srcdir:?}/../test/commands.sh"

need_lab
sites=$srcdir/topologies/two-sites.conf
partition=../tools/partition/torus-partition

# solve STATUS RANKS ARGUMENT...
solve() {
    wanted=$1 ranks=$2
    shift 2
    exits "$wanted" "$LAB" run "$sites" --quiet --unshaped --report "$work/links" -- \
        "${MPIRUN:?}" -n "$ranks" jacobi/jacobi --steps 600 "$@"
}

crossed() {
    awk -F, '$1 == "top" { bytes += $3 } END { print bytes }' "$work/links"
}

solve 0 1 --size 400 --stencil 9 --image "$work/one.pgm"
sum=$(grep '^checksum ' "$work/out")
solve 0 6 --size 400 --stencil 9 --partition even
has out "^$sum$"
even=$(crossed)

exits 0 "$partition" "$work/one.pgm" --topology "$sites" --cell-time 100ns --output "$work/cuts"
lines 2 out '^site .* free cells on'
solve 0 6 --size 400 --stencil 9 --partition "$work/cuts"
has out "^$sum$"
[ $((3 * $(crossed))) -lt "$even" ] || fail "$(crossed) bytes crossed, and $even with even strips"

solve 0 6 --mask "$work/one.pgm" --stencil 9 --speeds measured --image "$work/six.pgm"
has out "^$sum$"
exits 0 cmp "$work/one.pgm" "$work/six.pgm"

solve 0 1 --size 400
lines 0 out "^$sum$"
solve 1 5 --size 400 --partition "$work/cuts"
lines 1 err '^jacobi: the partition is for 6 ranks, but there are 5'

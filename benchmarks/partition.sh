#!/bin/sh
# Copyright (c) 2026 The torus developers.
# SPDX-License-Identifier: BSD-3-Clause

# Measures jacobi in the lab, and prints the rows of its tables in the docs.

set -eu
if [ $# != 1 ] || [ ! -x "$1/examples/jacobi/jacobi" ]; then
    echo "usage: partition.sh BUILD_FOLDER" >&2
    exit 2
fi
build=$1
topologies=$(dirname "$0")/../examples/topologies
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# draw NAME WIDTH HEIGHT CONDITION: a cell is fixed where awk finds the condition true of x and y.
draw() {
    awk -v w="$2" -v h="$3" "BEGIN {
        srand(1)
        print \"P1\", w, h
        for (y = 0; y < h; y++) { for (x = 0; x < w; x++) printf \"%d\", ($4); print \"\" }
    }" >"$work/$1"
}

# solve_once TOPOLOGY MPIRUN-ARGUMENT...: prints mpirun's seconds, the megabytes that the top switch
# has passed on, the ranks with work, and the checksum.
solve_once() {
    topology=$1
    shift
    # shellcheck disable=SC2016 # the inner shell expands these
    "$build/tools/lab/torus-lab" run "$topologies/$topology.conf" --quiet --report "$work/links" -- \
        sh -ec 'date "+start %s.%N"; mpirun "$@"; date "+end %s.%N"' sh "$@" >"$work/out"
    awk -F '[ ,]' '$1 == "top" { bytes += $3 } { value[$1] = $2 }
        END { printf "%.2f | %.2f | %d | %s\n", value["end"] - value["start"], bytes / 1e6,
            value["ranks"], value["checksum"] }' "$work/out" "$work/links"
}

# The median of three. All runs since the file of checksums was removed must have the same field.
solve() {
    for _ in 1 2 3; do
        solve_once "$@"
    done >"$work/runs"
    cut -d '|' -f 4 "$work/runs" >>"$work/checksums"
    if [ "$(sort -u "$work/checksums" | wc -l)" != 1 ]; then
        echo "partition.sh: the checksums differ" >&2
        exit 1
    fi
    printf ' %s|' "$(sort -n "$work/runs" | sed -n '2s/|[^|]*$//p')"
}

# compare TOPOLOGY MASK ARGUMENT...
compare() {
    printf '| %s | %s |' "$1" "$2"
    rm "$work/checksums"
    sites=$1 mask=$2
    shift 2
    [ ! -f "$work/$mask" ] || set -- --mask "$work/$mask" "$@"
    for partition in even smart; do
        solve "$sites" "$jacobi" --partition $partition --steps 1000 "$@"
    done
    echo
}

jacobi=$build/examples/jacobi/jacobi
for partition in even smart; do
    for cells in all free; do
        printf '| %s | %s |' $partition $cells
        solve two-sites "$jacobi" --partition $partition --send $cells
        echo
    done
done
printf '| one rank | |'
solve two-sites -n 1 "$jacobi"
printf '\n\n'

draw empty 2048 2048 0
draw small 128 128 0
draw narrow 16384 64 0
draw noise 2048 1024 'rand() < 0.3'
draw shelf 2048 1536 'y == 1000 && x % 512 > 3'
draw coast 2048 1024 'x / w + y / h < 0.9'
for mask in empty small narrow noise shelf coast; do
    compare two-sites $mask
done
compare two-sites 'channel, 9 points' --stencil 9
for mask in channel empty narrow shelf; do
    compare three-sites $mask
done
compare distant-sites channel

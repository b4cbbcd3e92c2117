#!/bin/sh
# Copyright (c) 2026 The torus developers.
# SPDX-License-Identifier: BSD-3-Clause

# Measures the figures of docs/performance.md in the lab, and prints the rows of its tables.

set -eu

all_sets="reference family one-switch uneven lopsided two-by-two fast-uplinks slow-uplinks middle"
all_sets="$all_sets grids crowded multicast"
topologies=$(dirname "$0")/../examples/topologies

usage() {
    echo "usage: figures.sh BUILD_FOLDER [SET]..."
    echo "The sets are: $all_sets"
    echo "CONTENDERS and ITERATIONS in the environment go to torus-bench."
}

# The settings column is the only one that could hold a comma, and only for a variant.
print_rows() {
    awk -F, -v cluster="$1" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        {
            call = $at["op"] " " $at["bytes"] / 1024 " KiB"
            if (call != last) calls[++count] = last = call
            text = $at["status"]
            if (text == "ok") text = sprintf("%.2f", $at["fraction_of_bound"])
            if ($at["drops"] > 0) text = text " (" $at["drops"] ")"
            if ($at["contender"] == "forced" && $at["algorithm"] != "") text = text " " $at["algorithm"]
            cell[call, $at["contender"]] = text
        }
        END {
            for (i = 1; i <= count; i++)
                printf "| %s | %s | %s | %s | %s |\n", cluster, calls[i], cell[calls[i], "default"],
                    cell[calls[i], "forced"], cell[calls[i], "torus"]
        }'
}

# measure TOPOLOGY RANKS_A_HOST CALL...
measure() {
    topology=$1
    ranks=$2
    shift 2
    csv=$("$build/tools/lab/torus-lab" run "$topologies/$topology.conf" --quiet --order shuffled \
        --ranks-per-host "$ranks" -- mpirun "$build/tools/bench/torus-bench" --csv \
        --contenders "${CONTENDERS:-default,forced,torus}" --iterations "${ITERATIONS:-5}" "$@")
    printf '%s\n' "$csv" | print_rows "$topology"
}

# print_ratios CASE CONTENDER...: a row for each call, with each contender's time, its speed as a
# multiple of the default's, and its fraction of the bound. Variants have one setting, so no comma.
print_ratios() {
    label=$1
    shift
    awk -F, -v label="$label" -v columns="$*" '
        NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; next }
        {
            bytes = $at["bytes"]
            call = $at["op"] " " (bytes < 1024 ? bytes " B" : bytes / 1024 " KiB")
            if (call != last) calls[++count] = last = call
            who = $at["contender"] ~ /^variant/ ? $at["settings"] : $at["contender"]
            seconds = $at["median_seconds"]
            text = $at["status"]
            if (text == "ok") {
                text = sprintf("%.1f ms", 1000 * seconds)
                if (who == "default") stock[call] = seconds
                else if (call in stock) text = text sprintf(", %.2f×", stock[call] / seconds)
                text = text sprintf(" (%.2f)", $at["fraction_of_bound"])
            }
            cell[call, who] = text
        }
        END {
            width = split(columns, names, " ")
            for (i = 1; i <= count; i++) {
                printf "| %s | %s |", label, calls[i]
                for (j = 1; j <= width; j++) printf " %s |", cell[calls[i], names[j]]
                print ""
            }
        }'
}

# compare CASE TOPOLOGY ORDER ARGUMENT...: the columns are default, torus and $variants.
compare() {
    label=$1
    topology=$2
    order=$3
    shift 3
    csv=$("$build/tools/lab/torus-lab" run "$topologies/$topology.conf" --quiet --order "$order" \
        --ranks-per-host "${ranks_a_host:-1}" -- mpirun "$build/tools/bench/torus-bench" --csv \
        --contenders "${CONTENDERS:-default,torus}" --iterations "${ITERATIONS:-$iterations}" "$@")
    printf '%s\n' "$csv" | print_ratios "$label" default torus "$variants"
}

measure_grids() {
    blind=topo_torus_siblings=0
    moved=topo_torus_reorder=1
    # One call from each root of a row.
    variants="$blind $moved" iterations=4
    echo "| Grid | Call | Default (of bound) | torus | Siblings off | Reordered |"
    echo "|---|---|---|---|---|---|"
    for ranks in switch dealt; do
        compare "4×4, $ranks" reference "$ranks" --grid 4x4 --variant $blind bcast:512K
    done
    compare "4×4, shuffled" reference shuffled --grid 4x4 --variant $blind bcast:512K \
        alltoall:128K allgather:128K
    compare "4×4, shuffled, a row alone" reference shuffled --grid 4x4 --alone --variant $blind \
        bcast:512K
    compare "4×4, shuffled" reference shuffled --grid 4x4 --variant $moved fox:512K \
        neighbor_alltoall:4K,128K neighbor_alltoallv:4K,128K
    compare "3×4, lopsided, shuffled" lopsided shuffled --grid 3x4 --variant $blind \
        --variant $moved bcast:512K neighbor_alltoall:128K
}

# Short calls and shared network cards, where rows that ignore each other lose packets.
measure_crowded() {
    variants=topo_torus_siblings=0 iterations=8
    echo "| Grid | Call | Default (of bound) | torus | Siblings off |"
    echo "|---|---|---|---|---|"
    compare "4×4, shuffled" reference shuffled --grid 4x4 --variant $variants alltoall:16K
    ranks_a_host=4
    compare "4×4, two-by-two, dealt" two-by-two dealt --grid 4x4 --variant $variants \
        alltoall:16K,64K bcast:256K
    ranks_a_host=1
}

measure_multicast() {
    variants=multicast=1 iterations=5
    echo "| Cluster | Call | Default (of bound) | torus | Multicast |"
    echo "|---|---|---|---|---|"
    for cluster in reference uneven; do
        compare $cluster $cluster shuffled --variant $variants bcast:4K,64K,256K,2M \
            scatter:64,512,4K
    done
}

measure_set() {
    case $1 in
    reference)
        measure reference 1 alltoall:4K,32K,128K allgather:128K bcast:2M allreduce:2M \
            alltoallv:128K ialltoall:32K
        ;;
    family)
        measure reference 1 alltoallw:128K allgatherv:256K reduce:2M reduce_scatter:256K \
            reduce_scatter_block:128K gather:128K gatherv:256K scatter:128K scatterv:256K
        ;;
    one-switch | uneven | lopsided) measure "$1" 1 alltoall:4K,32K,128K allgather:128K bcast:2M ;;
    two-by-two) measure "$1" 4 alltoall:32K allgather:128K allreduce:2M ;;
    fast-uplinks) measure "$1" 1 alltoall:128K ;;
    slow-uplinks) measure "$1" 1 allreduce:2M allgather:128K ;;
    middle) measure reference 1 alltoall:1K allgather:4K bcast:64K allreduce:4K,64K ;;
    grids) measure_grids ;;
    crowded) measure_crowded ;;
    multicast) measure_multicast ;;
    *)
        echo "figures.sh: there is no set called $1" >&2
        exit 2
        ;;
    esac
}

if [ "${1-}" = --help ]; then
    usage
    exit 0
fi
if [ $# -eq 0 ] || [ ! -x "$1/tools/bench/torus-bench" ]; then
    usage >&2
    exit 2
fi
build=$(cd "$1" && pwd)
shift
# Open MPI stops at the first folder that is missing, and would then not find its own components.
path=SYSTEM_DEFAULT
for framework in topo coll; do
    folder=$build/ompi/mca/$framework/torus/.libs
    [ ! -d "$folder" ] || path=$folder:$path
done
export OMPI_MCA_mca_base_component_path="$path"
# shellcheck disable=SC2086 # a list of words
[ $# -gt 0 ] || set -- $all_sets
for set in "$@"; do
    measure_set "$set"
done

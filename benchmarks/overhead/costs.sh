#!/bin/sh
# What a call costs the CPU with torus and with Open MPI alone, on unshaped hosts and a plain file.
#   benchmarks/overhead/costs.sh BUILD [small|first|sizes|large|messages|times]...
# It prints the tables of docs/performance.md, by default all six. It needs valgrind.
# CALLS names the rows. Small calls run ROUNDS times (200) on HOSTS hosts (2) of PER_HOST ranks (1).
set -eu

[ $# -ge 1 ] || { echo "usage: $0 BUILD [small|first|sizes|large|messages|times]..." >&2 && exit 2; }
build=$(cd "$1" && pwd)
shift
[ $# -ge 1 ] || set -- small first sizes large messages times
calls=${CALLS:-alltoall allgather bcast allreduce allreduce_in_place gather scatter alltoallv}
small_calls=${CALLS:-$calls reduce reduce_scatter allgatherv gatherv scatterv dup_calls_free}
# The readings are summed by a Reduce, so only the first row can show that call's first ones.
first_calls=${CALLS:-reduce allreduce reduce_scatter alltoall alltoallv allgather bcast}
per_host=${PER_HOST:-1}
mode=
export OMPI_MCA_mca_base_component_path="$build/ompi/mca/coll/torus/.libs:SYSTEM_DEFAULT"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# in_lab HOSTS MPIRUN-ARGUMENT...
in_lab() {
    echo "SwitchName=top Nodes=n[1-$1]" >"$work/plain.conf"
    shift
    timeout 300 "$build/tools/lab/torus-lab" run "$work/plain.conf" --unshaped --quiet \
        --ranks-per-host "$per_host" -- mpirun "$@"
}

options_of() {
    [ "$1" = torus ] || echo --mca coll ^torus
}

# measure WHO HOSTS BYTES ROUNDS CALLS [WRAPPER...]: the lines of `costs`, in $work/WHO.
measure() {
    who=$1 hosts=$2
    cases=$(for call in $5; do echo "$call $3 $4"; done)
    shift 5
    # shellcheck disable=SC2046,SC2086 # lists of words
    in_lab "$hosts" $(options_of "$who") --mca opal_event_include poll --mca mpi_yield_when_idle $((hosts > 2)) \
        "$@" "$build/benchmarks/overhead/costs" $mode $cases >"$work/$who"
}

# profile WHO BYTES ROUNDS CALLS: with the instructions as one more column.
profile() {
    measure "$1" "${HOSTS:-2}" "$2" "$3" "$4" valgrind -q --tool=callgrind --vgdb=no \
        --collect-atstart=no --compress-strings=no \
        --toggle-collect=torus_repeat --dump-after=torus_repeat \
        --callgrind-out-file="${PROFILES:-$work}/$1.$2.%q{OMPI_COMM_WORLD_RANK}"
    part=0
    while read -r line; do
        part=$((part + 1))
        awk -v line="$line" -v rounds="$3" '/^totals:/ { sum += $2; ++ranks }
            END { print line, sum / ranks / rounds }' "${PROFILES:-$work}/$1.$2".*.$part
    done <"$work/$1" >"$work/counted"
    mv "$work/counted" "$work/$1"
}

# table HEADINGS AWK-CELLS: a row a call. The cells see stock's line as s[], and torus's as t[].
table() {
    printf '\n| Call | %s |\n' "$1"
    echo "| | $1 |" | sed 's/[^|][^|]*/---/g'
    awk 'function pair(format, a, b) { return sprintf(" " format ", " format " |", a, b) }
         NR == FNR { stock[$1] = $0; next }
         { split(stock[$1], s); split($0, t); gsub(/_/, " ", t[1]); print "| " t[1] " |" '"$2"' }' \
        "$work/stock" "$work/torus"
}

small() {
    for who in stock torus; do profile $who 8 "${ROUNDS:-200}" "$small_calls"; done
    table 'Instructions, 8 B | System calls | Messages' \
        'pair("%d", s[8], t[8]) pair("%.2f", s[4], t[4]) pair("%.1f", s[5], t[5])'
}

first() {
    mode=--first
    for who in stock torus; do profile $who 8 10 "$first_calls"; done
    mode=
    table 'Instructions, 8 B, mean of the first 10 | System calls | Messages' \
        'pair("%d", s[8], t[8]) pair("%.2f", s[4], t[4]) pair("%.1f", s[5], t[5])'
}

sizes() {
    for who in stock torus; do profile $who 500 1000 'bcast bcast_cycle'; done
    table 'Instructions, 500 B on average' 'pair("%d", s[8], t[8])'
}

large() {
    for who in stock torus; do profile $who 1048576 6 "$calls"; done
    table 'Instructions a byte, 1 MiB | Copies | System calls | Long writes | Short writes' \
        'pair("%.2f", s[8] / s[2], t[8] / t[2]) pair("%.2f", s[7] / s[2], t[7] / t[2]) \
         pair("%d", s[4], t[4]) pair("%.1f", s[5] - s[6], t[5] - t[6]) pair("%.1f", s[6], t[6])'
}

messages() {
    for bytes in 1024 262144; do
        for who in stock torus; do measure $who 8 $bytes 8 "$calls"; done
        table "Long writes, $((bytes / 1024)) KiB on 8 hosts | Short writes" \
            'pair("%.1f", s[5] - s[6], t[5] - t[6]) pair("%.1f", s[6], t[6])'
    done
}

# With a core each, the ranks need not yield.
durations() {
    sizes=${SIZES:-8 1K 16K 64K 256K 1M 4M}
    cases=$(for call in $calls; do for size in $sizes; do echo "$call:$size"; done; done |
        grep -v in_place)
    # shellcheck disable=SC2046,SC2086 # lists of words
    in_lab 2 --mca mpi_yield_when_idle 0 "$build/tools/bench/torus-bench" --csv \
        --contenders default,torus --warmup 5 --iterations 21 $cases >"$work/times" 2>"$work/log" ||
        { cat "$work/log" >&2 && exit 1; }
    printf '\n| Microseconds | %s |\n' "$(echo "$sizes" | sed 's/ / | /g')"
    echo "|---|$(for _ in $sizes; do printf %s '---|'; done)"
    awk -F, 'NR == 1 { for (i = 1; i <= NF; ++i) column[$i] = i; next }
             $column["op"] != op { printf "%s| %s |", op ? "\n" : "", $column["op"]; op = $column["op"] }
             { printf $column["contender"] == "default" ? " %.0f," : " %.0f |",
                      1e6 * $column["median_seconds"] }
             END { print "" }' "$work/times"
}

echo "Each cell: Open MPI alone, then torus."
for part; do
    case $part in
    small | first | sizes | large | messages) $part ;;
    times) durations ;;
    *) echo "$0: no table is called $part" >&2 && exit 2 ;;
    esac
done

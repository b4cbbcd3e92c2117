#!/bin/sh
# Copyright (c) 2026 The torus developers.
# SPDX-License-Identifier: BSD-3-Clause

# What reports name as slow, with a plain file: in sound jobs, and with a link at a quarter rate.

set -eu

[ $# -eq 1 ] || { echo "usage: slow_links.sh BUILD_FOLDER" >&2 && exit 2; }
build=$(cd "$1" && pwd)
export OMPI_MCA_mca_base_component_path="$build/ompi/mca/coll/torus/.libs:SYSTEM_DEFAULT"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
make -s -C "$build/test/site" loop >&2
status=0

# describe FAULT: the lab's file. A slow host needs a switch of its own, since rates go by switch.
describe() {
    for leaf in $(seq "$leaves"); do
        nodes="Nodes=n$leaf-[1-$hosts] HostLink=${rate}Mbps"
        up=$uplink
        case $1:$leaf in
        uplink:2) up=$((uplink / 4)) ;;
        host:2)
            echo "SwitchName=slow Nodes=n2-1 HostLink=$((rate / 4))Mbps Uplink=1Gbps Buffer=$buffer"
            echo "SwitchName=rest Nodes=n2-[2-$hosts] HostLink=${rate}Mbps Uplink=1Gbps Buffer=$buffer"
            nodes=Switches=slow,rest
            ;;
        esac
        echo "SwitchName=leaf$leaf $nodes Uplink=${cables}x${up}Mbps Buffer=$buffer"
    done
    echo "SwitchName=top Switches=leaf[1-$leaves] Buffer=$buffer"
}

# job FAULT LATE-MS WANTED: prints a cell of the table.
job() {
    describe "$1" >"$work/lab.conf"
    rm -f "$work/report.json"
    "$build/tools/lab/torus-lab" run "$work/lab.conf" --quiet --timeout 120 \
        --ranks-per-host "$ranks" -- mpirun --mca coll_torus_topology "$work/plain.conf" \
        --mca coll_torus_report "$work/report.json" "$build/test/site/loop" 4 20000 "$2" >/dev/null
    named=$(jq -r '.slow_hosts + .slow_links | join(" ")' "$work/report.json")
    [ "$named" = "$3" ] || { named="**${named:-none}**" && status=1; }
    printf ' %s |' "${named:-none}"
}

echo "| Leaves × hosts × ranks | Host, uplink Mbit/s | Buffer | Sound | Sound | Late | Late | Slow host | Slow uplink |"
echo "|---|---|---|---|---|---|---|---|---|"
while read -r leaves hosts ranks rate cables uplink buffer <&3; do
    describe none | sed -E 's/ (HostLink|Uplink|Buffer)=[^ ]*//g' >"$work/plain.conf"
    printf '| %s |' "$leaves × $hosts × $ranks | $rate, $cables × $uplink | $buffer"
    for late in 0 0 30 300; do
        job none "$late" ""
    done
    job host 0 n2-1
    job uplink 0 leaf2
    echo
done 3<<EOF
4 4 1 100 1 100 64KiB
4 4 1 48 4 48 1MiB
3 2 3 120 2 80 768KiB
3 2 2 200 2 200 1MiB
5 3 1 60 1 120 256KiB
EOF
exit $status

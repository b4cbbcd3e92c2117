#!/bin/sh
# torus-partition as its users meet it.
# shellcheck source=test/commands.sh
. "${srcdir:?}/../../test/commands.sh"

printf '%s\n' 'SwitchName=big Nodes=a[0-1] HostLink=1Gbps Uplink=10Mbps' \
    'SwitchName=small Nodes=b<&>0 HostLink=1Gbps Uplink=10Mbps' \
    'SwitchName=top Switches=big,small' >"$work/sites"
# A wall with one gap, a little off the place where the load would be even.
printf '%s\n' '.......#....' '............' '.......#....' '.......#....' >"$work/mask"

# partition STATUS ARGUMENT...
partition() {
    wanted=$1
    shift
    exits "$wanted" ./torus-partition "$work/mask" --topology "$work/sites" "$@"
}

partition 0 --cell-time 10us --output "$work/cuts" --svg "$work/svg"
has out '^grid +12 x 4, with 45 free cells$'
has out '^even strips '
has out '^site 1 +small: 16 free cells on 1 of 1 ranks$'
exits 0 python3 -c 'import sys, xml.dom.minidom as x; print(x.parse(sys.argv[1]).toxml())' "$work/svg"
has out '>2: b&lt;&amp;&gt;0</text>'
lines 2 out '<polyline'
partition 0
has out 'small: left out$'
partition 0 --cell-time 10us --cell-bytes 160
has out 'small: left out$'
partition 0 --cell-time 10us --cell-bytes 160 --overlap
has out 'small: [0-9]+ free cells'
partition 0 --cell-time 10us --speed 'b<&>0=100'
has out 'big: left out$'

partition 0 --check "$work/cuts"
partition 0 --check "$srcdir/test/version-1.partition"
partition 1 --check "$work/cuts" --hosts 'a0,b<&>0,a1'
has err '^torus-partition: the partition has rank 1 in site 0, but its host, b<&>0, is in site 1'
partition 1 --check "$work/cuts" --ranks-per-host 2
has err 'for 3 ranks, but there are 6'
sed -i 's/10Mbps/20Mbps/' "$work/sites"
partition 1 --check "$work/cuts"
has err 'another topology'
sed -i '1s/#/./' "$work/mask"
partition 1 --check "$work/cuts"
has err 'another mask'

partition 1 --output "$work/../${work##*/}/mask"
has err 'would overwrite'
partition 1 --speed z=2
has err 'does not list z'
partition 2 --speed a0=fast
partition 2 --measure

need_lab
exits 0 "$LAB" run "$srcdir/../../examples/topologies/two-sites.conf" --quiet --unshaped -- \
    "${MPIRUN:?}" ./torus-partition "$work/mask" --measure
lines 2 out '^site '

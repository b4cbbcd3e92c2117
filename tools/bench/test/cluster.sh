#!/bin/sh
# The link bound, the count of drops, and what the program says about bad input.
# shellcheck source=tools/bench/test/common.sh
. "${srcdir:?}/test/common.sh"

# topology HOSTLINK UPLINK
topology() {
    cat >"$work/topology" <<END
SwitchName=left  Nodes=n[0-1] $2
SwitchName=right Nodes=n[2-3] $2
SwitchName=top   Switches=left,right $1
END
}

# Each link carries 1448 bytes of payload a millisecond.
topology HostLink=2x6056Kbps Uplink=12112Kbps
export OMPI_MCA_coll_torus_topology="$work/topology"
bench 0 4 --contenders default --root 3 alltoall:1448 allgather:1448 bcast:1448 gather:1448 \
    allreduce:1448 alltoallv:1448 scatterv:1448 barrier
holds alltoall default 'bound == 0.004 && (fraction * median / bound - 1) ^ 2 < 1e-4'
holds allgather default 'bound == 0.003'
holds bcast default 'bound == 0.001'
holds gather default 'bound == 0.003'
holds allreduce default 'bound == 0.0015'
holds alltoallv default 'bound > 0 && bound < 0.004'
holds scatterv default 'bound > 0 && bound < 0.003'
holds barrier default 'bound == "" && fraction == "" && drops == ""'

unknown() {
    bench 0 "$1" --contenders default bcast:1K
    has err "the link bound is unknown: .*$2"
    holds bcast default 'median > 0 && bound == "" && fraction == ""'
}
unknown 5 'does not list host n4'
topology '' Uplink=1Gbps
unknown 4 'no HostLink for left'
topology HostLink=1Gbps ''
unknown 4 'no Uplink for left'
TORUS_LAB_SLOWDOWN=1000 bench 0 2 --contenders default bcast:1K
holds bcast default 'bound > 0'
holds bcast default 'bound > 0.0085 && bound < 0.0086'
unset OMPI_MCA_coll_torus_topology
unknown 2 'no topology file'

echo 'SwitchName=top Nodes=n[0-1] HostLink=fast' >"$work/topology"
bench 1 2 --topology "$work/topology"
lines 1 err '^torus-bench: .*/topology:1: '

# The counter grows by 7 each time that it is read.
export COUNTER="$work/counter"
# shellcheck disable=SC2016
export TORUS_DROPS_COMMAND='printf 1234567 >>"$COUNTER"; wc -c <"$COUNTER"'
bench 0 2 --contenders default,forced alltoall:1K
holds alltoall default 'drops == 7'
holds alltoall forced 'drops == 7'
bench 1 2 --drops-command 'echo many'
has err "the drops command printed 'many'"

TORUS_LAB=1 run 0 -n 2 ./torus-bench --settle 0 bcast:1K
has out '^2 ranks on 1 host, median of 5 calls. These figures are emulated'
has out '^bcast +1 KiB +- \| +[0-9.]+ [um]s +7 \|'

bench 2 2 --root 2
lines 1 err '^torus-bench: --root'
lines 0 out .
run 0 -n 2 ./torus-bench --version
lines 1 out '^torus-bench [0-9]'
./torus-bench --help >"$work/out"
has out 'reduce_scatter_block'

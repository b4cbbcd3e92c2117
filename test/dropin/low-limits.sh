#!/bin/sh
# Two ranks whose transport has lower limits than torus counts on.
# shellcheck source=test/dropin/common.sh
. "${srcdir:?}/common.sh"

# A long eager message then never leaves in one write.
with_small_socket_buffers() {
    export OMPI_MCA_btl_tcp_sndbuf=4096
    job 2 --mca coll ^torus ./dropin stock markers
    torus_job 2 ./dropin torus markers
}

# A rank that yields can take longer to give up on a flat plan than the link takes.
with_low_eager_limit() {
    export OMPI_MCA_btl_tcp_eager_limit=256 OMPI_MCA_btl_tcp_rndv_eager_limit=256
    torus_job 2 --mca mpi_yield_when_idle 0 ./dropin torus rendezvous
}

serve_lab "$@"
lab plain shuffled 1 with_small_socket_buffers

cat >"$work/distant.conf" <<CONF
SwitchName=a Nodes=a0 HostLink=1Gbps Uplink=100Mbps Latency=10ms Buffer=256KiB
SwitchName=b Nodes=b0 HostLink=1Gbps Uplink=100Mbps Latency=10ms Buffer=256KiB
SwitchName=top Switches=a,b
CONF
"$LAB" run "$work/distant.conf" --quiet -- "$0" with_low_eager_limit

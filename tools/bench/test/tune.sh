#!/bin/sh
# --tune writes rules that later jobs follow, and all ranks ignore rules that one cannot use.
# shellcheck source=tools/bench/test/common.sh
. "${srcdir:?}/test/common.sh"

if [ $# = 0 ]; then
    run 0 -n 2 --mca coll ^han --mca mca_base_component_path "${PLUGIN_DIR:?}:SYSTEM_DEFAULT" \
        ./torus-bench --tune barrier
    has err 'on one host, only a job with coll_torus_force'

    need_lab
    cat >"$work/topology" <<END
SwitchName=left  Nodes=n[0-1]
SwitchName=right Nodes=n2
SwitchName=top   Switches=left,right
END
    unset OMPI_MCA_btl_tcp_if_include OMPI_MCA_oob_tcp_if_include
    timeout -k 5 300 "$LAB" run "$work/topology" --unshaped --quiet -- "$0" "$work/topology"
    exit
fi

# The rest runs in the lab.
unset OMPI_MCA_coll OMPI_MCA_coll_torus_stats
export OMPI_MCA_btl_tcp_if_include=eth0 OMPI_MCA_oob_tcp_if_include=eth0
export OMPI_MCA_mca_base_component_path="${PLUGIN_DIR:?}:SYSTEM_DEFAULT"
export OMPI_MCA_coll_torus_topology="$1" OMPI_MCA_coll_torus_learn=off
rules=$work/rules

# follow STATUS RULES [WORD]...: one call of each collective at each of two sizes.
follow() {
    wanted=$1 file=$2
    shift 2
    run "$wanted" --mca coll_torus_rules "$file" "$@" ./torus-bench --csv --contenders torus \
        --settle 0 --warmup 0 --iterations 1 bcast:4,8 allgather:4,8
}

# ignores RULES CAUSE [WORD]...
ignores() {
    file=$1 cause=$2
    shift 2
    follow 0 "$file" "$@"
    lines 4 out ',torus,,,ok,'
    [ "$(grep '^torus:' "$work/err" | grep -vc '^torus: stats')" = 1 ] || fail "not one warning"
    has err "^torus: ignoring coll_torus_rules.*$cause"
    lines 0 err 'torus: stats bcast binary_tree'
}

# Rules in force, even damaged ones, have no say in the tuning.
run 0 --mca coll_torus_rules "$1" ./torus-bench bcast:4,8 allgather:8 --tune "$rules"
lines 0 out .
lines 0 err '^torus:'
winner=$(sed -n 's/^Collective=allgather From=0 Algorithm=\([a-z_]*\).*/\1/p' "$rules")

# A job of another shape adds its own section.
run 0 -n 2 ./torus-bench --tune "$rules" barrier
case ${OMPI_RELEASE:?} in
4.*) has err 'put --tune last' ;;
esac
[ "$(grep -c '^Shape=' "$rules")" = 2 ] || fail "not two shapes in: $(cat "$rules")"

# No rule can hand a Reduce_scatter on, so that is no candidate.
run 0 --mca coll_torus_stats 1 ./torus-bench reduce_scatter:4 --tune
has err '^torus: stats reduce_scatter ring '
lines 0 err '^torus: stats reduce_scatter fallback '

# Whatever won, the second of these rules is no choice that torus would make itself.
sed -i -e '/^Collective=bcast From=[1-9]/d' -e '/^Collective=bcast/c\
Collective=bcast From=0 Algorithm=chain\
Collective=bcast From=8 Algorithm=binary_tree' "$rules"
follow 0 "$rules" --mca coll_torus_strict 1
lines 4 out ',torus,,,ok,'
has err "^torus: stats allgather $winner calls=2 "
has err '^torus: stats bcast chain calls=1 bytes=4$'
has err '^torus: stats bcast binary_tree calls=1 bytes=8$'

sed '$d' "$rules" >"$work/short"
ignores "$work/short" 'short:[0-9]+: the file is cut short'
sed 's/^Topology=.*/Topology=0123456789abcdef/' "$rules" >"$work/foreign"
ignores "$work/foreign" 'another topology'
ignores "$work/missing" 'missing: No such file'

cp "$rules" "$work/n0"
cp "$rules" "$work/n1"
sed 's/From=8 /From=9 /' "$rules" >"$work/n2"
# shellcheck disable=SC2016
ignores "$work/" 'n2 differ' sh -c 'OMPI_MCA_coll_torus_rules=$OMPI_MCA_coll_torus_rules$(uname -n) \
    exec "$@"' sh

follow 1 "$work/short" --mca coll_torus_strict 1
has err '^torus: .*cut short'
lines 0 out ',ok,'

# What --tune cannot add to, it leaves alone.
cp "$work/foreign" "$work/before"
run 1 -n 2 ./torus-bench --output "$work/foreign" --tune barrier
has err '^torus-bench: .*foreign: made for another topology'
cmp "$work/before" "$work/foreign"

# Slurm's addresses give a tree of the job's hosts alone, so only the shape can be recorded.
unset OMPI_MCA_coll_torus_topology
# shellcheck disable=SC2016
set -- sh -c 'export SLURM_TOPOLOGY_ADDR_PATTERN=switch.switch.node SLURMD_NODENAME="$(uname -n)"
    SLURM_TOPOLOGY_ADDR=top.s$((${SLURMD_NODENAME#n} / 2)).$SLURMD_NODENAME exec "$@"' sh
run 0 "$@" ./torus-bench --tune bcast:4
has out '^Topology=any$'
sed 's/Algorithm=.*/Algorithm=binary_tree/' "$work/out" >"$rules"
follow 0 "$rules" --mca coll_torus_strict 1 "$@"
has err '^torus: stats bcast binary_tree calls=2 '

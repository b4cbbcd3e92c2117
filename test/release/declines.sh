# shellcheck shell=sh
# Follows test/commands.sh.

# declines BUILT-FOR RUNNING PROGRAM...: on the lab's four hosts, the plug-ins say so once, and the
# program runs without them.
declines() {
    line="^torus: declined: .* built for Open MPI $1, but $2 has loaded it"
    shift 2
    for list in '^sync' torus,basic; do
        exits 0 "$LAB" run "${TOPOLOGY:?}" --quiet --unshaped -- "${MPIRUN:?}" --mca coll "$list" \
            --mca coll_torus_force 1 --mca coll_torus_stats 1 --mca topo_torus_reorder 1 "$@"
        lines 4 out ': right$'
        lines 1 err .
        has err "$line"
    done
}

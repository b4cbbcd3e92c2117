#!/bin/sh
# The examples of libtorus give right answers, on ranks that do and do not divide the size.
# shellcheck source=test/commands.sh
. "${srcdir:?}/../test/commands.sh"

need_lab

# job STATUS RANKS PROGRAM...
job() {
    wanted=$1
    shift
    exits "$wanted" "$LAB" run "$srcdir/topologies/two-by-two.conf" --quiet --unshaped -- \
        "${MPIRUN:?}" -n "$@"
}

for arguments in '4 200' '3 101' '4 2'; do
    job 0 "${arguments% *}" transpose/transpose --size "${arguments#* }" --threads 2
    lines 2 out .
    has out '^alltoall [0-9]+[.][0-9]+$'
    has out '^pipelined [0-9]+[.][0-9]+$'
done
job 0 4 corner-turn/corner-turn --size 301 --frames 7 --producers 1 --work 1
has out '^7 frames from 1 to 3 ranks are right$'

# Producers that get far enough ahead to meet back pressure, and a link that is metered.
job 0 2 corner-turn/corner-turn --size 64 --frames 900 --producers 1
has out '^900 frames from 1 to 1 ranks are right$'
exits 0 "$LAB" run "$srcdir/topologies/distant-sites.conf" --quiet --unshaped -- \
    "$MPIRUN" transpose/transpose --size 600
has out '^pipelined '

job 2 2 transpose/transpose --size 12x
lines 1 err "^transpose: --size: '12x' is not a whole number"
job 1 2 env OMPI_MCA_coll_torus_topology=absent.conf corner-turn/corner-turn
lines 1 err '^corner-turn: .* cannot read its topology: absent.conf'

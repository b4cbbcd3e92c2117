#!/bin/sh
# usage: test/release/packages.sh
#
# Installs torus from a clone, from the tarball and from the .deb, and runs a program on each. It
# changes the system, so run it as root under in-debian.sh.

top=$(cd "$(dirname "$0")/../.." && pwd)
# shellcheck source=test/commands.sh
. "$top/test/commands.sh"

# step COMMAND...: with no limit on its time.
step() {
    echo "$*"
    "$@" >"$work/out" 2>"$work/err" </dev/null || fail "exit status $?"
}

works() {
    exits 0 ompi_info
    has out 'MCA coll: torus'
    exits 0 torus-lab run "$top/examples/topologies/two-by-two.conf" --quiet -- \
        mpirun --mca coll_torus_stats 1 "$work/unmodified"
    lines 4 out ': right$'
    has err '^torus: stats alltoall [^f]'
}

# runs_unaided COUNT: that torus runs, or does not, without the lab's settings for PMIx.
runs_unaided() {
    exits 0 torus-lab run "$top/examples/topologies/two-by-two.conf" --quiet -- \
        env -u PMIX_MCA_mca_base_param_files -u PMIX_MCA_mca_base_component_path \
        mpirun --mca coll_torus_stats 1 "$work/unmodified"
    lines "$1" err '^torus: stats alltoall [^f]'
}

is_gone() {
    exits 0 ompi_info
    lines 0 out torus
}

install_from_here() {
    # shellcheck disable=SC2086 # empty, or one word
    step ./configure $source_option
    step make -j "$(nproc)"
    step make install
    works
    pmix_params=$(sed -n 's/^PMIX_PARAMS = *//p' Makefile)
    [ -z "$pmix_params" ] || runs_unaided 0
    step make uninstall
    is_gone
}

export DEBIAN_FRONTEND=noninteractive
step apt-get update
step apt-get -y --no-install-recommends install build-essential git iproute2 xz-utils
step apt-get -y --no-install-recommends build-dep "$top"
step mpicc -o "$work/unmodified" "$top/test/release/unmodified.c"
source_option=
if ! mpicc --showme:version 2>&1 | grep -q 'Open MPI 4'; then
    step "$top/config/debian-source" "$work/openmpi"
    source_option=--with-ompi-source=$work/openmpi
fi
is_gone

step git clone "file://$top" "$work/clone"
cd "$work/clone"
step autoreconf -fi
install_from_here
step make dist

step tar -x -C "$work" -f torus-*.tar.gz
cd "$work"/torus-*/
install_from_here
step make deb

step apt-get -y install ./torus_*.deb
works
runs_unaided 1
dpkg-query -W -f 'Depends: ${Depends}\n' torus
step apt-get -y purge torus
is_gone

if [ -n "$pmix_params" ]; then
    # The file is back, so an administrator can set it aside, and the package accepts that.
    step test -f "$pmix_params"
    step dpkg-divert --local --rename "$pmix_params"
    step apt-get -y install ./torus_*.deb
    runs_unaided 1
    step apt-get -y purge torus
    step dpkg-divert --local --rename --remove "$pmix_params"
fi
echo "all three work"

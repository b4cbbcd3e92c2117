#!/bin/sh
# usage: test/release/in-tree.sh SOURCE WORK
#
# Copies the two components into a copy of Open MPI's source tree, builds that with them as DSOs
# and then linked in, and runs a program on each. It needs the system's PMIx, hwloc and libevent,
# and flex. WORK keeps the builds, so a second run only makes what has changed.

set -eu
if [ $# != 2 ] || [ ! -x "$1/autogen.pl" ]; then
    echo "usage: $0 SOURCE WORK, where SOURCE is Open MPI's source tree" >&2
    exit 2
fi
torus=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$2"
work=$(cd "$2" && pwd)
tree=$work/source

# step TITLE COMMAND...
step() {
    echo "in-tree: $1"
    shift
    "$@" >"$work/log" 2>&1 </dev/null && return
    tail -n 40 "$work/log" >&2
    exit 1
}

copy_components() {
    git -C "$torus" ls-files -z ompi/mca | (cd "$torus" && xargs -0 cp -pu --parents -t "$tree")
}

generate() (
    cd "$tree"
    set -- --force
    if [ -d 3rd-party ]; then
        set -- "$@" --no-3rdparty pmix,prrte,hwloc,libevent
    else
        set -- "$@" --no-oshmem
    fi
    ./autogen.pl "$@" && touch generated
)

# Whatever torus has no use for is left out, to save time.
configure() (
    mkdir -p "$work/build"
    cd "$work/build"
    # Without dependency tracking, nothing makes the folders that flex writes to.
    (cd "$tree" && find . -name '*.l') | xargs dirname | xargs mkdir -p
    # 5.0 finds the libraries by pkg-config, and runs under the system's mpirun.
    if [ -d "$tree/3rd-party" ]; then
        set -- "$@" --with-pmix=external --without-prrte --disable-sphinx --disable-oshmem
    else
        set -- "$@" --with-pmix="$(pkg-config --variable=prefix pmix)" --without-verbs
    fi
    "$tree/configure" -C --prefix="$work/prefix" CFLAGS=-O0 --with-hwloc=external \
        --with-libevent=external --disable-mpi-fortran --disable-io-romio --without-ucx \
        --without-ofi --without-psm2 --disable-dependency-tracking --disable-io-ompio \
        --enable-mca-no-build=osc-rdma,osc-pt2pt,btl-usnic,topo-treematch "$@"
)

run() (
    unset OMPI_MCA_mca_base_component_path
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    export OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo
    PATH=$work/prefix/bin:$PATH
    mpirun=mpirun
    if [ ! -x "$work/prefix/bin/orted" ]; then
        mpirun=$(command -pv mpirun)
        export PMIX_MCA_mca_base_param_files=none
    fi
    mpicc -o "$work/unmodified" "$torus/test/release/unmodified.c" &&
        ompi_info | grep 'coll: torus' && ompi_info | grep 'topo: torus' &&
        timeout 60 "$mpirun" --oversubscribe -n 4 --mca coll torus,basic \
            --mca coll_torus_force 1 --mca coll_torus_stats 1 "$work/unmodified" &&
        grep -q '^torus: stats alltoall [^f]' "$work/log"
)

# make does not track headers here, and configure has rewritten this one, and how to link.
forget_static_lists() {
    (cd "$tree" && grep -rl --include='*.c' static-components.h o*/) |
        sed "s|^|$work/build/|; s|[.]c\$|.lo|" | xargs rm -f
    rm -f "$work"/build/o*/mca/common/*/*.la
}

# build_and_run DSO-COUNT CONFIGURE-OPTION
build_and_run() {
    step "configuring with $2" configure "$2"
    forget_static_lists
    step "building" make -C "$work/build" -j "$(nproc)"
    rm -rf "$work/prefix"
    step "installing" make -C "$work/build" install
    step "counting the DSOs" test "$(find "$work/prefix" -name 'mca_*_torus.so' | wc -l)" = "$1"
    step "running a program" run
}

[ -d "$tree" ] || cp -a "$1" "$tree"
step "copying the components" copy_components
[ -f "$tree/generated" ] || step "running autogen.pl" generate
build_and_run 2 --enable-mca-dso=coll-torus,topo-torus
build_and_run 0 --enable-mca-static=coll-torus,topo-torus
echo "in-tree: both builds work"

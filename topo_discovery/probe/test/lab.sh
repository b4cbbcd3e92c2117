#!/bin/sh
# torus-probe on an emulated cluster, slow enough for a busy machine to keep up with.

set -eu
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
touch "$work/out" "$work/err"
probe=$PWD/torus-probe

fail() {
    echo "FAILED: $*" >&2
    cat "$work/out" "$work/err" >&2
    exit 1
}

# run STATUS COMMAND...
run() {
    wanted=$1
    shift
    echo "$*"
    status=0
    timeout -k 5 120 "$@" >"$work/out" 2>"$work/err" </dev/null || status=$?
    [ "$status" = "$wanted" ] || fail "exit status $status, not $wanted"
}

# lab STATUS MPIRUN-ARGUMENT...
lab() {
    wanted=$1
    shift
    run "$wanted" "$LAB" run "$work/true.conf" --quiet --order shuffled --ranks-per-host 2 -- \
        "$MPIRUN" --mca odls_base_sigkill_timeout 0 "$@"
}

# has out|err PATTERN
has() {
    grep -Eq -- "$2" "$work/$1" || fail "no line of std$1 matches: $2"
}

run 0 "$probe" --help
has out '^Usage: mpirun torus-probe'
run 0 "$probe" --version
has out '^torus-probe [0-9]'
run 2 "$probe" --time soon
has err "milliseconds, not 'soon'"
run 2 "$probe" one two

if ! "$LAB" check; then
    [ "${CI:-}" != true ] || fail "no lab can be raised here"
    exit 77
fi

cat >"$work/true.conf" <<END
SwitchName=a Nodes=a[0-1] HostLink=20Mbps Uplink=20Mbps
SwitchName=b Nodes=b[0-2] HostLink=20Mbps Uplink=20Mbps
SwitchName=top Switches=a,b
END

lab 0 "$probe"
about20='(1[7-9]|2[0-2])(\.[0-9])?Mbps'
has out "^SwitchName=leaf0 Nodes=a\[0-1\] HostLink=$about20 Uplink=$about20\$"
has out "^SwitchName=leaf1 Nodes=b\[0-2\] HostLink=$about20 Uplink=$about20\$"
has out '^SwitchName=top Switches=leaf\[0-1\]$'
has err '^torus-probe: rated 5 of 5 hosts'

echo 'SwitchName=flat Nodes=a[0-1],b[0-2]' >"$work/flat.conf"
lab 1 "$probe" "$work/flat.conf"
has out '^hosts a\[0-1\]: they share a link of .* that the file lacks'

lab 1 -n 1 "$probe"
has err 'cannot tell: all ranks are on one host'
[ ! -s "$work/out" ] || fail "it printed a guess"

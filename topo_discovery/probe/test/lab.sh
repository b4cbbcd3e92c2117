#!/bin/sh
# torus-probe on an emulated cluster, slow enough for a busy machine to keep up with.
# shellcheck source=test/commands.sh
. "${srcdir:?}/../../test/commands.sh"

probe=$PWD/torus-probe

# lab STATUS-PATTERN MPIRUN-ARGUMENT...
lab() {
    wanted=$1
    shift
    exits "$wanted" "$LAB" run "$work/true.conf" --quiet --order shuffled --ranks-per-host 2 -- \
        "$MPIRUN" --mca odls_base_sigkill_timeout 0 "$@"
}

exits 0 "$probe" --help
has out '^Usage: mpirun torus-probe'
exits 0 "$probe" --version
has out '^torus-probe [0-9]'
exits 2 "$probe" --time soon
has err "milliseconds, not 'soon'"
exits 2 "$probe" one two

need_lab

# At this rate a window lasts 80 ms, which outlasts a rank's wait for a processor.
cat >"$work/true.conf" <<END
SwitchName=a Nodes=a[0-1] HostLink=5Mbps Uplink=5Mbps
SwitchName=b Nodes=b[0-1] HostLink=5Mbps Uplink=5Mbps
SwitchName=top Switches=a,b
END

# On an overloaded machine "noise" is the right answer, so that alone earns another try.
for wanted in '[01]' '[01]' 0; do
    lab "$wanted" "$probe" --time 350
    grep -q 'cannot tell: the rates fit no tree' "$work/err" || break
done
[ "$status" = 0 ] || fail "exit status $status"
about5='(4\.[3-9][0-9]?|5|5\.[0-6][0-9]?)Mbps'
has out "^SwitchName=leaf0 Nodes=a\[0-1\] HostLink=$about5 Uplink=$about5\$"
has out "^SwitchName=leaf1 Nodes=b\[0-1\] HostLink=$about5 Uplink=$about5\$"
has out '^SwitchName=top Switches=leaf\[0-1\]$'
has err '^torus-probe: rated 4 of 4 hosts'

echo 'SwitchName=flat Nodes=a[0-1],b0' >"$work/short.conf"
lab 1 "$probe" "$work/short.conf"
has out '^host b1: the file does not list it'

lab 1 -n 1 "$probe"
has err 'cannot tell: all ranks are on one host'
[ ! -s "$work/out" ] || fail "it printed a guess"

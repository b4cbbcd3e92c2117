#!/bin/sh
# usage: test/release/in-debian.sh SUITE ROOT USER COMMAND...
#
# As root: runs the command in a copy of this checkout's last commit, on a minimal Debian SUITE that
# debootstrap makes in the folder ROOT, unless it is there. USER is root, or a name for a user with
# sudo. The copy is made anew each time, in that user's home.

set -eu
if [ $# -lt 4 ] || [ "$(id -u)" != 0 ]; then
    echo "usage, as root: $0 SUITE ROOT USER COMMAND..." >&2
    exit 2
fi
suite=$1
mkdir -p "$2"
root=$(cd "$2" && pwd)
user=$3
shift 3

# A lab needs / to be a mount point, and no user namespace can be made in a chroot. So this pivots.
inside() {
    # shellcheck disable=SC2016 # the inner shell expands these
    unshare --mount sh -ec '
        mount --bind "$0" "$0" && cd "$0"
        mount -t proc proc proc && mount --rbind /dev dev && mount --rbind /sys sys
        pivot_root . mnt && cd / && umount -l /mnt
        exec env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin "$@"' "$root" "$@"
}

if [ ! -e "$root/etc/debian_version" ]; then
    if [ -n "$(ls -A "$root")" ] || ! command -v debootstrap >/dev/null; then
        echo "$0: this needs the package debootstrap, and $root to be empty" >&2
        exit 1
    fi
    debootstrap --variant=minbase --include=sudo "$suite" "$root" >/dev/null
fi
# Debian's installer would write this. Without it, each MPI process asks DNS for localhost.
[ -e "$root/etc/hosts" ] || echo "127.0.0.1 localhost $(uname -n)" >"$root/etc/hosts"
if ! inside id "$user" >/dev/null 2>&1; then
    inside useradd --create-home "$user"
    echo "$user ALL=(ALL) NOPASSWD: ALL" >"$root/etc/sudoers.d/torus-$user"
fi

copy=$(inside getent passwd "$user" | cut -d: -f6)/torus
rm -rf "${root:?}$copy"
git clone --quiet --no-local "$(dirname "$0")/../.." "$root$copy"
inside chown -R "$user:" "$copy"
# shellcheck disable=SC2016 # the inner shell expands these
inside su - "$user" -c 'cd torus && CI=$0 exec "$@"' -- "${CI:-}" "$@"

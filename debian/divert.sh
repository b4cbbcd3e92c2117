#!/bin/sh
# The package's postinst and postrm, where PMIx's parameter file would hide the plug-ins from mpirun.
set -e
case $1 in
configure) dpkg-divert --package torus --rename --add '@FILE@' ;;
remove) dpkg-divert --package torus --rename --remove '@FILE@' ;;
esac
#DEBHELPER#

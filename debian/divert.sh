#!/bin/sh
# The package's postinst and postrm, where PMIx's parameter file would hide the plug-ins from mpirun.
# An administrator may have set the file aside already, and that diversion is then left alone.
set -e
case $1:$(dpkg-divert --listpackage '@FILE@') in
configure:) dpkg-divert --package torus --rename --add '@FILE@' ;;
remove:torus) dpkg-divert --package torus --rename --remove '@FILE@' ;;
esac
#DEBHELPER#

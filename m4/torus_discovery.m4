# TORUS_BACK_END(NAME, option, pkg-config module, Debian package, what it is for)
#
# A library that torus-topo can do without. Sets NAME_CFLAGS and NAME_LIBS, and defines the
# conditional and the macro HAVE_NAME. --with-option insists on it; --without-option leaves it out.
AC_DEFUN([TORUS_BACK_END], [
AC_ARG_WITH([$2], [AS_HELP_STRING([--without-$2], [build torus-topo without $5])])
torus_found=no
AS_IF([test "$with_$2" != no],
    [PKG_CHECK_MODULES([$1], [$3], [torus_found=yes],
        [AS_IF([test "$with_$2" = yes],
            [AC_MSG_ERROR([$3 was not found: install the package $4])],
            [AC_MSG_WARN([for $5, torus-topo needs $3: install the package $4])])])])
AS_IF([test "$torus_found" = yes], [AC_DEFINE([HAVE_$1], [1], [$3 is installed])])
# As system headers, so that our warnings and linters apply to our code alone.
$1_CFLAGS=`echo " [$]$1_CFLAGS" | sed 's| -I| -isystem |g'`
AM_CONDITIONAL([HAVE_$1], [test "$torus_found" = yes])
])

AC_DEFUN([TORUS_DISCOVERY], [
TORUS_BACK_END([JANSSON], [jansson], [jansson], [libjansson-dev], [JSON, collect and discover])
TORUS_BACK_END([YAML], [yaml], [yaml-0.1], [libyaml-dev], [topology.yaml])
TORUS_BACK_END([CGRAPH], [cgraph], [libcgraph], [libgraphviz-dev], [cabling plans in DOT])
TORUS_BACK_END([LIBNL], [libnl], [libnl-route-3.0], [libnl-route-3-dev], [network interfaces])
TORUS_BACK_END([LLDPCTL], [lldpctl], [lldpctl], [liblldpctl-dev], [asking lldpd])
TORUS_BACK_END([NETSNMP], [netsnmp], [netsnmp], [libsnmp-dev], [SNMP])
AC_SUBST([DISCOVERY_CPPFLAGS], ['-I$(top_srcdir)/topo_discovery $(CORE_CPPFLAGS)'])
AC_SUBST([DISCOVERY_LIBS], ['$(top_builddir)/topo_discovery/common/libdiscovery.la $(top_builddir)/ompi/mca/coll/torus/libtorus_core.la'])
])

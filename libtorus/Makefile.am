AM_CPPFLAGS = -I$(srcdir) $(CORE_CPPFLAGS) $(MPI_CPPFLAGS) \
              -DTORUS_OMPI_SYSCONFDIR='"$(OMPI_SYSCONFDIR)"'
AM_CFLAGS = $(TORUS_CFLAGS) -pthread

# With its internals in reach, for the tests.
noinst_LTLIBRARIES = libtorus_parts.la
libtorus_parts_la_LIBADD = $(top_builddir)/ompi/mca/coll/torus/libtorus_core.la $(MPI_LIBS)
libtorus_parts_la_SOURCES = \
    arrays/axis.c \
    arrays/axis.h \
    arrays/descriptor.c \
    arrays/dist.c \
    arrays/dist.h \
    arrays/move.c \
    arrays/portions.c \
    arrays/portions.h \
    arrays/spans.c \
    arrays/spans.h \
    arrays/tiles.c \
    arrays/tiles.h \
    errors.c \
    errors.h \
    grids/costs.c \
    grids/costs.h \
    grids/cuts.c \
    grids/cuts.h \
    grids/flows.c \
    grids/flows.h \
    grids/halo.c \
    grids/halo.h \
    grids/halo_collectives.c \
    grids/halo_connect.c \
    grids/mask.c \
    grids/mask.h \
    grids/mask_reader.c \
    grids/partition.c \
    grids/partition.h \
    grids/partition_file.c \
    grids/speeds.c \
    network/agreement.c \
    network/agreement.h \
    network/context.c \
    network/context.h \
    network/exchange.c \
    network/exchange.h \
    network/host.c \
    network/host.h \
    network/layout.c \
    network/layout.h \
    network/levels.c \
    network/progress.c \
    network/progress.h \
    transfer/connect.c \
    transfer/pipeline.c \
    transfer/pool.c \
    transfer/reorg.h \
    transfer/transpose.c \
    transfer/waits.c \
    transfer/worker_group.c \
    transfer/worker_group.h

lib_LTLIBRARIES = libtorus.la
libtorus_la_SOURCES =
libtorus_la_LIBADD = libtorus_parts.la
libtorus_la_LDFLAGS = -version-info 0:0:0 -Wl,-z,defs

include_HEADERS = torus.h
dist_man_MANS = libtorus.3

# Made while installing, since install-user changes the prefix.
pkgconfigdir = $(libdir)/pkgconfig
EXTRA_DIST = torus.pc.in

install-data-local:
	$(MKDIR_P) "$(DESTDIR)$(pkgconfigdir)"
	sed -e 's|[@]libdir@|$(libdir)|' -e 's|[@]includedir@|$(includedir)|' \
	    -e 's|[@]VERSION@|$(VERSION)|' -e "s|[@]MPI_CFLAGS@|`'$(MPICC)' --showme:compile`|" \
	    -e 's|[@]MPI_LIBS@|$(MPI_LIBS)|' $(srcdir)/torus.pc.in >"$(DESTDIR)$(pkgconfigdir)/torus.pc"
	chmod 644 "$(DESTDIR)$(pkgconfigdir)/torus.pc"

uninstall-local:
	rm -f "$(DESTDIR)$(pkgconfigdir)/torus.pc"

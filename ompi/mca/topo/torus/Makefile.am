# Not per target: Open MPI would take objects named mca_topo_torus_la-* for components.
AM_CPPFLAGS = -I$(srcdir) $(CORE_CPPFLAGS) $(MPI_CPPFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS)

# Needs libc alone, and of coll/torus only the placement's types; the tests link it too.
noinst_LTLIBRARIES = libtorus_mapping.la
libtorus_mapping_la_CPPFLAGS = -I$(srcdir) $(CORE_CPPFLAGS)
libtorus_mapping_la_SOURCES = \
    mapping/lattice.c \
    mapping/lattice.h \
    mapping/mapping.c \
    mapping/mapping.h \
    mapping/quotas.c \
    mapping/quotas.h \
    mapping/slices.c \
    mapping/slices.h \
    mapping/swaps.c \
    mapping/swaps.h \
    mapping/tiles.c \
    mapping/tiles.h \
    mapping/traffic.c \
    mapping/traffic.h \
    mapping/weights.c \
    mapping/weights.h

ompilib_LTLIBRARIES = mca_topo_torus.la
mca_topo_torus_la_LDFLAGS = -module -avoid-version
mca_topo_torus_la_LIBADD = libtorus_mapping.la $(OMPI_LIBS)
mca_topo_torus_la_SOURCES = \
    topo_torus.h \
    topo_torus_cart_create.c \
    topo_torus_cart_sub.c \
    topo_torus_component.c

EXTRA_DIST = owner.txt

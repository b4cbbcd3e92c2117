# This file serves both in torus's tree and in Open MPI's, where configure.m4 sets its variables.

# Not per target: Open MPI would take objects named mca_coll_torus_la-* for components.
AM_CPPFLAGS = -I$(srcdir) $(coll_torus_CPPFLAGS)
AM_CFLAGS = $(coll_torus_CFLAGS)

# Everything that needs libc alone; the tools and tests link it too.
noinst_LTLIBRARIES = libtorus_core.la
libtorus_core_la_CPPFLAGS = -I$(srcdir)
libtorus_core_la_SOURCES =
include $(srcdir)/topology/Makefile.include
include $(srcdir)/schedule/Makefile.include
include $(srcdir)/algorithms/Makefile.include
include $(srcdir)/tuning/Makefile.include
include $(srcdir)/multicast/Makefile.include

sources = \
    coll_torus_alltoallv.c \
    coll_torus_alltoallv.h \
    coll_torus_arguments.h \
    coll_torus_blocks.c \
    coll_torus_blocks.h \
    coll_torus_btl.c \
    coll_torus_btl.h \
    coll_torus_call.c \
    coll_torus_call.h \
    coll_torus_cartesian.c \
    coll_torus_cartesian.h \
    coll_torus_collectives.c \
    coll_torus_collectives.h \
    coll_torus_compat.h \
    coll_torus_component.c \
    coll_torus_entry.c \
    coll_torus_entry.h \
    coll_torus_grids.h \
    coll_torus_lane.c \
    coll_torus_lane.h \
    coll_torus_lessons.c \
    coll_torus_lessons.h \
    coll_torus_libnbc.c \
    coll_torus_libnbc.h \
    coll_torus_module.c \
    coll_torus_module.h \
    coll_torus_multicast.c \
    coll_torus_multicast.h \
    coll_torus_multicast_group.c \
    coll_torus_multicast_group.h \
    coll_torus_packing.c \
    coll_torus_packing.h \
    coll_torus_patterns.h \
    coll_torus_pieces.c \
    coll_torus_pieces.h \
    coll_torus_plans.c \
    coll_torus_plans.h \
    coll_torus_policy.c \
    coll_torus_policy.h \
    coll_torus_pvars.c \
    coll_torus_pvars.h \
    coll_torus_recipes.c \
    coll_torus_recipes.h \
    coll_torus_records.c \
    coll_torus_records.h \
    coll_torus_release.h \
    coll_torus_report.c \
    coll_torus_report.h \
    coll_torus_request.c \
    coll_torus_request.h \
    coll_torus_settings.c \
    coll_torus_settings.h \
    coll_torus_sides.c \
    coll_torus_sides.h \
    coll_torus_site.c \
    coll_torus_site.h \
    coll_torus_stats.c \
    coll_torus_stats.h \
    coll_torus_survey.c \
    coll_torus_survey.h \
    coll_torus_transport.c \
    coll_torus_transport.h \
    coll_torus_version.h

if MCA_BUILD_ompi_coll_torus_DSO
mcacomponentdir = $(ompilibdir)
mcacomponent_LTLIBRARIES = mca_coll_torus.la
else
noinst_LTLIBRARIES += libmca_coll_torus.la
endif

mca_coll_torus_la_SOURCES = $(sources)
mca_coll_torus_la_LDFLAGS = -module -avoid-version
mca_coll_torus_la_LIBADD = libtorus_core.la $(coll_torus_LIBS)

libmca_coll_torus_la_SOURCES = $(sources)
libmca_coll_torus_la_LDFLAGS = -module -avoid-version
libmca_coll_torus_la_LIBADD = libtorus_core.la

EXTRA_DIST = configure.m4 owner.txt

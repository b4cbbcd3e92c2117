# This file serves both in torus's tree and in Open MPI's, where configure.m4 sets its variables.

# Not per target: Open MPI would take objects named mca_coll_torus_la-* for components.
AM_CPPFLAGS = -I$(srcdir) -I$(srcdir)/core $(coll_torus_CPPFLAGS)
AM_CFLAGS = $(coll_torus_CFLAGS)

# Everything that needs libc alone; the tools and tests link it too.
noinst_LTLIBRARIES = libtorus_core.la
libtorus_core_la_CPPFLAGS = -I$(srcdir)/core
libtorus_core_la_SOURCES = core/host.h
include $(srcdir)/core/base/Makefile.include
include $(srcdir)/core/mail/Makefile.include
include $(srcdir)/core/topology/Makefile.include
include $(srcdir)/core/model/Makefile.include
include $(srcdir)/core/schedule/Makefile.include
include $(srcdir)/core/algorithms/Makefile.include
include $(srcdir)/core/select/Makefile.include
include $(srcdir)/core/runtime/Makefile.include
include $(srcdir)/core/account/Makefile.include

sources = \
    coll_torus_agreement.c \
    coll_torus_agreement.h \
    coll_torus_call.c \
    coll_torus_call.h \
    coll_torus_compat.h \
    coll_torus_component.c \
    coll_torus_config.c \
    coll_torus_config.h \
    coll_torus_datatype.c \
    coll_torus_datatype.h \
    coll_torus_devices.c \
    coll_torus_devices.h \
    coll_torus_enable.c \
    coll_torus_enable.h \
    coll_torus_entry.c \
    coll_torus_entry.h \
    coll_torus_grids.h \
    coll_torus_flat.h \
    coll_torus_host.c \
    coll_torus_host.h \
    coll_torus_interface.h \
    coll_torus_log.c \
    coll_torus_log.h \
    coll_torus_messages.c \
    coll_torus_messages.h \
    coll_torus_modex.c \
    coll_torus_modex.h \
    coll_torus_module.c \
    coll_torus_module.h \
    coll_torus_params.c \
    coll_torus_params.h \
    coll_torus_pml.c \
    coll_torus_pml.h \
    coll_torus_reasons.c \
    coll_torus_reasons.h \
    coll_torus_request.c \
    coll_torus_request.h \
    coll_torus_segment.c \
    coll_torus_segment.h \
    coll_torus_stats.c \
    coll_torus_stats.h \
    coll_torus_team.c \
    coll_torus_team.h \
    coll_torus_transport.c \
    coll_torus_transport.h \
    coll_torus_version.h \
    coll_torus_watch.c \
    coll_torus_watch.h \
    out_of_tree/loading.h \
    report/books.h \
    report/gathering.c \
    report/gathering.h \
    report/job.c \
    report/job.h \
    report/link_test.c \
    report/link_test.h \
    report/meter.c \
    report/meter.h \
    report/replay.c \
    report/replay.h

if COLL_TORUS_IN_TREE
dist_ompidata_DATA = help-mpi-coll-torus.txt
else
sources += out_of_tree/help.c out_of_tree/help.h out_of_tree/loading.c out_of_tree/mismatch.h \
    out_of_tree/release.h
BUILT_SOURCES = help_topics.inc
CLEANFILES = help_topics.inc
endif

help_topics.inc: help-mpi-coll-torus.txt
	$(AM_V_GEN)sed -e '/^#/d' -e 's/^\[\(.*\)\]$$/{"\1",/;t' -e 's/.*/ "&\\n"},/' \
	    $(srcdir)/help-mpi-coll-torus.txt >$@

if MCA_BUILD_ompi_coll_torus_DSO
mcacomponentdir = $(ompilibdir)$(TORUS_SUBFOLDER)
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

EXTRA_DIST = configure.m4 help-mpi-coll-torus.txt owner.txt

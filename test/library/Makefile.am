AM_CPPFLAGS = -I$(top_srcdir)/libtorus $(CORE_CPPFLAGS) $(MPI_CPPFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS) $(CHECK_CFLAGS) -pthread
AM_LDFLAGS = -no-install
LDADD = $(top_builddir)/libtorus/libtorus.la $(MPI_LIBS)

check_PROGRAMS = halos misuse transfers
halos_SOURCES = halos.c job.h model.c model.h
misuse_SOURCES = job.h misuse.c
transfers_SOURCES = job.h model.c model.h transfers.c

dist_check_SCRIPTS = library.sh
TESTS = $(dist_check_SCRIPTS)

if HAVE_CHECK
check_PROGRAMS += arrays grids
TESTS += arrays grids
endif
arrays_SOURCES = arrays.c model.c model.h
arrays_LDADD = $(top_builddir)/libtorus/libtorus_parts.la $(CHECK_LIBS)

grids_SOURCES = grids.c model.c model.h
grids_LDADD = $(arrays_LDADD) -lm
EXTRA_DIST = sites.conf

AM_TESTS_ENVIRONMENT = \
    export $(MPI_TEST_ENV) LAB='$(abs_top_builddir)/tools/lab/torus-lab' \
        PLUGIN_DIR='$(abs_top_builddir)/ompi/mca/coll/torus/.libs' \
        LIBRARY='$(abs_top_builddir)/libtorus/.libs/libtorus.so';

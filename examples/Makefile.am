AM_CPPFLAGS = -I$(srcdir) -I$(top_srcdir)/libtorus $(MPI_CPPFLAGS) $(BLAS_CFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS)
AM_LDFLAGS = -no-install
LDADD = libexample.la $(top_builddir)/libtorus/libtorus.la $(MPI_LIBS)

noinst_LTLIBRARIES = libexample.la
libexample_la_SOURCES = example.c example.h
libexample_la_LDFLAGS =

noinst_PROGRAMS = corner-turn/corner-turn jacobi/jacobi transpose/transpose
corner_turn_corner_turn_SOURCES = corner-turn/corner-turn.c
jacobi_jacobi_SOURCES = jacobi/channel.c jacobi/channel.h jacobi/jacobi.c
transpose_transpose_SOURCES = transpose/transpose.c

if HAVE_BLAS
noinst_PROGRAMS += fox/fox
check_PROGRAMS = test/faulty-fox
endif
fox_fox_SOURCES = fox/fox.c
fox_fox_LDADD = $(MPI_LIBS) $(BLAS_LIBS)
test_faulty_fox_SOURCES = fox/fox.c test/faults.c
test_faulty_fox_LDADD = $(fox_fox_LDADD)

dist_check_SCRIPTS = test/fox.sh test/jacobi.sh test/library.sh
TESTS = $(dist_check_SCRIPTS)
AM_TESTS_ENVIRONMENT = \
    export $(MPI_TEST_ENV) LAB='$(abs_top_builddir)/tools/lab/torus-lab' \
        PLUGIN_DIR='$(abs_top_builddir)/ompi/mca/coll/torus/.libs' \
        TOPO_DIR='$(abs_top_builddir)/ompi/mca/topo/torus/.libs';

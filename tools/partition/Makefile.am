AM_CPPFLAGS = $(CORE_CPPFLAGS) -I$(top_srcdir)/libtorus -I$(top_srcdir)/tools $(MPI_CPPFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS) -pthread

bin_PROGRAMS = torus-partition
torus_partition_SOURCES = main.c options.c options.h picture.c picture.h
torus_partition_LDADD = ../plan/libplan.la ../bench/libbench.la $(top_builddir)/libtorus/libtorus_parts.la
dist_man_MANS = torus-partition.1

dist_check_SCRIPTS = test/partition.sh
TESTS = $(dist_check_SCRIPTS)
EXTRA_DIST = test/version-1.partition
AM_TESTS_ENVIRONMENT = export $(MPI_TEST_ENV) LAB='$(abs_top_builddir)/tools/lab/torus-lab';

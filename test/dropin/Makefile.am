AM_CPPFLAGS = -I$(top_srcdir)/test/mpi $(MPI_CPPFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS) -pthread

check_PROGRAMS = dropin
dropin_LDADD = ../mpi/libsupport.la $(MPI_LIBS) -lm
dropin_SOURCES = \
    main.c cell.c cell.h move.c move.h operation.c operation.h sum.c sum.h \
    cases/bits.c \
    cases/early.c \
    cases/errors.c \
    cases/habits.c \
    cases/markers.c \
    cases/overlap.c \
    cases/rendezvous.c \
    cases/roomy.c \
    cases/structs.c \
    cases/tables.h \
    cases/turns.c \
    cases/types.c

../mpi/libsupport.la: FORCE
	$(MAKE) $(AM_MAKEFLAGS) -C ../mpi libsupport.la
FORCE:

dist_check_SCRIPTS = table.sh odd-hosts.sh bits.sh low-limits.sh
TESTS = $(dist_check_SCRIPTS)
EXTRA_DIST = cluster.conf common.sh

AM_TESTS_ENVIRONMENT = \
    export $(MPI_TEST_ENV) LAB='$(abs_top_builddir)/tools/lab/torus-lab' \
        PLUGIN_DIR='$(abs_top_builddir)/ompi/mca/coll/torus/.libs';

AM_CPPFLAGS = $(MPI_CPPFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS)
LDADD = $(MPI_LIBS)

noinst_PROGRAMS = overhead
dist_noinst_SCRIPTS = overhead.sh

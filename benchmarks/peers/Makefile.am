# libtorus beside other libraries. `benchmarks/run BUILD peers` times them.
AM_CPPFLAGS = -I$(top_srcdir)/libtorus -I$(top_srcdir)/examples $(MPI_CPPFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS)
AM_LDFLAGS = -no-install
ours = $(top_builddir)/examples/libexample.la $(top_builddir)/libtorus/libtorus.la

check_PROGRAMS =
if HAVE_FFTW
check_PROGRAMS += fftw
endif
fftw_LDADD = $(ours) -lfftw3_mpi -lfftw3 $(MPI_LIBS)

if HAVE_SCALAPACK
check_PROGRAMS += scalapack
endif
scalapack_LDADD = $(ours) -lscalapack-openmpi $(MPI_LIBS)

dist_check_SCRIPTS = agree.sh
TESTS = $(dist_check_SCRIPTS)
AM_TESTS_ENVIRONMENT = export $(MPI_TEST_ENV) LAB='$(abs_top_builddir)/tools/lab/torus-lab';

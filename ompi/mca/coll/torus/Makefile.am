AM_CPPFLAGS = -I$(srcdir)
AM_CFLAGS = $(TORUS_CFLAGS)

# Everything that needs libc alone; the tools and tests link it too.
noinst_LTLIBRARIES = libtorus_core.la
libtorus_core_la_SOURCES =
include $(srcdir)/topology/Makefile.include
include $(srcdir)/schedule/Makefile.include
include $(srcdir)/algorithms/Makefile.include

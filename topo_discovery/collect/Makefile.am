AM_CPPFLAGS = $(DISCOVERY_CPPFLAGS) $(JANSSON_CFLAGS) $(LIBNL_CFLAGS) $(LLDPCTL_CFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS)

noinst_LTLIBRARIES = libcollect.la
libcollect_la_SOURCES = command.h

if HAVE_JANSSON
libcollect_la_SOURCES += command.c devices.c devices.h kernel.c lldp.c lldp.h lldp_daemon.c \
                         lldp_file.c lldp_json.c lldp_keyvalue.c ports.c ports.h values.c values.h
libcollect_la_LIBADD = $(JANSSON_LIBS) $(LIBNL_LIBS) $(LLDPCTL_LIBS)
if HAVE_LIBNL
libcollect_la_SOURCES += messages.c
endif
else
libcollect_la_SOURCES += no_jansson.c
endif

check_PROGRAMS = test/collect
test_collect_SOURCES = test/main.c
test_collect_LDADD = libcollect.la $(DISCOVERY_LIBS)

EXTRA_DIST = test/test_options.py
TEST_EXTENSIONS = .py

if HAVE_PYTHON
TESTS = test/test_options.py
PY_LOG_COMPILER = $(PYTHON) -B
AM_TESTS_ENVIRONMENT = export COLLECT='$(abs_builddir)/test/collect';
endif

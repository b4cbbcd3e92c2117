# As a system folder, so that warnings and linters leave libnl's headers alone.
libnl_cflags = $(LIBNL_CFLAGS:-I%=-isystem %)
AM_CPPFLAGS = $(DISCOVERY_CPPFLAGS) $(JANSSON_CFLAGS) $(libnl_cflags) $(LLDPCTL_CFLAGS)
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

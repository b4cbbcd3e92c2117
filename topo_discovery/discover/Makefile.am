AM_CPPFLAGS = $(DISCOVERY_CPPFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS)

noinst_LTLIBRARIES = libdiscover.la
libdiscover_la_SOURCES = command.h

AM_CPPFLAGS = $(DISCOVERY_CPPFLAGS)
AM_CFLAGS = $(TORUS_CFLAGS)

noinst_LTLIBRARIES = libcollect.la
libcollect_la_SOURCES = command.h no_jansson.c

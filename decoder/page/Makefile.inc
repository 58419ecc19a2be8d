noinst_LTLIBRARIES += libpage.la
libpage_la_SOURCES = \
	decoder/page/page.c \
	decoder/page/page.h
libpage_la_CPPFLAGS = $(libdecoder_la_CPPFLAGS)

noinst_LTLIBRARIES += libformat.la
libformat_la_SOURCES = \
	format/chunk.c \
	format/chunk.h \
	format/control.h \
	format/events.h \
	format/facts.h \
	format/jitdump.h \
	format/mlpd.h \
	format/mono_names.h \
	format/record_list.h \
	format/rows.c \
	format/rows.h \
	format/schema.c \
	format/schema.h \
	format/steps.h \
	format/tail.h \
	format/wire.h
libformat_la_LIBADD = $(ZSTD_LIBS) $(ZLIB_LIBS)

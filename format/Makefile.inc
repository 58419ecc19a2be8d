noinst_LTLIBRARIES += libformat.la
libformat_la_SOURCES = \
	format/chunk.c \
	format/chunk.h \
	format/cli_metadata.c \
	format/cli_metadata.h \
	format/control.h \
	format/coreclr_launch.h \
	format/disk_room.h \
	format/ending.h \
	format/events.h \
	format/facts.h \
	format/identity.c \
	format/identity.h \
	format/jitdump.h \
	format/log_kind.c \
	format/log_kind.h \
	format/mlpd.h \
	format/module_folder.h \
	format/mono_names.h \
	format/option_text.h \
	format/pe.c \
	format/pe.h \
	format/record_list.h \
	format/rows.c \
	format/rows.h \
	format/schema.c \
	format/schema.h \
	format/span.h \
	format/steps.h \
	format/tail.h \
	format/to_mlpd/bytes.c \
	format/to_mlpd/bytes.h \
	format/to_mlpd/choices.h \
	format/to_mlpd/collections.c \
	format/to_mlpd/definitions.c \
	format/to_mlpd/encoder.c \
	format/to_mlpd/encoder.h \
	format/to_mlpd/names.c \
	format/to_mlpd/names.h \
	format/to_mlpd/pages.c \
	format/to_mlpd/pages.h \
	format/to_mlpd/state.h \
	format/to_mlpd/threads.c \
	format/tail_file.c \
	format/tail_file.h \
	format/wire.h
libformat_la_LIBADD = $(ZSTD_LIBS) $(ZLIB_LIBS) -lm

ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -include config.h -I$(top_srcdir) $(SYSTEM_CPPFLAGS)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden $(WARNING_CFLAGS)

bin_PROGRAMS =
noinst_LTLIBRARIES =
noinst_DATA =
CLEANFILES =
EXTRA_DIST = LICENSE README.md autogen.sh docs examples scripts

include format/Makefile.inc
include arch/Makefile.inc
include profiler/Makefile.inc
include runtime_stub/Makefile.inc
include decoder/Makefile.inc
include decoder/page/Makefile.inc
include tests/Makefile.inc

.PHONY: print-lint-flags
print-lint-flags:
	@echo -I$(abs_builddir) -idirafter $(abs_srcdir)/profiler $(SYSTEM_CPPFLAGS) \
		$(DECODER_CPPFLAGS) $(PROFILER_CPPFLAGS)

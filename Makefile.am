ACLOCAL_AMFLAGS = -I build-aux/m4

AM_CPPFLAGS = -include config.h -I$(top_srcdir) $(SYSTEM_CPPFLAGS) $(DECODER_CPPFLAGS) $(PROFILER_CPPFLAGS)
AM_CFLAGS = -std=c11 -pthread -fvisibility=hidden $(WARNING_CFLAGS)

# Stand-ins for Mono's files, kept apart so that they never replace them.
compatdir = $(pkglibdir)/compat

bin_PROGRAMS =
compat_PROGRAMS =
noinst_LIBRARIES =
noinst_LTLIBRARIES =
noinst_DATA =
CLEANFILES =
EXTRA_DIST = CHANGELOG.md LICENSE README.md autogen.sh debian docs examples scripts \
	.clang-format .clang-tidy .shellcheckrc decoder/.clang-tidy runtime_stub/.clang-tidy tests/.clang-tidy

# Defines the shell function `embed NAME`, which prints its input as a C array with a 0 at the end.
EMBED = embed() { echo "const unsigned char $$1[] = {"; od -An -v -tu1 | sed 's/[0-9][0-9]*/&,/g'; echo '0};'; }

include format/Makefile.inc
include arch/Makefile.inc
include profiler/Makefile.inc
include profiler/adapters/hook/Makefile.inc
include runtime_stub/Makefile.inc
include decoder/Makefile.inc
include decoder/page/Makefile.inc
include help/Makefile.inc
include tests/c_programs.inc
include tests/Makefile.inc

# The folders stay if something else is in them.
uninstall-hook:
	rmdir '$(DESTDIR)$(compatdir)' '$(DESTDIR)$(pkglibdir)' 2> /dev/null || true

.PHONY: print-lint-flags
print-lint-flags:
	@echo -I$(abs_builddir) -idirafter $(abs_srcdir)/include $(SYSTEM_CPPFLAGS) \
		$(DECODER_CPPFLAGS) $(PROFILER_CPPFLAGS)

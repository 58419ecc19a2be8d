AC_PREREQ([2.69])
AC_INIT([logprof], [0.1.0])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([build-aux/m4])
AC_CONFIG_SRCDIR([format/events.h])
AC_CONFIG_HEADERS([config.h])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CANONICAL_HOST

AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall])
AM_SILENT_RULES([yes])
AC_PROG_CC
AC_USE_SYSTEM_EXTENSIONS
AC_SYS_LARGEFILE
AM_PROG_AR
AC_SUBST([ARFLAGS], [cr])
AC_PROG_AWK
AC_PROG_LN_S
LT_INIT([disable-static])
PKG_PROG_PKG_CONFIG

AS_CASE([$prefix$exec_prefix$bindir$libdir], [*" "*],
    [AC_MSG_ERROR([libtool cannot install to a path with a space; install to another --prefix, and then move that folder])])

AC_ARG_ENABLE([recorder],
    [AS_HELP_STRING([--disable-recorder], [build only the decoder, which reads logs; needs neither libunwind nor Mono])],
    [], [enable_recorder=yes])
AC_ARG_ENABLE([decoder],
    [AS_HELP_STRING([--disable-decoder], [leave out the logprof command; with --without-mono, needs no GLib])],
    [], [enable_decoder=yes])
AC_ARG_WITH([mono],
    [AS_HELP_STRING([--without-mono], [build the recorder without its Mono adapter and logprof-stub; needs no Mono headers])],
    [], [with_mono=$enable_recorder])
AS_CASE([$enable_recorder:$enable_decoder:$with_mono],
    [no:no:*], [AC_MSG_ERROR([--disable-recorder and --disable-decoder leave nothing to build; give only one])],
    [no:*:yes], [AC_MSG_ERROR([--with-mono needs the recorder; leave out --disable-recorder])])

dnl LOGPROF_PART(NAME, SWITCH, VALUE): WITH_NAME for make and for C, and a word in $PARTS for the tests.
AC_DEFUN([LOGPROF_PART],
    [AS_CASE([$3], [yes], [built=1 PARTS="$PARTS m4_tolower([$1])"], [no], [built=0],
        [AC_MSG_ERROR([$2 takes yes or no, not '$3'])])
    AM_CONDITIONAL([WITH_$1], [test $built = 1])
    AC_DEFINE_UNQUOTED([WITH_$1], [$built], [1 if this part is built, else 0.])])

AC_SUBST([PARTS], [""])
LOGPROF_PART([RECORDER], [--enable-recorder], [$enable_recorder])
LOGPROF_PART([DECODER], [--enable-decoder], [$enable_decoder])
LOGPROF_PART([MONO], [--with-mono], [$with_mono])

dnl LOGPROF_REQUIRE(VARIABLE, MODULES, DEBIAN-PACKAGE, FEDORA-PACKAGE, [SWITCHES-THAT-AVOID-IT])
AC_DEFUN([LOGPROF_REQUIRE],
    [PKG_CHECK_MODULES([$1], [$2], [],
        [AC_MSG_ERROR([$2 is missing; install $3 (Debian, Ubuntu) or $4 (Fedora, RHEL)m4_ifval([$5], [[, or configure with $5]])])])])

LOGPROF_REQUIRE([ZSTD], [libzstd >= 1.4], [libzstd-dev], [libzstd-devel])
LOGPROF_REQUIRE([ZLIB], [zlib], [zlib1g-dev], [zlib-devel])
AS_IF([test $enable_recorder = yes],
    [LOGPROF_REQUIRE([UNWIND], [libunwind-generic], [libunwind-dev], [libunwind-devel], [--disable-recorder])])
AS_IF([test $enable_decoder = yes || test $with_mono = yes],
    [LOGPROF_REQUIRE([GLIB], [glib-2.0 >= 2.68], [libglib2.0-dev], [glib2-devel], [--disable-decoder --without-mono])])
AS_IF([test $enable_decoder = yes],
    [LOGPROF_REQUIRE([JSON], [json-glib-1.0 gio-2.0], [libjson-glib-dev], [json-glib-devel], [--disable-decoder])
    LOGPROF_REQUIRE([DW], [libdw], [libdw-dev], [elfutils-devel], [--disable-decoder])])
AS_IF([test $with_mono = yes],
    [LOGPROF_REQUIRE([MONO], [mono-2], [libmono-2.0-dev], [mono-devel], [--without-mono])])

# Other projects' headers are not held to our warnings.
SYSTEM_CPPFLAGS=$(echo " $ZSTD_CFLAGS $ZLIB_CFLAGS" | sed 's/ -I/ -isystem /g')
PROFILER_CPPFLAGS=$(echo " $UNWIND_CFLAGS $MONO_CFLAGS" | sed 's/ -I/ -isystem /g')
DECODER_CPPFLAGS=$(echo " $GLIB_CFLAGS $JSON_CFLAGS $DW_CFLAGS" | sed 's/ -I/ -isystem /g')
AC_SUBST([SYSTEM_CPPFLAGS])
AC_SUBST([PROFILER_CPPFLAGS])
AC_SUBST([DECODER_CPPFLAGS])

AC_ARG_ENABLE([generic-arch],
    [AS_HELP_STRING([--enable-generic-arch], [use the portable back end even on a CPU with its own])])
AS_CASE([$enable_generic_arch:$host_cpu],
    [yes:*], [ARCH=generic],
    [*:x86_64 | *:s390x | *:aarch64], [ARCH=$host_cpu],
    [ARCH=generic])
AC_SUBST([ARCH])
AM_CONDITIONAL([ARCH_X86_64], [test $ARCH = x86_64])
AM_CONDITIONAL([ARCH_S390X], [test $ARCH = s390x])
AM_CONDITIONAL([ARCH_AARCH64], [test $ARCH = aarch64])
AM_CONDITIONAL([ARCH_GENERIC], [test $ARCH = generic])
AM_CONDITIONAL([CPU_X86_64], [test $host_cpu = x86_64])
AM_CONDITIONAL([CPU_AARCH64], [test $host_cpu = aarch64])
AC_DEFINE_UNQUOTED([ARCH_NAME], ["$host_cpu"], [The CPU, as logs name it.])
AC_DEFINE_UNQUOTED([ARCH_CONFIGURED_HEADER], ["arch/$ARCH/cpu.h"], [The inline part of the back end.])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wundef -Wvla -Wwrite-strings"
WARNING_CFLAGS="$WARNING_CFLAGS -Wstrict-prototypes -Wmissing-prototypes -Wpointer-arith"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

AC_ARG_VAR([CSC], [the C# compiler for the managed hook, such as mcs or Mono's csc])
AC_CHECK_PROGS([CSC], [mcs csc])
AS_IF([test $enable_recorder = yes && test -z "$CSC"],
    [AC_MSG_WARN([there is no C@%:@ compiler, so this build will not record ASP.NET Core's requests or awaits; install mono-mcs (Debian, Ubuntu) or mono-core (Fedora)])])
AS_IF([test "$enable_werror" = yes], [CSC_WARNING_FLAGS="-warn:4 -warnaserror+"])
AC_SUBST([CSC_WARNING_FLAGS])

AC_ARG_ENABLE([libfuzzer], [AS_HELP_STRING([--enable-libfuzzer], [link the fuzz targets with libFuzzer])])
AM_CONDITIONAL([LIBFUZZER], [test "$enable_libfuzzer" = yes])

AC_ARG_VAR([EMULATOR], [command prefix with which the tests run programs for another CPU])
AC_ARG_VAR([MONO], [the Mono runtime that the tests use])
AC_ARG_VAR([MCS], [the C# compiler that the tests use])
AC_ARG_VAR([DOTNET], [the dotnet command, of an SDK, that the tests use])
AC_PATH_PROG([DOTNET], [dotnet])
AC_PATH_PROG([MONO], [mono])
AC_PATH_PROG([MCS], [mcs])
AS_IF([test $with_mono = no], [MONO= MCS=])
AC_SUBST([MCS_EXE], ["${MCS%/bin/*}/lib/mono/4.5/mcs.exe"])
AM_CONDITIONAL([EMULATED], [test -n "$EMULATOR"])
AM_CONDITIONAL([HAVE_MCS], [test -n "$MCS"])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT

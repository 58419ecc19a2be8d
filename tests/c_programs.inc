# The tests, helpers and fuzz targets that are written in C. To add one, write tests/FOLDER/NAME.c and add
# tests/FOLDER/NAME to the list for the parts that it needs. A fuzz target also needs seeds, in tests/fuzz/seeds.sh.

check_PROGRAMS = $(UNIT_TESTS)

# Every unit test uses GLib, which a build without the decoder may lack.
if WITH_DECODER
UNIT_TESTS = \
	tests/unit/awaits \
	tests/unit/clr_gc_pairing \
	tests/unit/clr_payloads \
	tests/unit/command_line \
	tests/unit/findings \
	tests/unit/gate \
	tests/unit/heap_graph \
	tests/unit/heap_paths \
	tests/unit/mlpd_shots \
	tests/unit/names \
	tests/unit/namesakes \
	tests/unit/source_names \
	tests/unit/perf_readers \
	tests/unit/pool_load \
	tests/unit/reader \
	tests/unit/requests \
	tests/unit/requests_findings \
	tests/unit/requests_limits \
	tests/unit/route_views \
	tests/unit/symbol_files
if WITH_RECORDER
UNIT_TESTS += \
	tests/unit/cpu_quota \
	tests/unit/embedding \
	tests/unit/id_map \
	tests/unit/operations \
	tests/unit/inlining \
	tests/unit/options \
	tests/unit/restart \
	tests/unit/time_pool
check_PROGRAMS += \
	tests/helpers/image_host
if ARCH_S390X
UNIT_TESTS += tests/unit/s390x_rules
endif
if ARCH_AARCH64
UNIT_TESTS += tests/unit/aarch64_rules
SMOKE_HELPERS = tests/helpers/arm64_unwind_codes
check_PROGRAMS += $(SMOKE_HELPERS)
endif
endif
if WITH_MONO
check_PROGRAMS += \
	tests/fuzz/bundle \
	tests/fuzz/clr_events \
	tests/fuzz/log \
	tests/fuzz/mdb \
	tests/fuzz/mlpd \
	tests/fuzz/options \
	tests/fuzz/pe \
	tests/fuzz/perf_files \
	tests/fuzz/portable_pdb \
	tests/fuzz/r2r_map \
	tests/fuzz/tail \
	tests/fuzz/windows_pdb \
	tests/helpers/unpack
endif
endif

if WITH_RECORDER
check_PROGRAMS += \
	tests/helpers/emitter \
	tests/helpers/namer
endif

# Each of those programs is linked with every archive of the build, and the linker takes what it uses. So only a fuzz
# target, which has no main() of its own, gets that of replay.c.
LDADD =
if WITH_DECODER
LDADD += tests/libfuzz.a tests/libservice.a libpage.a $(DECODER_LIBS)
check_LIBRARIES = tests/libfuzz.a tests/libservice.a
tests_libservice_a_SOURCES = tests/unit/simulated_service.c tests/unit/simulated_service.h
tests_libfuzz_a_SOURCES = tests/fuzz/fuzz.c tests/fuzz/fuzz.h tests/fuzz/symbol_files.c tests/fuzz/symbol_files.h
if LIBFUZZER
AM_LDFLAGS = $$(test $(@D) != tests/fuzz || echo -fsanitize=fuzzer)
else
tests_libfuzz_a_SOURCES += tests/fuzz/replay.c
endif
endif
if WITH_RECORDER
LDADD += libprofiler.la
endif

# LDADD is the default for the product's programs too, and this one must link with nothing.
module_compat_libmono_profiler_log_so_LDADD =

# Modules that Mono loads in the tests and the benchmark.
if WITH_DECODER
if WITH_MONO
EXTRA_DIST += tests/helpers/ReadMdb.cs tests/helpers/ReadPdb.cs tests/programs/Located.cs \
	tests/helpers/Bundle.cs tests/programs/Overloads.cs tests/programs/Versions.cs

# -rpath makes libtool build a shared object although it is never installed.
TEST_MODULE_LDFLAGS = -module -avoid-version -rpath /nowhere
check_LTLIBRARIES = tests/libmono-profiler-oracle.la tests/libmono-profiler-late.la
tests_libmono_profiler_oracle_la_SOURCES = tests/helpers/walk_oracle.c
tests_libmono_profiler_oracle_la_LDFLAGS = $(TEST_MODULE_LDFLAGS)
tests_libmono_profiler_oracle_la_LIBADD = $(GLIB_LIBS)
tests_libmono_profiler_late_la_SOURCES = tests/helpers/late_report.c
tests_libmono_profiler_late_la_LDFLAGS = $(TEST_MODULE_LDFLAGS)

EXTRA_LTLIBRARIES = tests/libmono-profiler-floor.la tests/libmono-profiler-pauses.la
CLEANFILES += $(EXTRA_LTLIBRARIES)
tests_libmono_profiler_floor_la_SOURCES = tests/bench/floor.c
tests_libmono_profiler_floor_la_LDFLAGS = $(TEST_MODULE_LDFLAGS)
tests_libmono_profiler_pauses_la_SOURCES = tests/bench/pauses.c
tests_libmono_profiler_pauses_la_LDFLAGS = $(TEST_MODULE_LDFLAGS)
endif
endif

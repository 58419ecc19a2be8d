# The tests, helpers and fuzz targets that are written in C.

# All use GLib, which a build without the decoder may lack.
if WITH_DECODER
UNIT_TESTS = tests/unit/command_line tests/unit/heap_graph tests/unit/mlpd_shots tests/unit/names tests/unit/perf_readers \
	tests/unit/reader tests/unit/symbol_files
if WITH_RECORDER
UNIT_TESTS += tests/unit/embedding tests/unit/id_map tests/unit/options tests/unit/clr_payloads
endif
endif

check_PROGRAMS = $(UNIT_TESTS)
TEST_CPPFLAGS = $(AM_CPPFLAGS) $(DECODER_CPPFLAGS) $(PROFILER_CPPFLAGS)
tests_unit_command_line_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_command_line_LDADD = $(DECODER_LIBS)
tests_unit_embedding_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_embedding_LDADD = libprofiler.la $(DECODER_LIBS)
tests_unit_heap_graph_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_heap_graph_LDADD = $(DECODER_LIBS)
tests_unit_id_map_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_id_map_LDADD = libprofiler.la $(GLIB_LIBS)
tests_unit_mlpd_shots_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_mlpd_shots_LDADD = $(DECODER_LIBS)
tests_unit_names_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_names_LDADD = $(DECODER_LIBS)
tests_unit_perf_readers_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_perf_readers_LDADD = $(DECODER_LIBS)
tests_unit_options_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_options_LDADD = libprofiler.la $(GLIB_LIBS)
tests_unit_clr_payloads_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_clr_payloads_LDADD = libprofiler.la $(GLIB_LIBS)
tests_unit_reader_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_reader_LDADD = $(DECODER_LIBS)
tests_unit_symbol_files_CPPFLAGS = $(TEST_CPPFLAGS)
tests_unit_symbol_files_LDADD = $(DECODER_LIBS)

if WITH_RECORDER
check_PROGRAMS += tests/helpers/emitter tests/helpers/namer
if WITH_DECODER
check_PROGRAMS += tests/helpers/image_host
endif
endif
tests_helpers_image_host_CPPFLAGS = $(TEST_CPPFLAGS)
tests_helpers_image_host_LDADD = libprofiler.la $(GLIB_LIBS)
tests_helpers_emitter_LDADD = libprofiler.la
tests_helpers_namer_LDADD = libprofiler.la

# The rest serves tests that need every part.
if WITH_DECODER
if WITH_MONO
EXTRA_DIST += tests/helpers/ReadMdb.cs tests/helpers/ReadPdb.cs tests/programs/Located.cs

# -rpath makes libtool build a shared object although it is never installed.
check_LTLIBRARIES = tests/libmono-profiler-oracle.la
tests_libmono_profiler_oracle_la_SOURCES = tests/helpers/walk_oracle.c
tests_libmono_profiler_oracle_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libmono_profiler_oracle_la_LDFLAGS = -module -avoid-version -rpath /nowhere
tests_libmono_profiler_oracle_la_LIBADD = $(GLIB_LIBS)

EXTRA_LTLIBRARIES = tests/libmono-profiler-floor.la tests/libmono-profiler-pauses.la
CLEANFILES += $(EXTRA_LTLIBRARIES)
tests_libmono_profiler_floor_la_SOURCES = tests/bench/floor.c
tests_libmono_profiler_floor_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libmono_profiler_floor_la_LDFLAGS = $(tests_libmono_profiler_oracle_la_LDFLAGS)
tests_libmono_profiler_pauses_la_SOURCES = tests/bench/pauses.c
tests_libmono_profiler_pauses_la_CPPFLAGS = $(TEST_CPPFLAGS)
tests_libmono_profiler_pauses_la_LDFLAGS = $(tests_libmono_profiler_oracle_la_LDFLAGS)

check_PROGRAMS += tests/fuzz/log tests/fuzz/mlpd tests/fuzz/options tests/fuzz/perf_files tests/fuzz/tail tests/helpers/unpack
check_LIBRARIES = tests/libfuzz.a
tests_libfuzz_a_SOURCES = tests/fuzz/fuzz.c tests/fuzz/fuzz.h
tests_libfuzz_a_CPPFLAGS = $(TEST_CPPFLAGS)
FUZZ_LIBS = tests/libfuzz.a libpage.a $(DECODER_LIBS)
if LIBFUZZER
FUZZ_ENGINE = -fsanitize=fuzzer
else
tests_libfuzz_a_SOURCES += tests/fuzz/replay.c
endif
tests_fuzz_log_CPPFLAGS = $(TEST_CPPFLAGS)
tests_fuzz_log_LDFLAGS = $(FUZZ_ENGINE)
tests_fuzz_log_LDADD = $(FUZZ_LIBS)
tests_fuzz_mlpd_CPPFLAGS = $(TEST_CPPFLAGS)
tests_fuzz_mlpd_LDFLAGS = $(FUZZ_ENGINE)
tests_fuzz_mlpd_LDADD = $(FUZZ_LIBS)
tests_fuzz_options_CPPFLAGS = $(TEST_CPPFLAGS)
tests_fuzz_options_LDFLAGS = $(FUZZ_ENGINE)
tests_fuzz_options_LDADD = libprofiler.la $(FUZZ_LIBS)
tests_fuzz_perf_files_CPPFLAGS = $(TEST_CPPFLAGS)
tests_fuzz_perf_files_LDFLAGS = $(FUZZ_ENGINE)
tests_fuzz_perf_files_LDADD = $(FUZZ_LIBS)
tests_fuzz_tail_CPPFLAGS = $(TEST_CPPFLAGS)
tests_fuzz_tail_LDFLAGS = $(FUZZ_ENGINE)
tests_fuzz_tail_LDADD = $(FUZZ_LIBS)
tests_helpers_unpack_CPPFLAGS = $(TEST_CPPFLAGS)
tests_helpers_unpack_LDADD = libformat.la $(GLIB_LIBS)

check_PROGRAMS += tests/fuzz/mdb tests/fuzz/pe tests/fuzz/portable_pdb tests/fuzz/r2r_map tests/fuzz/windows_pdb
tests_libfuzz_a_SOURCES += tests/fuzz/symbol_files.c tests/fuzz/symbol_files.h
tests_fuzz_mdb_CPPFLAGS = $(TEST_CPPFLAGS)
tests_fuzz_mdb_LDFLAGS = $(FUZZ_ENGINE)
tests_fuzz_mdb_LDADD = $(FUZZ_LIBS)
tests_fuzz_pe_CPPFLAGS = $(TEST_CPPFLAGS)
tests_fuzz_pe_LDFLAGS = $(FUZZ_ENGINE)
tests_fuzz_pe_LDADD = $(FUZZ_LIBS)
tests_fuzz_portable_pdb_CPPFLAGS = $(TEST_CPPFLAGS)
tests_fuzz_portable_pdb_LDFLAGS = $(FUZZ_ENGINE)
tests_fuzz_portable_pdb_LDADD = $(FUZZ_LIBS)
tests_fuzz_r2r_map_CPPFLAGS = $(TEST_CPPFLAGS)
tests_fuzz_r2r_map_LDFLAGS = $(FUZZ_ENGINE)
tests_fuzz_r2r_map_LDADD = $(FUZZ_LIBS)
tests_fuzz_windows_pdb_CPPFLAGS = $(TEST_CPPFLAGS)
tests_fuzz_windows_pdb_LDFLAGS = $(FUZZ_ENGINE)
tests_fuzz_windows_pdb_LDADD = $(FUZZ_LIBS)
endif WITH_MONO
endif WITH_DECODER

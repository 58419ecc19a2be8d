# The recorder and its adapters, apart from the shared object so that tests can reach inside.
libprofiler_la_SOURCES = \
	profiler/agent.c \
	profiler/agent.h \
	profiler/allocations.c \
	profiler/allocations.h \
	profiler/array.h \
	profiler/ascii.h \
	profiler/call_clock.c \
	profiler/call_clock.h \
	profiler/calls.c \
	profiler/calls.h \
	profiler/callspec.c \
	profiler/callspec.h \
	profiler/clock.c \
	profiler/clock.h \
	profiler/code_events.c \
	profiler/code_map.c \
	profiler/code_map.h \
	profiler/compile_timer.c \
	profiler/compile_timer.h \
	profiler/compiler.h \
	profiler/control/actions.c \
	profiler/control/actions.h \
	profiler/control/server.c \
	profiler/control/server.h \
	profiler/coreclr/api.h \
	profiler/coreclr/boxing.c \
	profiler/coreclr/boxing.h \
	profiler/coreclr/calls.c \
	profiler/coreclr/collectible_classes.c \
	profiler/coreclr/collectible_classes.h \
	profiler/coreclr/collector.c \
	profiler/coreclr/compiler.c \
	profiler/coreclr/entry.c \
	profiler/coreclr/event_pipe.c \
	profiler/coreclr/event_pipe.h \
	profiler/coreclr/faults.c \
	profiler/coreclr/faults.h \
	profiler/coreclr/forced_gc.c \
	profiler/coreclr/forced_gc.h \
	profiler/coreclr/heap_ranges.c \
	profiler/coreclr/heap_ranges.h \
	profiler/coreclr/hooked_methods.c \
	profiler/coreclr/hooked_methods.h \
	profiler/coreclr/id_tree.h \
	profiler/coreclr/il_patches.c \
	profiler/coreclr/il_patches.h \
	profiler/coreclr/layouts.c \
	profiler/coreclr/layouts.h \
	profiler/coreclr/listeners.h \
	profiler/coreclr/metadata.c \
	profiler/coreclr/metadata.h \
	profiler/coreclr/modules.c \
	profiler/coreclr/modules.h \
	profiler/coreclr/names.c \
	profiler/coreclr/names.h \
	profiler/coreclr/objects.c \
	profiler/coreclr/payloads.c \
	profiler/coreclr/payloads.h \
	profiler/coreclr/precompiled.c \
	profiler/coreclr/precompiled.h \
	profiler/coreclr/shot_objects.c \
	profiler/coreclr/shot_objects.h \
	profiler/coreclr/shots.c \
	profiler/coreclr/shots.h \
	profiler/coreclr/signatures.c \
	profiler/coreclr/signatures.h \
	profiler/coreclr/statics.c \
	profiler/coreclr/statics.h \
	profiler/coreclr/text.c \
	profiler/coreclr/text.h \
	profiler/coreclr/threads.c \
	profiler/coreclr/threads.h \
	profiler/coreclr/types.c \
	profiler/coreclr/types.h \
	profiler/default_actions.c \
	profiler/default_actions.h \
	profiler/ending.c \
	profiler/ending.h \
	profiler/epoch.c \
	profiler/epoch.h \
	profiler/events.h \
	profiler/guess.c \
	profiler/guess.h \
	profiler/heap/collection.c \
	profiler/heap/collection.h \
	profiler/heap/origins.c \
	profiler/heap/origins.h \
	profiler/heap/schedule.c \
	profiler/heap/schedule.h \
	profiler/helper_thread.c \
	profiler/helper_thread.h \
	profiler/housekeeper.c \
	profiler/housekeeper.h \
	profiler/id_map.c \
	profiler/id_map.h \
	profiler/ids.c \
	profiler/ids.h \
	profiler/image_events.c \
	profiler/images.c \
	profiler/images.h \
	profiler/imports.c \
	profiler/imports.h \
	profiler/library.c \
	profiler/library.h \
	profiler/log/archive.c \
	profiler/log/archive.h \
	profiler/log/carry.c \
	profiler/log/carry.h \
	profiler/log/destination.c \
	profiler/log/destination.h \
	profiler/log/earlier_logs.c \
	profiler/log/earlier_logs.h \
	profiler/log/log_file.c \
	profiler/log/log_file.h \
	profiler/log/mlpd_file.c \
	profiler/log/mlpd_file.h \
	profiler/log/named_file.c \
	profiler/log/named_file.h \
	profiler/log/output_name.c \
	profiler/log/output_name.h \
	profiler/log/pieces.c \
	profiler/log/pieces.h \
	profiler/log/rotation.c \
	profiler/log/rotation.h \
	profiler/log/sink.h \
	profiler/log/stale_tails.c \
	profiler/log/stale_tails.h \
	profiler/log/tail.c \
	profiler/log/tail.h \
	profiler/log/writer.c \
	profiler/log/writer.h \
	profiler/logprof.c \
	profiler/message.c \
	profiler/message.h \
	profiler/named.c \
	profiler/named.h \
	profiler/native_rule.c \
	profiler/native_rule.h \
	profiler/option_list.c \
	profiler/option_list.h \
	profiler/options.c \
	profiler/options.h \
	profiler/output.c \
	profiler/output.h \
	profiler/perf/jitdump.c \
	profiler/perf/jitdump.h \
	profiler/perf/perf_files.c \
	profiler/perf/perf_files.h \
	profiler/pool.c \
	profiler/pool.h \
	profiler/process.c \
	profiler/process.h \
	profiler/process_events.c \
	profiler/quiet_signals.c \
	profiler/quiet_signals.h \
	profiler/record_list.c \
	profiler/record_list.h \
	profiler/recorder.c \
	profiler/recorder.h \
	profiler/rules.c \
	profiler/rules.h \
	profiler/runtime.h \
	profiler/runtime_loan.h \
	profiler/sampling/capture.c \
	profiler/sampling/capture.h \
	profiler/sampling/frames.c \
	profiler/sampling/frames.h \
	profiler/sampling/sampler.c \
	profiler/sampling/sampler.h \
	profiler/sampling/timer_signal.c \
	profiler/sampling/timer_signal.h \
	profiler/sampling/timers.c \
	profiler/sampling/timers.h \
	profiler/sampling/walk.c \
	profiler/sampling/walk.h \
	profiler/sampling/wall_clock.c \
	profiler/sampling/wall_clock.h \
	profiler/settings.c \
	profiler/settings.h \
	profiler/signal_chain.c \
	profiler/signal_chain.h \
	profiler/stack_cache.h \
	profiler/stream.c \
	profiler/stream.h \
	profiler/switches.c \
	profiler/switches.h \
	profiler/tame_libunwind.c \
	profiler/tame_libunwind.h \
	profiler/thread.c \
	profiler/thread.h \
	profiler/thread_events.c \
	profiler/unwind.c \
	profiler/unwind.h
MONO_ADAPTER = \
	profiler/mono/api.c \
	profiler/mono/api.h \
	profiler/mono/calls.c \
	profiler/mono/collector.c \
	profiler/mono/compiler.c \
	profiler/mono/counters.c \
	profiler/mono/counters.h \
	profiler/mono/earlier_code.c \
	profiler/mono/earlier_code.h \
	profiler/mono/fields.c \
	profiler/mono/fields.h \
	profiler/mono/heap.c \
	profiler/mono/heap.h \
	profiler/mono/init.c \
	profiler/mono/init.h \
	profiler/mono/layouts.c \
	profiler/mono/layouts.h \
	profiler/mono/lines.c \
	profiler/mono/lines.h \
	profiler/mono/listeners.h \
	profiler/mono/loader.c \
	profiler/mono/metadata.c \
	profiler/mono/metadata.h \
	profiler/mono/objects.c \
	profiler/mono/overflow.c \
	profiler/mono/overflow.h \
	profiler/mono/regions.c \
	profiler/mono/regions.h \
	profiler/stock/entry.c \
	profiler/stock/entry.h \
	profiler/stock/managed.c \
	profiler/stock/managed.h \
	profiler/stock/options.c \
	profiler/stock/options.h \
	profiler/stock/port.c \
	profiler/stock/port.h
libprofiler_la_CPPFLAGS = $(AM_CPPFLAGS) $(PROFILER_CPPFLAGS)
libprofiler_la_LIBADD = libarch.la libformat.la $(UNWIND_LIBS) -lm

# now: a signal handler must not meet the lazy binder. nodelete: threads outlive a dlclose().
liblogprof_la_SOURCES =
liblogprof_la_LIBADD = libprofiler.la
liblogprof_la_LDFLAGS = -version-info 0:0:0 -export-symbols-regex '^(logprof_|mono_profiler_init_|DllGetClassObject$$)' \
	 -Wl,-z,now -Wl,-z,nodelete

# Its paths lead from its own folder, so an installed tree can be moved.
pkgconfigdir = $(libdir)/pkgconfig
EXTRA_DIST += profiler/logprof.pc.in
CLEANFILES += profiler/logprof.pc
profiler/logprof.pc: profiler/logprof.pc.in Makefile
	$(AM_V_GEN)from_here() { realpath -sm --relative-to='$(pkgconfigdir)' "$$1"; }; $(MKDIR_P) $(@D) && \
	sed -e "s|%prefix%|$$(from_here '$(prefix)/')|; s|%libdir%|$$(from_here '$(libdir)')|" \
		-e "s|%includedir%|$$(from_here '$(includedir)')|; s|%version%|$(VERSION)|" $(srcdir)/profiler/logprof.pc.in > $@

# Mono finds the library under this name. The link in $(pkglibdir), alone in its folder, is for `logprof record`.
MODULE = libmono-profiler-logprof.so
LIBRARY_SONAME = liblogprof.so.0

CLEANFILES += module/$(MODULE)
module/$(MODULE): liblogprof.la
	$(AM_V_GEN)$(MKDIR_P) module && $(LN_S) -f ../.libs/$(LIBRARY_SONAME) $@

# The stand-in for Mono's own module. It is built as a plain file, to lie beside the link as it does once installed.
module_compat_libmono_profiler_log_so_SOURCES = profiler/stock/stand_in.c
module_compat_libmono_profiler_log_so_CFLAGS = $(AM_CFLAGS) -fPIC
module_compat_libmono_profiler_log_so_LDFLAGS = -XCClinker -shared

if WITH_RECORDER
noinst_LTLIBRARIES += libprofiler.la
noinst_DATA += module/$(MODULE)
lib_LTLIBRARIES = liblogprof.la
include_HEADERS = profiler/logprof.h
pkgconfig_DATA = profiler/logprof.pc

install-data-hook:
	$(MKDIR_P) '$(DESTDIR)$(pkglibdir)'
	$(LN_S) -f ../$(LIBRARY_SONAME) '$(DESTDIR)$(pkglibdir)/$(MODULE)'

uninstall-local:
	rm -f '$(DESTDIR)$(libdir)/$(MODULE)' '$(DESTDIR)$(pkglibdir)/$(MODULE)'
endif

if WITH_MONO
libprofiler_la_SOURCES += $(MONO_ADAPTER)
compat_PROGRAMS += module/compat/libmono-profiler-log.so

install-exec-hook:
	$(LN_S) -f $(LIBRARY_SONAME) '$(DESTDIR)$(libdir)/$(MODULE)'
endif

# The recorder and its adapters, apart from the shared object so that tests can reach inside.
libprofiler_la_SOURCES = \
	profiler/adapters/coreclr/api.h \
	profiler/adapters/coreclr/blocking_calls.c \
	profiler/adapters/coreclr/blocking_calls.h \
	profiler/adapters/coreclr/boxing.c \
	profiler/adapters/coreclr/boxing.h \
	profiler/adapters/coreclr/calls.c \
	profiler/adapters/coreclr/code_versions.h \
	profiler/adapters/coreclr/collectible_classes.c \
	profiler/adapters/coreclr/collectible_classes.h \
	profiler/adapters/coreclr/collectible_code.c \
	profiler/adapters/coreclr/collectible_code.h \
	profiler/adapters/coreclr/collector.c \
	profiler/adapters/coreclr/compiler.c \
	profiler/adapters/coreclr/composite_images.c \
	profiler/adapters/coreclr/composite_images.h \
	profiler/adapters/coreclr/contention.c \
	profiler/adapters/coreclr/contention.h \
	profiler/adapters/coreclr/entry.c \
	profiler/adapters/coreclr/event_pipe.c \
	profiler/adapters/coreclr/event_pipe.h \
	profiler/adapters/coreclr/exception_objects.c \
	profiler/adapters/coreclr/exception_objects.h \
	profiler/adapters/coreclr/faults.c \
	profiler/adapters/coreclr/faults.h \
	profiler/adapters/coreclr/feature_table.h \
	profiler/adapters/coreclr/features.c \
	profiler/adapters/coreclr/features.h \
	profiler/adapters/coreclr/forced_gc.c \
	profiler/adapters/coreclr/forced_gc.h \
	profiler/adapters/coreclr/heap_ranges.c \
	profiler/adapters/coreclr/heap_ranges.h \
	profiler/adapters/coreclr/hijacks.c \
	profiler/adapters/coreclr/hijacks.h \
	profiler/adapters/coreclr/hooked_methods.c \
	profiler/adapters/coreclr/hooked_methods.h \
	profiler/adapters/coreclr/id_tree.h \
	profiler/adapters/coreclr/il_calls.c \
	profiler/adapters/coreclr/il_calls.h \
	profiler/adapters/coreclr/il_code.c \
	profiler/adapters/coreclr/il_code.h \
	profiler/adapters/coreclr/il_offsets.c \
	profiler/adapters/coreclr/il_offsets.h \
	profiler/adapters/coreclr/il_patches.c \
	profiler/adapters/coreclr/il_patches.h \
	profiler/adapters/coreclr/inlined_code.c \
	profiler/adapters/coreclr/inlined_code.h \
	profiler/adapters/coreclr/layouts.c \
	profiler/adapters/coreclr/layouts.h \
	profiler/adapters/coreclr/lock_class.c \
	profiler/adapters/coreclr/lock_class.h \
	profiler/adapters/coreclr/managed_hook.c \
	profiler/adapters/coreclr/managed_hook.h \
	profiler/adapters/coreclr/metadata.c \
	profiler/adapters/coreclr/metadata.h \
	profiler/adapters/coreclr/module_events.c \
	profiler/adapters/coreclr/modules.c \
	profiler/adapters/coreclr/modules.h \
	profiler/adapters/coreclr/names.c \
	profiler/adapters/coreclr/names.h \
	profiler/adapters/coreclr/objects.c \
	profiler/adapters/coreclr/outside_callbacks.c \
	profiler/adapters/coreclr/outside_callbacks.h \
	profiler/adapters/coreclr/pointer_types.c \
	profiler/adapters/coreclr/pointer_types.h \
	profiler/adapters/coreclr/precompiled.c \
	profiler/adapters/coreclr/precompiled.h \
	profiler/adapters/coreclr/raised_lately.c \
	profiler/adapters/coreclr/raised_lately.h \
	profiler/adapters/coreclr/recordings.c \
	profiler/adapters/coreclr/recordings.h \
	profiler/adapters/coreclr/shot_objects.c \
	profiler/adapters/coreclr/shot_objects.h \
	profiler/adapters/coreclr/shots.c \
	profiler/adapters/coreclr/shots.h \
	profiler/adapters/coreclr/signatures.c \
	profiler/adapters/coreclr/signatures.h \
	profiler/adapters/coreclr/source_lines.c \
	profiler/adapters/coreclr/source_lines.h \
	profiler/adapters/coreclr/statics.c \
	profiler/adapters/coreclr/statics.h \
	profiler/adapters/coreclr/text.c \
	profiler/adapters/coreclr/text.h \
	profiler/adapters/coreclr/threads.c \
	profiler/adapters/coreclr/threads.h \
	profiler/adapters/coreclr/types.c \
	profiler/adapters/coreclr/types.h \
	profiler/adapters/coreclr/unwound_calls.c \
	profiler/adapters/coreclr/unwound_calls.h \
	profiler/adapters/embed/logprof.c \
	profiler/adapters/hook/calls.c \
	profiler/adapters/hook/hook.h \
	profiler/base/array.h \
	profiler/base/ascii.h \
	profiler/base/attributes.h \
	profiler/base/checked_fd.c \
	profiler/base/checked_fd.h \
	profiler/base/clock.c \
	profiler/base/clock.h \
	profiler/base/cpu_quota.c \
	profiler/base/cpu_quota.h \
	profiler/base/cpu_waits.c \
	profiler/base/cpu_waits.h \
	profiler/base/failure.h \
	profiler/base/helper_thread.c \
	profiler/base/helper_thread.h \
	profiler/base/id_map.c \
	profiler/base/id_map.h \
	profiler/base/imports.c \
	profiler/base/imports.h \
	profiler/base/library.c \
	profiler/base/library.h \
	profiler/base/line_server.c \
	profiler/base/line_server.h \
	profiler/base/memory.c \
	profiler/base/memory.h \
	profiler/base/message.c \
	profiler/base/message.h \
	profiler/base/pause_clock.c \
	profiler/base/pause_clock.h \
	profiler/base/process.c \
	profiler/base/process.h \
	profiler/base/quiet_signals.c \
	profiler/base/quiet_signals.h \
	profiler/base/random_id.h \
	profiler/base/signal_chain.c \
	profiler/base/signal_chain.h \
	profiler/base/thread_exit.h \
	profiler/base/utf16.c \
	profiler/base/utf16.h \
	profiler/buffers/pool.c \
	profiler/buffers/pool.h \
	profiler/buffers/stale_tails.c \
	profiler/buffers/stale_tails.h \
	profiler/buffers/stream.c \
	profiler/buffers/stream.h \
	profiler/buffers/tail.c \
	profiler/buffers/tail.h \
	profiler/core/archive.c \
	profiler/core/archive.h \
	profiler/core/code_map.c \
	profiler/core/code_map.h \
	profiler/core/epoch.c \
	profiler/core/epoch.h \
	profiler/core/ids.c \
	profiler/core/ids.h \
	profiler/core/images.c \
	profiler/core/images.h \
	profiler/core/inlining.c \
	profiler/core/inlining.h \
	profiler/core/operation_mark.h \
	profiler/core/operation_state.h \
	profiler/core/stack_cache.h \
	profiler/core/thread.c \
	profiler/core/thread.h \
	profiler/core/thread_registry.c \
	profiler/core/thread_registry.h \
	profiler/core/thread_state.h \
	profiler/core/tracking.c \
	profiler/core/tracking.h \
	profiler/events/allocations.c \
	profiler/events/allocations.h \
	profiler/events/async_spans.c \
	profiler/events/async_spans.h \
	profiler/events/awaits.c \
	profiler/events/awaits.h \
	profiler/events/call_clock.c \
	profiler/events/call_clock.h \
	profiler/events/calls.c \
	profiler/events/calls.h \
	profiler/events/code_events.c \
	profiler/events/compile_timer.c \
	profiler/events/compile_timer.h \
	profiler/events/events.h \
	profiler/events/image_events.c \
	profiler/events/operation_names.c \
	profiler/events/operation_names.h \
	profiler/events/operation_rows.c \
	profiler/events/operation_rows.h \
	profiler/events/operation_table.c \
	profiler/events/operation_table.h \
	profiler/events/operations.c \
	profiler/events/operations.h \
	profiler/events/process_events.c \
	profiler/events/thread_events.c \
	profiler/events/thread_pool.c \
	profiler/events/thread_pool.h \
	profiler/events/waits.c \
	profiler/events/waits.h \
	profiler/heap/collection.c \
	profiler/heap/collection.h \
	profiler/heap/origins.c \
	profiler/heap/origins.h \
	profiler/heap/schedule.c \
	profiler/heap/schedule.h \
	profiler/log/destination.c \
	profiler/log/destination.h \
	profiler/log/earlier_logs.c \
	profiler/log/earlier_logs.h \
	profiler/log/log_file.c \
	profiler/log/log_file.h \
	profiler/log/named_file.c \
	profiler/log/named_file.h \
	profiler/log/output_name.c \
	profiler/log/output_name.h \
	profiler/log/pieces.c \
	profiler/log/pieces.h \
	profiler/log/record_list.c \
	profiler/log/record_list.h \
	profiler/log/sink.h \
	profiler/log/writer.c \
	profiler/log/writer.h \
	profiler/options/callspec.c \
	profiler/options/callspec.h \
	profiler/options/option_list.c \
	profiler/options/option_list.h \
	profiler/options/option_table.h \
	profiler/options/options.c \
	profiler/options/options.h \
	profiler/options/settings.c \
	profiler/options/settings.h \
	profiler/perf/jitdump.c \
	profiler/perf/jitdump.h \
	profiler/perf/perf_files.c \
	profiler/perf/perf_files.h \
	profiler/runtime/metadata_copy.c \
	profiler/runtime/metadata_copy.h \
	profiler/runtime/runtime.h \
	profiler/runtime/runtime_guard.h \
	profiler/sampling/capture.c \
	profiler/sampling/capture.h \
	profiler/sampling/closed_libraries.c \
	profiler/sampling/closed_libraries.h \
	profiler/sampling/discovery.c \
	profiler/sampling/discovery.h \
	profiler/sampling/fault_watch.c \
	profiler/sampling/fault_watch.h \
	profiler/sampling/frames.c \
	profiler/sampling/frames.h \
	profiler/sampling/lock_holders.c \
	profiler/sampling/lock_holders.h \
	profiler/sampling/sampler.c \
	profiler/sampling/sampler.h \
	profiler/sampling/signal_frame.c \
	profiler/sampling/signal_frame.h \
	profiler/sampling/sleepers.c \
	profiler/sampling/sleepers.h \
	profiler/sampling/time_pool.c \
	profiler/sampling/time_pool.h \
	profiler/sampling/timer_signal.c \
	profiler/sampling/timer_signal.h \
	profiler/sampling/timers.c \
	profiler/sampling/timers.h \
	profiler/sampling/triggers.c \
	profiler/sampling/triggers.h \
	profiler/sampling/walk.c \
	profiler/sampling/walk.h \
	profiler/sampling/wall_clock.c \
	profiler/sampling/wall_clock.h \
	profiler/session/adapter.h \
	profiler/session/control_actions.c \
	profiler/session/control_actions.h \
	profiler/session/control_server.c \
	profiler/session/control_server.h \
	profiler/session/cpu_pressure.c \
	profiler/session/cpu_pressure.h \
	profiler/session/default_actions.c \
	profiler/session/default_actions.h \
	profiler/session/description.c \
	profiler/session/description.h \
	profiler/session/ending.c \
	profiler/session/ending.h \
	profiler/session/housekeeper.c \
	profiler/session/housekeeper.h \
	profiler/session/launch.c \
	profiler/session/launch.h \
	profiler/session/open_calls.c \
	profiler/session/open_calls.h \
	profiler/session/recorder.c \
	profiler/session/recorder.h \
	profiler/session/rotation.c \
	profiler/session/rotation.h \
	profiler/session/runtime_worker.c \
	profiler/session/runtime_worker.h \
	profiler/session/session.c \
	profiler/session/session.h \
	profiler/session/switches.c \
	profiler/session/switches.h \
	profiler/unwind/code_frames.c \
	profiler/unwind/code_frames.h \
	profiler/unwind/libunwind_setup.c \
	profiler/unwind/libunwind_setup.h \
	profiler/unwind/native_rule.c \
	profiler/unwind/native_rule.h \
	profiler/unwind/rules.c \
	profiler/unwind/rules.h \
	profiler/unwind/site_cache.c \
	profiler/unwind/site_cache.h \
	profiler/unwind/unwind.c \
	profiler/unwind/unwind.h
MONO_ADAPTER = \
	profiler/adapters/mono/api.c \
	profiler/adapters/mono/api.h \
	profiler/adapters/mono/blocking_calls.c \
	profiler/adapters/mono/blocking_calls.h \
	profiler/adapters/mono/calls.c \
	profiler/adapters/mono/collector.c \
	profiler/adapters/mono/compiler.c \
	profiler/adapters/mono/counters.c \
	profiler/adapters/mono/counters.h \
	profiler/adapters/mono/earlier_code.c \
	profiler/adapters/mono/earlier_code.h \
	profiler/adapters/mono/exceptions.c \
	profiler/adapters/mono/feature_table.h \
	profiler/adapters/mono/fields.c \
	profiler/adapters/mono/fields.h \
	profiler/adapters/mono/heap.c \
	profiler/adapters/mono/heap.h \
	profiler/adapters/mono/init.c \
	profiler/adapters/mono/init.h \
	profiler/adapters/mono/layouts.c \
	profiler/adapters/mono/layouts.h \
	profiler/adapters/mono/lines.c \
	profiler/adapters/mono/lines.h \
	profiler/adapters/mono/loader.c \
	profiler/adapters/mono/managed_hook.c \
	profiler/adapters/mono/managed_hook.h \
	profiler/adapters/mono/managed_lock.c \
	profiler/adapters/mono/managed_lock.h \
	profiler/adapters/mono/metadata.c \
	profiler/adapters/mono/metadata.h \
	profiler/adapters/mono/monitors.c \
	profiler/adapters/mono/objects.c \
	profiler/adapters/mono/overflow.c \
	profiler/adapters/mono/overflow.h \
	profiler/adapters/mono/regions.c \
	profiler/adapters/mono/regions.h \
	profiler/adapters/mono/sequence_points.c \
	profiler/adapters/mono/sequence_points.h \
	profiler/adapters/mono/shutdown.c \
	profiler/adapters/mono/shutdown.h \
	profiler/adapters/mono_log/entry.c \
	profiler/adapters/mono_log/entry.h \
	profiler/adapters/mono_log/managed.c \
	profiler/adapters/mono_log/managed.h \
	profiler/adapters/mono_log/mlpd_file.c \
	profiler/adapters/mono_log/mlpd_file.h \
	profiler/adapters/mono_log/options.c \
	profiler/adapters/mono_log/options.h \
	profiler/adapters/mono_log/port.c \
	profiler/adapters/mono_log/port.h
libprofiler_la_CPPFLAGS = $(AM_CPPFLAGS) $(PROFILER_CPPFLAGS)
libprofiler_la_LIBADD = libarch.la libformat.la $(UNWIND_LIBS) -lm

# now: a signal handler must not meet the lazy binder. nodelete: threads outlive a dlclose().
liblogprof_la_SOURCES =
liblogprof_la_LIBADD = libprofiler.la
liblogprof_la_LDFLAGS = -version-info 0:0:0 -export-symbols-regex '^(logprof_|mono_profiler_init_|DllGetClassObject$$)' \
	 -Wl,-z,now -Wl,-z,nodelete

# Its paths lead from its own folder, so an installed tree can be moved.
pkgconfigdir = $(libdir)/pkgconfig
EXTRA_DIST += profiler/adapters/embed/logprof.pc.in
CLEANFILES += profiler/logprof.pc
profiler/logprof.pc: profiler/adapters/embed/logprof.pc.in Makefile
	$(AM_V_GEN)from_here() { realpath -sm --relative-to='$(pkgconfigdir)' "$$1"; }; $(MKDIR_P) $(@D) && \
	sed -e "s|%prefix%|$$(from_here '$(prefix)/')|; s|%libdir%|$$(from_here '$(libdir)')|" \
		-e "s|%includedir%|$$(from_here '$(includedir)')|; s|%version%|$(VERSION)|" $(srcdir)/profiler/adapters/embed/logprof.pc.in > $@

# Mono finds the library under this name. The link in $(pkglibdir), alone in its folder, is for `logprof record`.
MODULE = libmono-profiler-logprof.so
LIBRARY_SONAME = liblogprof.so.0

CLEANFILES += module/$(MODULE)
module/$(MODULE): liblogprof.la
	$(AM_V_GEN)$(MKDIR_P) module && $(LN_S) -f ../.libs/$(LIBRARY_SONAME) $@

# The stand-in for Mono's own module. It is built as a plain file, to lie beside the link as it does once installed.
module_compat_libmono_profiler_log_so_SOURCES = profiler/adapters/mono_log/stand_in.c
module_compat_libmono_profiler_log_so_CFLAGS = $(AM_CFLAGS) -fPIC
module_compat_libmono_profiler_log_so_LDFLAGS = -XCClinker -shared

if WITH_RECORDER
noinst_LTLIBRARIES += libprofiler.la
noinst_DATA += module/$(MODULE)
lib_LTLIBRARIES = liblogprof.la
include_HEADERS = include/logprof.h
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

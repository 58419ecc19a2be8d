if WITH_DECODER
noinst_LIBRARIES += libdecoder.a
bin_PROGRAMS += logprof
compat_PROGRAMS += module/compat/mprof-report
endif

libdecoder_a_SOURCES = \
	decoder/analyses/activity.c \
	decoder/analyses/activity.h \
	decoder/analyses/call_tree.c \
	decoder/analyses/call_tree.h \
	decoder/analyses/caveats.c \
	decoder/analyses/caveats.h \
	decoder/analyses/comparison.c \
	decoder/analyses/comparison.h \
	decoder/analyses/counters.c \
	decoder/analyses/counters.h \
	decoder/analyses/details.c \
	decoder/analyses/details.h \
	decoder/analyses/filter.c \
	decoder/analyses/filter.h \
	decoder/analyses/gc_summary.c \
	decoder/analyses/gc_summary.h \
	decoder/analyses/handles.c \
	decoder/analyses/handles.h \
	decoder/analyses/kinds.c \
	decoder/analyses/kinds.h \
	decoder/analyses/profile.c \
	decoder/analyses/profile.h \
	decoder/analyses/ranking.c \
	decoder/analyses/ranking.h \
	decoder/analyses/segments.c \
	decoder/analyses/segments.h \
	decoder/analyses/stack_filter.c \
	decoder/analyses/stack_filter.h \
	decoder/analyses/subtrees.c \
	decoder/analyses/subtrees.h \
	decoder/analyses/thread_times.c \
	decoder/analyses/thread_times.h \
	decoder/analyses/timeline.c \
	decoder/analyses/timeline.h \
	decoder/heap/address_index.c \
	decoder/heap/address_index.h \
	decoder/heap/answers.c \
	decoder/heap/answers.h \
	decoder/heap/class_names.c \
	decoder/heap/class_names.h \
	decoder/heap/dominators.c \
	decoder/heap/dominators.h \
	decoder/heap/graph.c \
	decoder/heap/graph.h \
	decoder/heap/graph_builder.c \
	decoder/heap/graph_builder.h \
	decoder/heap/growth.c \
	decoder/heap/growth.h \
	decoder/heap/path.c \
	decoder/heap/path.h \
	decoder/heap/referrers.c \
	decoder/heap/referrers.h \
	decoder/heap/retained.c \
	decoder/heap/retained.h \
	decoder/heap/shapes.c \
	decoder/heap/shapes.h \
	decoder/heap/shots.c \
	decoder/heap/shots.h \
	decoder/heap/why.c \
	decoder/heap/why.h \
	decoder/mlpd/code.c \
	decoder/mlpd/code.h \
	decoder/mlpd/collections.c \
	decoder/mlpd/collections.h \
	decoder/mlpd/counters.c \
	decoder/mlpd/counters.h \
	decoder/mlpd/cursor.c \
	decoder/mlpd/cursor.h \
	decoder/mlpd/header.c \
	decoder/mlpd/header.h \
	decoder/mlpd/mlpd_log.c \
	decoder/mlpd/mlpd_log.h \
	decoder/mlpd/names.c \
	decoder/mlpd/names.h \
	decoder/mlpd/objects.c \
	decoder/mlpd/objects.h \
	decoder/mlpd/records.c \
	decoder/mlpd/records.h \
	decoder/mlpd/starts.h \
	decoder/mlpd/traces.c \
	decoder/mlpd/traces.h \
	decoder/mlpd/translator.c \
	decoder/mlpd/translator.h \
	decoder/mlpd/windows.c \
	decoder/mlpd/windows.h \
	decoder/model/catalog.c \
	decoder/model/catalog.h \
	decoder/model/error.h \
	decoder/model/event.h \
	decoder/model/input.c \
	decoder/model/input.h \
	decoder/model/limits.h \
	decoder/model/mlpd_facts.h \
	decoder/model/order.h \
	decoder/model/perf_record.c \
	decoder/model/perf_record.h \
	decoder/model/recording.c \
	decoder/model/recording.h \
	decoder/model/search_paths.h \
	decoder/model/tally.c \
	decoder/model/tally.h \
	decoder/outputs/chrome.c \
	decoder/outputs/chrome.h \
	decoder/outputs/diff_report.c \
	decoder/outputs/diff_report.h \
	decoder/outputs/dump.c \
	decoder/outputs/dump.h \
	decoder/outputs/escape.c \
	decoder/outputs/escape.h \
	decoder/outputs/export.h \
	decoder/outputs/folded.c \
	decoder/outputs/folded.h \
	decoder/outputs/frame_table.c \
	decoder/outputs/frame_table.h \
	decoder/outputs/json.c \
	decoder/outputs/json.h \
	decoder/outputs/json_gc.c \
	decoder/outputs/json_gc.h \
	decoder/outputs/json_heap.c \
	decoder/outputs/json_heap.h \
	decoder/outputs/json_parts.c \
	decoder/outputs/json_parts.h \
	decoder/outputs/json_report.c \
	decoder/outputs/json_report.h \
	decoder/outputs/mlpd_export.c \
	decoder/outputs/mlpd_export.h \
	decoder/outputs/names.c \
	decoder/outputs/names.h \
	decoder/outputs/output_file.c \
	decoder/outputs/output_file.h \
	decoder/outputs/path_text.c \
	decoder/outputs/path_text.h \
	decoder/outputs/pprof.c \
	decoder/outputs/pprof.h \
	decoder/outputs/report_view.h \
	decoder/outputs/speedscope.c \
	decoder/outputs/speedscope.h \
	decoder/outputs/symbols_json.c \
	decoder/outputs/symbols_json.h \
	decoder/outputs/symbols_text.c \
	decoder/outputs/symbols_text.h \
	decoder/outputs/text_gc.c \
	decoder/outputs/text_gc.h \
	decoder/outputs/text_heap.c \
	decoder/outputs/text_heap.h \
	decoder/outputs/text_report.c \
	decoder/outputs/text_report.h \
	decoder/outputs/text_summary.c \
	decoder/outputs/text_summary.h \
	decoder/outputs/text_table.c \
	decoder/outputs/text_table.h \
	decoder/outputs/text_tree.c \
	decoder/outputs/text_tree.h \
	decoder/outputs/text_unfinished.c \
	decoder/outputs/text_unfinished.h \
	decoder/outputs/trace_events.c \
	decoder/outputs/trace_events.h \
	decoder/outputs/units.c \
	decoder/outputs/units.h \
	decoder/readers/chunks.c \
	decoder/readers/chunks.h \
	decoder/readers/clock_map.c \
	decoder/readers/clock_map.h \
	decoder/readers/id_tables.c \
	decoder/readers/id_tables.h \
	decoder/readers/jitdump.c \
	decoder/readers/jitdump.h \
	decoder/readers/log_groups.c \
	decoder/readers/log_groups.h \
	decoder/readers/logprof_log.c \
	decoder/readers/logprof_log.h \
	decoder/readers/perf_map.c \
	decoder/readers/perf_map.h \
	decoder/readers/read_log.c \
	decoder/readers/read_log.h \
	decoder/readers/rows.c \
	decoder/readers/rows.h \
	decoder/readers/tail.c \
	decoder/readers/tail.h \
	decoder/symbols/folders.c \
	decoder/symbols/folders.h \
	decoder/symbols/managed.c \
	decoder/symbols/managed.h \
	decoder/symbols/matching.c \
	decoder/symbols/matching.h \
	decoder/symbols/mdb.c \
	decoder/symbols/mdb.h \
	decoder/symbols/native.c \
	decoder/symbols/native.h \
	decoder/symbols/points.h \
	decoder/symbols/portable_pdb.c \
	decoder/symbols/portable_pdb.h \
	decoder/symbols/r2r_map.c \
	decoder/symbols/r2r_map.h \
	decoder/symbols/search.c \
	decoder/symbols/search.h \
	decoder/symbols/symbol_file.c \
	decoder/symbols/symbol_file.h \
	decoder/symbols/windows_pdb.c \
	decoder/symbols/windows_pdb.h
libdecoder_a_CPPFLAGS = $(AM_CPPFLAGS) $(DECODER_CPPFLAGS)
# q keeps objects of the same name from different folders.
libdecoder_a_AR = $(AR) qc
DECODER_LIBS = libdecoder.a libformat.la $(GLIB_LIBS) $(JSON_LIBS) $(DW_LIBS) -lm

logprof_SOURCES = \
	decoder/commands/arguments.c \
	decoder/commands/arguments.h \
	decoder/commands/commands.h \
	decoder/commands/control.c \
	decoder/commands/diff.c \
	decoder/commands/export.c \
	decoder/commands/heap.c \
	decoder/commands/inspect.c \
	decoder/commands/launch.c \
	decoder/commands/launch.h \
	decoder/commands/load.c \
	decoder/commands/load.h \
	decoder/commands/logged_images.c \
	decoder/commands/logged_images.h \
	decoder/commands/main.c \
	decoder/commands/processes.c \
	decoder/commands/processes.h \
	decoder/commands/record.c \
	decoder/commands/recorded_logs.c \
	decoder/commands/recorded_logs.h \
	decoder/commands/report.c \
	decoder/commands/signal_witness.c \
	decoder/commands/signal_witness.h \
	decoder/commands/supervisor.c \
	decoder/commands/supervisor.h \
	decoder/commands/symbols.c
logprof_CPPFLAGS = $(libdecoder_a_CPPFLAGS)
logprof_LDADD = libpage.a $(DECODER_LIBS)

# `logprof record` finds the module relative to itself, so an installed tree can be moved.
BUILT_SOURCES = paths.h
CLEANFILES += paths.h
paths.h: Makefile
	$(AM_V_GEN)printf '#define %s "%s"\n' BINDIR '$(bindir)' MODULE_FOLDER_IN_BUILD module \
		MODULE_FOLDER_FROM_BINDIR "$$(realpath -sm --relative-to='$(bindir)' '$(pkglibdir)')" > $@

module_compat_mprof_report_SOURCES = \
	decoder/stock_report/counters.c \
	decoder/stock_report/execution.c \
	decoder/stock_report/flags.c \
	decoder/stock_report/flags.h \
	decoder/stock_report/lines.c \
	decoder/stock_report/lines.h \
	decoder/stock_report/main.c \
	decoder/stock_report/memory.c \
	decoder/stock_report/process.c \
	decoder/stock_report/reports.h \
	decoder/stock_report/tracking.c \
	decoder/stock_report/tracking.h
module_compat_mprof_report_CPPFLAGS = $(libdecoder_a_CPPFLAGS)
module_compat_mprof_report_LDADD = $(DECODER_LIBS)

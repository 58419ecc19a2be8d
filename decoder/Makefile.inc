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
	decoder/stock_report/details.c \
	decoder/stock_report/details.h \
	decoder/analyses/filter.c \
	decoder/analyses/filter.h \
	decoder/analyses/gc_summary.c \
	decoder/analyses/gc_summary.h \
	decoder/analyses/handles.c \
	decoder/analyses/handles.h \
	decoder/analyses/topics.c \
	decoder/analyses/topics.h \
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
	decoder/model/catalog.c \
	decoder/model/catalog.h \
	decoder/model/error.h \
	decoder/model/event.h \
	decoder/model/input.c \
	decoder/model/input.h \
	decoder/model/limits.h \
	decoder/readers/mlpd/facts.h \
	decoder/model/order.h \
	decoder/model/perf_record.c \
	decoder/model/perf_record.h \
	decoder/model/recording.c \
	decoder/model/recording.h \
	decoder/model/search_paths.h \
	decoder/model/tally.c \
	decoder/model/tally.h \
	decoder/outputs/escape.c \
	decoder/outputs/escape.h \
	decoder/outputs/export/chrome.c \
	decoder/outputs/export/chrome.h \
	decoder/outputs/export/export.h \
	decoder/outputs/export/folded.c \
	decoder/outputs/export/folded.h \
	decoder/outputs/export/frame_table.c \
	decoder/outputs/export/frame_table.h \
	decoder/outputs/export/mlpd.c \
	decoder/outputs/export/mlpd.h \
	decoder/outputs/export/pprof.c \
	decoder/outputs/export/pprof.h \
	decoder/outputs/export/speedscope.c \
	decoder/outputs/export/speedscope.h \
	decoder/outputs/export/trace_events.c \
	decoder/outputs/export/trace_events.h \
	decoder/outputs/json/gc.c \
	decoder/outputs/json/gc.h \
	decoder/outputs/json/heap.c \
	decoder/outputs/json/heap.h \
	decoder/outputs/json/json.c \
	decoder/outputs/json/json.h \
	decoder/outputs/json/parts.c \
	decoder/outputs/json/parts.h \
	decoder/outputs/json/report.c \
	decoder/outputs/json/report.h \
	decoder/outputs/json/symbols.c \
	decoder/outputs/json/symbols.h \
	decoder/outputs/names.c \
	decoder/outputs/names.h \
	decoder/outputs/output_file.c \
	decoder/outputs/output_file.h \
	decoder/outputs/path_text.c \
	decoder/outputs/path_text.h \
	decoder/outputs/report_view.h \
	decoder/outputs/text/diff.c \
	decoder/outputs/text/diff.h \
	decoder/outputs/text/dump.c \
	decoder/outputs/text/dump.h \
	decoder/outputs/text/gc.c \
	decoder/outputs/text/gc.h \
	decoder/outputs/text/heap.c \
	decoder/outputs/text/heap.h \
	decoder/outputs/text/report.c \
	decoder/outputs/text/report.h \
	decoder/outputs/text/summary.c \
	decoder/outputs/text/summary.h \
	decoder/outputs/text/symbols.c \
	decoder/outputs/text/symbols.h \
	decoder/outputs/text/table.c \
	decoder/outputs/text/table.h \
	decoder/outputs/text/tree.c \
	decoder/outputs/text/tree.h \
	decoder/outputs/text/unfinished.c \
	decoder/outputs/text/unfinished.h \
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
	decoder/readers/mlpd/code.c \
	decoder/readers/mlpd/code.h \
	decoder/readers/mlpd/collections.c \
	decoder/readers/mlpd/collections.h \
	decoder/readers/mlpd/counters.c \
	decoder/readers/mlpd/counters.h \
	decoder/readers/mlpd/cursor.c \
	decoder/readers/mlpd/cursor.h \
	decoder/readers/mlpd/header.c \
	decoder/readers/mlpd/header.h \
	decoder/readers/mlpd/mlpd_log.c \
	decoder/readers/mlpd/mlpd_log.h \
	decoder/readers/mlpd/names.c \
	decoder/readers/mlpd/names.h \
	decoder/readers/mlpd/objects.c \
	decoder/readers/mlpd/objects.h \
	decoder/readers/mlpd/records.c \
	decoder/readers/mlpd/records.h \
	decoder/readers/mlpd/starts.h \
	decoder/readers/mlpd/traces.c \
	decoder/readers/mlpd/traces.h \
	decoder/readers/mlpd/translator.c \
	decoder/readers/mlpd/translator.h \
	decoder/readers/mlpd/windows.c \
	decoder/readers/mlpd/windows.h \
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
	decoder/commands/module_options.c \
	decoder/commands/module_options.h \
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

if WITH_DECODER
noinst_LIBRARIES += libpage.a
endif

libpage_a_SOURCES = \
	decoder/page/allocator_data.c \
	decoder/page/allocator_data.h \
	decoder/page/document.c \
	decoder/page/document.h \
	decoder/page/heap_data.c \
	decoder/page/heap_data.h \
	decoder/page/line_data.c \
	decoder/page/line_data.h \
	decoder/page/lock_data.c \
	decoder/page/lock_data.h \
	decoder/page/metric_data.c \
	decoder/page/metric_data.h \
	decoder/page/page.c \
	decoder/page/page.h \
	decoder/page/request_data.c \
	decoder/page/request_data.h \
	decoder/page/source_data.c \
	decoder/page/source_data.h \
	decoder/page/stack_data.c \
	decoder/page/stack_data.h \
	decoder/page/thread_data.c \
	decoder/page/thread_data.h \
	decoder/page/time_axis.c \
	decoder/page/time_axis.h
nodist_libpage_a_SOURCES = page_files.c
libpage_a_CPPFLAGS = $(libdecoder_a_CPPFLAGS)

# Each module comes after those that it imports. Without their imports they make one script.
PAGE_MODULES = \
	decoder/page/data.js \
	decoder/page/text.js \
	decoder/page/dom.js \
	decoder/page/address.js \
	decoder/page/search.js \
	decoder/page/metrics.js \
	decoder/page/stacks.js \
	decoder/page/run.js \
	decoder/page/trees.js \
	decoder/page/ranking.js \
	decoder/page/attribution.js \
	decoder/page/table.js \
	decoder/page/flame.js \
	decoder/page/frame.js \
	decoder/page/source.js \
	decoder/page/methods.js \
	decoder/page/threads.js \
	decoder/page/pool_lanes.js \
	decoder/page/timeline.js \
	decoder/page/time_split.js \
	decoder/page/histogram.js \
	decoder/page/waterfall.js \
	decoder/page/requests.js \
	decoder/page/allocators.js \
	decoder/page/heap.js \
	decoder/page/locks.js \
	decoder/page/findings.js \
	decoder/page/overview.js \
	decoder/page/report.js \
	decoder/page/route_diff.js \
	decoder/page/diff.js \
	decoder/page/main.js
PAGE_FILES = decoder/page/page.html decoder/page/page.css $(PAGE_MODULES)
EXTRA_DIST += $(PAGE_FILES) .npmrc eslint.config.js package.json package-lock.json tsconfig.json
CLEANFILES += page_files.c

page_files.c: $(PAGE_FILES) Makefile
	$(AM_V_GEN)$(EMBED); \
	(cd $(srcdir) && embed page_markup < decoder/page/page.html && embed page_style < decoder/page/page.css && \
		sed '/^import /d; s/^export //' $(PAGE_MODULES) | embed page_script) > $@.tmp && mv $@.tmp $@

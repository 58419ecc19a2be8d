if WITH_MONO
bin_PROGRAMS += logprof-stub
endif

logprof_stub_SOURCES = \
	runtime_stub/calls.c \
	runtime_stub/code.c \
	runtime_stub/heap.c \
	runtime_stub/image.c \
	runtime_stub/main.c \
	runtime_stub/mono_api.c \
	runtime_stub/profiler.c \
	runtime_stub/profiler.h \
	runtime_stub/scenarios.c \
	runtime_stub/stub.h \
	runtime_stub/threads.c \
	runtime_stub/truth.c
logprof_stub_CPPFLAGS = $(AM_CPPFLAGS) $(DECODER_CPPFLAGS) $(PROFILER_CPPFLAGS) -DMONO_DLL_EXPORT
logprof_stub_LDFLAGS = -export-dynamic
logprof_stub_LDADD = libarch_stub.la $(GLIB_LIBS)

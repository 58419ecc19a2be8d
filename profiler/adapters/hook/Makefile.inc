# The managed hook, as the array hook_assembly. Without a C# compiler that is empty.
HOOK_FILES = \
	profiler/adapters/hook/managed/Activities.cs \
	profiler/adapters/hook/managed/ActivityUsers.cs \
	profiler/adapters/hook/managed/Awaits.cs \
	profiler/adapters/hook/managed/Hook.cs \
	profiler/adapters/hook/managed/HttpCalls.cs \
	profiler/adapters/hook/managed/PoolWatcher.cs \
	profiler/adapters/hook/managed/Position.cs \
	profiler/adapters/hook/managed/Recorder.cs \
	profiler/adapters/hook/managed/Scope.cs \
	profiler/adapters/hook/managed/WebRequests.cs

# Each becomes an assembly of its name, and may use those before it.
HOOK_STUBS = \
	profiler/adapters/hook/stubs/System.Diagnostics.DiagnosticSource.cs \
	profiler/adapters/hook/stubs/Microsoft.Extensions.Primitives.cs \
	profiler/adapters/hook/stubs/Microsoft.AspNetCore.Http.Features.cs \
	profiler/adapters/hook/stubs/Microsoft.AspNetCore.Http.Abstractions.cs \
	profiler/adapters/hook/stubs/Microsoft.AspNetCore.Routing.cs

EXTRA_DIST += $(HOOK_FILES) $(HOOK_STUBS)
CLEANFILES += hook_assembly.c hook/*
nodist_libprofiler_la_SOURCES = hook_assembly.c

hook/logprof-hook.exe: $(HOOK_FILES) $(HOOK_STUBS) Makefile
	$(AM_V_GEN)$(MKDIR_P) hook && if test -n '$(CSC)'; then \
		set -- -nologo -noconfig -optimize+ $(CSC_WARNING_FLAGS); \
		for stub in $(HOOK_STUBS); do \
			library=hook/$$(basename $$stub .cs).dll; \
			$(CSC) "$$@" -target:library -out:$$library $(srcdir)/$$stub || exit; \
			set -- "$$@" -reference:$$library; \
		done; \
		for source in $(HOOK_FILES); do set -- "$$@" $(srcdir)/$$source; done; \
		$(CSC) -out:$@ "$$@"; \
	else : > $@; fi

hook_assembly.c: hook/logprof-hook.exe
	$(AM_V_GEN){ echo '#include <stddef.h>'; $(EMBED) && embed hook_assembly < hook/logprof-hook.exe && \
		echo 'const size_t hook_assembly_size = sizeof hook_assembly - 1;'; } > $@.tmp && mv $@.tmp $@

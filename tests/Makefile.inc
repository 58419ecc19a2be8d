# `make check` runs all three lists. Each has its longest tests first, so that none is left to run alone.

# What `scripts/check` runs by default, in a few minutes. These need only the test_packages of scripts/packages.sh, and the .NET SDK.
MAIN_END_TO_END_TESTS = \
	tests/e2e/sampling.sh \
	tests/e2e/dotnet_running.sh \
	tests/e2e/dotnet_programs.sh \
	tests/e2e/programs.sh \
	tests/e2e/dotnet_heap.sh \
	tests/e2e/findings.sh \
	tests/e2e/waits.sh \
	tests/e2e/short_threads.sh \
	tests/e2e/cpu_pressure.sh \
	tests/e2e/gc_triggers.sh \
	tests/e2e/pause_totals.sh \
	tests/e2e/pool.sh \
	tests/e2e/compile_time.sh \
	tests/e2e/restart.sh \
	tests/e2e/faults.sh \
	tests/e2e/damage.sh \
	tests/e2e/diff.sh \
	tests/e2e/diff_requests.sh \
	tests/e2e/rethrows.sh \
	tests/e2e/exception_messages.sh \
	tests/e2e/advice.sh \
	tests/e2e/attribution.sh \
	tests/e2e/diff_assemblies.sh \
	tests/e2e/whole_recording.sh \
	tests/e2e/calls.sh \
	tests/e2e/completion.sh \
	tests/e2e/control.sh \
	tests/e2e/facts.sh \
	tests/e2e/frame_shapes.sh \
	tests/e2e/golden.sh \
	tests/e2e/heap.sh \
	tests/e2e/heap_paths.sh \
	tests/e2e/help.sh \
	tests/e2e/helpers.sh \
	tests/e2e/install.sh \
	tests/e2e/layout.sh \
	tests/e2e/lines.sh \
	tests/e2e/module.sh \
	tests/e2e/mono_in_dotnet.sh \
	tests/e2e/mprof_report.sh \
	tests/e2e/open.sh \
	tests/e2e/operations.sh \
	tests/e2e/perf_files.sh \
	tests/e2e/record.sh \
	tests/e2e/report.sh \
	tests/e2e/rotation.sh \
	tests/e2e/sharing.sh \
	tests/e2e/source_names.sh \
	tests/e2e/stand_in.sh \
	tests/e2e/stub.sh \
	tests/e2e/unwinder.sh
MAIN_TESTS = $(MAIN_END_TO_END_TESTS) $(UNIT_TESTS)

# `scripts/check slow`: tests that take long, or need the slow_test_packages or older versions of .NET.
SLOW_TESTS = \
	tests/e2e/harm.sh \
	tests/e2e/service_findings.sh \
	tests/e2e/requests.sh \
	tests/e2e/slow_requests.sh \
	tests/e2e/endings.sh \
	tests/e2e/fault_samples.sh \
	tests/e2e/threads.sh \
	tests/e2e/dotnet_inlining.sh \
	tests/e2e/dotnet_real_stacks.sh \
	tests/e2e/dotnet_stacks.sh \
	tests/e2e/native_frames.sh \
	tests/e2e/thread_names.sh \
	tests/e2e/namesakes.sh \
	tests/e2e/resources.sh \
	tests/e2e/kills.sh \
	tests/e2e/dotnet_compiler.sh \
	tests/e2e/dotnet_perf.sh \
	tests/e2e/dotnet_unloading.sh \
	tests/e2e/dotnet_versions.sh \
	tests/e2e/fuzz.sh \
	tests/e2e/gate_rates.sh \
	tests/e2e/mlpd.sh \
	tests/e2e/perf.sh \
	tests/e2e/quickstart.sh \
	tests/e2e/soak.sh \
	tests/e2e/supervisor.sh \
	tests/e2e/symbols.sh \
	tests/e2e/symbols_bundles.sh \
	tests/e2e/symbols_lines.sh \
	tests/e2e/symbols_maps.sh \
	tests/e2e/volume.sh

# `scripts/check viewers`: tests that need a browser, Node.js or Go.
VIEWER_TESTS = \
	tests/e2e/page.sh \
	tests/e2e/page_browsing.sh \
	tests/e2e/page_details.sh \
	tests/e2e/request_views.sh \
	tests/e2e/exports.sh \
	tests/e2e/groups.sh \
	tests/e2e/pprof_diff.sh \
	tests/e2e/processes.sh \
	tests/e2e/topics.sh

END_TO_END_TESTS = $(SLOW_TESTS) $(VIEWER_TESTS) $(MAIN_END_TO_END_TESTS)
CROSS_TESTS = tests/e2e/dotnet_frames.sh tests/e2e/arm64_unwind_codes.sh tests/e2e/portable.sh
PACKAGE_TESTS = tests/e2e/debs.sh
SOAK_TESTS = tests/e2e/dotnet_soak.sh
if WITH_DECODER
TESTS = $(UNIT_TESTS) $(END_TO_END_TESTS)
else
TESTS = tests/e2e/layout.sh
endif
STUB_TESTS = $(UNIT_TESTS) tests/e2e/golden.sh tests/e2e/stub.sh
# The decoder has one thread, so its tests show nothing under ThreadSanitizer.
TSAN_UNITS = tests/unit/restart tests/unit/operations tests/unit/embedding tests/unit/id_map
TSAN_TESTS = $(TSAN_UNITS) tests/e2e/stub.sh
ASAN_TESTS = tests/e2e/fuzz.sh $(STUB_TESTS)
SMOKE_TESTS = $(STUB_TESTS) tests/e2e/install.sh
# These take minutes on aarch64, whose emulation is slow. The smoke test leaves them to s390x.
LONG_UNITS = tests/unit/reader tests/unit/restart
# Little in these depends on the CPU, so an emulator runs them only without QUICK.
CPU_NEUTRAL_TESTS = tests/e2e/diff.sh tests/e2e/exports.sh tests/e2e/facts.sh tests/e2e/namesakes.sh tests/e2e/processes.sh \
	tests/e2e/rotation.sh tests/e2e/sharing.sh tests/e2e/source_names.sh tests/e2e/whole_recording.sh \
	tests/e2e/diff_requests.sh tests/e2e/advice.sh tests/e2e/attribution.sh tests/e2e/diff_assemblies.sh tests/e2e/heap_paths.sh \
	tests/e2e/open.sh tests/e2e/record.sh tests/e2e/report.sh tests/e2e/threads.sh tests/unit/gate tests/unit/requests \
	tests/unit/requests_findings tests/unit/requests_limits
# What `scripts/cross s390x` repeats on the Mono that imitates .NET's.
LIKE_DOTNET_TESTS = tests/e2e/frame_shapes.sh tests/e2e/mono_in_dotnet.sh

if EMULATED
TESTS += $(CROSS_TESTS)
SMOKE_TESTS += $(CROSS_TESTS)
endif

SUBJECTS = \
	tests/programs/Ailments.exe \
	tests/programs/AllocSites.exe \
	tests/programs/AsyncNames.exe \
	tests/programs/Busy.exe \
	tests/programs/Callers.exe \
	tests/programs/CallShapes.exe \
	tests/programs/Calm.exe \
	tests/programs/CollectionCauses.exe \
	tests/programs/CompileCrowd.exe \
	tests/programs/Complaints.exe \
	tests/programs/CpuSplit.exe \
	tests/programs/CpuWaiters.exe \
	tests/programs/Crew.exe \
	tests/programs/Deadlock.exe \
	tests/programs/DeepThrow.exe \
	tests/programs/DenseCalls.exe \
	tests/programs/DomainReload.exe \
	tests/programs/DynamicChurn.exe \
	tests/programs/EventLeak.exe \
	tests/programs/EarlyCall.exe \
	tests/programs/Everyday.exe \
	tests/programs/FaultStorm.exe \
	tests/programs/FrameShapes.exe \
	tests/programs/GeneratedNames.exe \
	tests/programs/Handlers.exe \
	tests/programs/Hosted.exe \
	tests/programs/Kiosk.exe \
	tests/programs/LastShot.exe \
	tests/programs/Limits.exe \
	tests/programs/LockConvoy.exe \
	tests/programs/ManyStacks.exe \
	tests/programs/MarkedLines.exe \
	tests/programs/Medley.exe \
	tests/programs/NativeFrames.exe \
	tests/programs/NativeThreads.exe \
	tests/programs/OddMethods.exe \
	tests/programs/Operations.exe \
	tests/programs/Overheads.exe \
	tests/programs/Phases.exe \
	tests/programs/Races.exe \
	tests/programs/Regression.exe \
	tests/programs/Renames.exe \
	tests/programs/Restarts.exe \
	tests/programs/Retainers.exe \
	tests/programs/Rethrows.exe \
	tests/programs/Roots.exe \
	tests/programs/SearchCallback.exe \
	tests/programs/ShortThreads.exe \
	tests/programs/Service.exe \
	tests/programs/SlowStart.exe \
	tests/programs/Soak.exe \
	tests/programs/SourceLines.exe \
	tests/programs/Steady.exe \
	tests/programs/SuddenEnd.exe \
	tests/programs/ThreadChurn.exe \
	tests/programs/Waits.exe \
	tests/programs/Worker.exe
WORKLOADS = \
	tests/workloads/calls.exe \
	tests/workloads/churn.exe \
	tests/workloads/heap.exe \
	tests/workloads/hello.exe \
	tests/workloads/orders.exe \
	tests/workloads/threads.exe \
	tests/workloads/trees.exe

EXTRA_DIST += $(END_TO_END_TESTS) $(CROSS_TESTS) $(PACKAGE_TESTS) $(SOAK_TESTS) $(SUBJECTS:.exe=.cs) $(WORKLOADS:.exe=.cs) \
	tests/bench/run.sh tests/bench/service.sh tests/workloads/json_service.cs tests/fuzz/seeds.sh tests/helpers/spinner.c tests/helpers/ReadMlpd.cs tests/programs/Steer.cs \
	tests/programs/BrokenWaits.cs tests/programs/ReusedCode.cs tests/programs/RuntimeLimits.cs tests/programs/Unwinds.cs \
	tests/programs/CoreShapes.cs tests/programs/CoreStacks.cs tests/programs/DeadPlugins.cs tests/programs/PinnedHeap.cs \
	tests/programs/Layers.cs tests/programs/Owners.cs tests/programs/PauseTotal.cs \
	tests/programs/PluginChurn.cs tests/programs/RyuJitFrames.cs tests/helpers/dotnet_host.c \
	tests/helpers/confine.c tests/helpers/hostlib.c tests/helpers/jitter.c \
	tests/helpers/late_tgkill.c tests/helpers/stuck_sampler.c tests/helpers/listener.c \
	tests/programs/HardStacks.cs tests/programs/Inlined.cs tests/programs/WebShop.cs tests/helpers/busy_library.c \
	tests/helpers/like_dotnet.c tests/programs/ManagedLock.cs \
	tests/programs/ArrayKinds.cs tests/programs/StuckPlugin.cs \
	tests/consumers tests/golden tests/lib tests/services
CLEANFILES += $(SUBJECTS) $(WORKLOADS) tests/*/*.mdb

if HAVE_MCS
check_DATA = $(SUBJECTS) $(WORKLOADS)
endif

$(SUBJECTS) $(WORKLOADS): tests/Makefile.inc

SUFFIXES = .cs .exe
.cs.exe:
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(MCS) -optimize+ -debug -unsafe -r:System.Xml.Linq -out:$@ $<

.PHONY: fuzz
fuzz:
	$(top_srcdir)/scripts/fuzz $(FUZZ_SECONDS)

TEST_EXTENSIONS = .sh
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh --comments
LOG_COMPILER = $(EMULATOR)
SH_LOG_DRIVER = $(LOG_DRIVER)
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = export BUILD_DIR='$(abs_builddir)' SOURCE_DIR='$(abs_srcdir)' \
	EMULATOR='$(EMULATOR)' MONO='$(MONO)' MCS='$(MCS)' MCS_EXE='$(MCS_EXE)' \
	DOTNET='$(DOTNET)' PARTS='$(PARTS)' ARCH='$(ARCH)' CC='$(CC)' NM='$(NM)' OBJDUMP='$(OBJDUMP)' CFLAGS='$(CFLAGS)';

# It times the emulator from outside, so it is built for the build machine.
CLEANFILES += tests/bench/measure
EXTRA_DIST += tests/bench/measure.c
tests/bench/measure: tests/bench/measure.c
	$(AM_V_CC)$(MKDIR_P) $(@D) && cc -O2 -D_GNU_SOURCE -o $@ $(srcdir)/tests/bench/measure.c

.PHONY: bench
bench: all tests/bench/measure $(EXTRA_LTLIBRARIES) $(WORKLOADS)
	@$(AM_TESTS_ENVIRONMENT) MEASURE='$(abs_builddir)/tests/bench/measure' \
		bash $(srcdir)/tests/bench/run.sh

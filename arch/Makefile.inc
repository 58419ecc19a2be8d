if WITH_RECORDER
noinst_LTLIBRARIES += libarch.la
endif
if WITH_MONO
noinst_LTLIBRARIES += libarch_stub.la
endif

libarch_la_SOURCES = arch/arch.h arch/clr_hooks.h
libarch_stub_la_SOURCES =

if ARCH_X86_64
libarch_la_SOURCES += arch/x86_64/code.h arch/x86_64/cpu.c arch/x86_64/cpu.h arch/x86_64/ryujit.c
libarch_stub_la_SOURCES += arch/x86_64/stub_code.c
endif

# These follow the CPU even under --enable-generic-arch, as they have no portable form.
if CPU_X86_64
libarch_la_SOURCES += arch/x86_64/clr_hooks.c
else
if CPU_AARCH64
libarch_la_SOURCES += arch/aarch64/clr_hooks.c
else
libarch_la_SOURCES += arch/generic/clr_hooks.c
endif
endif

if ARCH_S390X
libarch_la_SOURCES += arch/s390x/cpu.c arch/s390x/cpu.h arch/generic/ryujit.c
libarch_stub_la_SOURCES += arch/s390x/stub_code.c
endif

if ARCH_AARCH64
libarch_la_SOURCES += arch/aarch64/code.h arch/aarch64/cpu.c arch/aarch64/cpu.h arch/aarch64/ryujit.c
libarch_stub_la_SOURCES += arch/aarch64/stub_code.c
endif

if ARCH_GENERIC
libarch_la_SOURCES += arch/generic/cpu.c arch/generic/cpu.h arch/generic/ryujit.c
libarch_stub_la_SOURCES += arch/generic/stub_code.c
endif

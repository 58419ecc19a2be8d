noinst_LTLIBRARIES += libarch.la
libarch_la_SOURCES = arch/arch.h arch/x86_64/cpu.c arch/x86_64/cpu.h

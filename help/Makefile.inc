dist_man_MANS =
completiondir = $(datadir)/bash-completion/completions
EXTRA_DIST += help/refresh.awk

if WITH_DECODER
dist_man_MANS += help/logprof.1
dist_completion_DATA = help/completion/logprof
endif
if WITH_RECORDER
dist_man_MANS += help/logprof.7
endif
if WITH_MONO
dist_man_MANS += help/logprof-stub.1
endif

# The parts that come from --help are committed, so that a build never runs what it has built.
.PHONY: update-help
update-help: all
	$(AM_V_GEN)for file in $(dist_man_MANS) $(dist_completion_DATA); do \
		PATH='$(abs_builddir)':$$PATH $(AWK) -f $(srcdir)/help/refresh.awk $(srcdir)/$$file > help.tmp && \
			cat help.tmp > $(srcdir)/$$file || exit; \
	done; rm help.tmp

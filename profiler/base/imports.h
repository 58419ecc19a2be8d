/* Redirects the calls that one loaded library makes to a function of another. */
#ifndef PROFILER_BASE_IMPORTS_H
#define PROFILER_BASE_IMPORTS_H

struct import_redirect {
    const char *name; /* null after the last */
    void (*replacement)(void);
};

/* For the library or executable that has ADDRESS in it. The dynamic linker must have finished
 * loading it, which only code that it has called, or that holds its handle, can know.
 * The module's own imports are never redirected, as the replacements call the real functions. */
void imports_redirect(const void *address, const struct import_redirect *redirects);

#endif

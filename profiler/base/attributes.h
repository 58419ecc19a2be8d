/* Hints for the event path. */
#ifndef PROFILER_BASE_ATTRIBUTES_H
#define PROFILER_BASE_ATTRIBUTES_H

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define ALWAYS_INLINE inline __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define COLD __attribute__((cold, noinline))
#define EXPORTED __attribute__((visibility("default")))

/* Runtimes fix their callbacks' parameters, whether they are needed or not. */
#define UNUSED __attribute__((unused))

/* For variables shared between files: saves a load through the global offset table. */
#define INTERNAL __attribute__((visibility("hidden")))

/* One instruction to reach, and safe to touch first in a signal handler. One such variable puts all
 * of the module's thread-locals into a scarce static area, so they are only a few words. */
#define FAST_THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

/* Earlier loads complete before later ones. */
#define LOAD_FENCE() __atomic_thread_fence(__ATOMIC_ACQUIRE)

/* The largest among the supported CPUs (s390x). */
#define CACHE_LINE_SIZE 256

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof *(array))

#endif

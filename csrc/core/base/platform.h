/* Everything that differs between POSIX and Windows. No other file includes operating system headers. */
#ifndef MP_PLATFORM_H
#define MP_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/status.h"

/* Initialise these with MP_NEW_LOCK and MP_NEW_CONDITION. Neither needs freeing. */
#ifdef _WIN32
typedef struct {
    void *state;
} mp_lock, mp_condition;
typedef void *mp_thread_handle;
#define MP_NEW_LOCK                                                                                          \
    { NULL }
#define MP_NEW_CONDITION                                                                                     \
    { NULL }
#else
#include <pthread.h>
typedef pthread_mutex_t mp_lock;
typedef pthread_cond_t mp_condition;
typedef pthread_t mp_thread_handle;
#define MP_NEW_LOCK PTHREAD_MUTEX_INITIALIZER
#define MP_NEW_CONDITION PTHREAD_COND_INITIALIZER
#endif

void mp_acquire(mp_lock *lock);
void mp_release(mp_lock *lock);

/* Sleeps until woken, releasing `lock` meanwhile. Wake-ups may be spurious, so call it in a loop. */
void mp_wait(mp_condition *condition, mp_lock *lock);
void mp_wake_all(mp_condition *condition);

typedef struct {
    void (*run)(void *argument);
    void *argument;
    mp_thread_handle handle;
} mp_thread;

/* Starts a thread with all signals blocked, since they belong to the host program. `thread` must stay at the
 * same address until it is joined. Returns false if the system can't start one. */
bool mp_start_thread(mp_thread *thread);
void mp_join_thread(mp_thread *thread);

/* The IDs of the calling thread and of its process. Neither is ever 0. */
uintptr_t mp_thread_id(void);
uintptr_t mp_process_id(void);

/* How many cores this process may run on, at least 1. */
size_t mp_usable_cores(void);

/* A monotonic clock, in seconds from an arbitrary start. */
double mp_seconds(void);

/* Allocates memory aligned to a cache line, or returns NULL. Free it with mp_aligned_free. */
void *mp_aligned_alloc(size_t bytes);
void mp_aligned_free(void *memory);

/* Loads a shared library, which is never unloaded because drivers leave threads and exit handlers behind.
 * `path` is encoded as by os.fsencode. Returns NULL on failure, with the system's reason in `error`. */
void *mp_open_library(const char *path, mp_error *error);

/* The handle of a library that the process has already loaded, or NULL. */
void *mp_loaded_library(const char *name);

/* Prevents the library that contains `address` from being unloaded. */
void mp_keep_loaded(const void *address);

/* The address of a function in `library`, or NULL if there is no such function. */
void *mp_find_function(void *library, const char *name);

#endif

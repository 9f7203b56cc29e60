/* All that differs between POSIX systems and Windows. No other file includes a system's own headers. */
#ifndef MP_PLATFORM_H
#define MP_PLATFORM_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "core/base/status.h"

/* Locks and conditions start as MP_NEW_LOCK and MP_NEW_CONDITION, and need no freeing. */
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

/* Releases the lock while it sleeps. It may wake for no reason. */
void mp_wait(mp_condition *condition, mp_lock *lock);
void mp_wake_all(mp_condition *condition);

typedef struct {
    void (*run)(void *argument);
    void *argument;
    mp_thread_handle handle;
} mp_thread;

/* The thread gets no signals, which belong to the host program. `thread` must not move until it is joined.
 * Returns false if the system refuses. */
bool mp_start_thread(mp_thread *thread);
void mp_join_thread(mp_thread *thread);

/* Neither is ever 0. */
uintptr_t mp_thread_id(void);
uintptr_t mp_process_id(void);

/* How many cores this process may run on, at least 1. */
size_t mp_usable_cores(void);

/* From an arbitrary start, and never going back. */
double mp_seconds(void);

/* Memory that starts on a cache line, for mp_aligned_free. NULL if there is none. */
void *mp_aligned_alloc(size_t bytes);
void mp_aligned_free(void *memory);

/* Libraries are never closed, as drivers leave threads and exit handlers behind. Paths are as os.fsencode
 * gives them. A failure to open one returns NULL, with the system's reason in `error`. */
void *mp_open_library(const char *path, mp_error *error);

/* NULL unless the process has the library already. */
void *mp_loaded_library(const char *name);

/* Stops whoever opened the library that holds `address` from unloading it. */
void mp_keep_loaded(const void *address);

/* NULL if the library has no such function. */
void *mp_find_function(void *library, const char *name);

#endif

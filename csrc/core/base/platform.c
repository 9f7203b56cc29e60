#define _GNU_SOURCE /* dladdr, madvise and sched_getaffinity */
#include "core/base/platform.h"

#include <stdlib.h>

/* The stack size is set because the default is much smaller on macOS and with musl. */
enum { CACHE_LINE_BYTES = 64, STACK_BYTES = 8 << 20 };

#ifdef _WIN32

#define WIN32_LEAN_AND_MEAN
#include <malloc.h>
#include <process.h>
#include <windows.h>

void mp_acquire(mp_lock *lock) {
    AcquireSRWLockExclusive((SRWLOCK *)lock);
}

void mp_release(mp_lock *lock) {
    ReleaseSRWLockExclusive((SRWLOCK *)lock);
}

void mp_wait(mp_condition *condition, mp_lock *lock) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)lock, INFINITE, 0);
}

void mp_wake_all(mp_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

static unsigned __stdcall enter(void *started) {
    const mp_thread *thread = started;
    thread->run(thread->argument);
    return 0;
}

bool mp_start_thread(mp_thread *thread) {
    thread->handle =
        (HANDLE)_beginthreadex(NULL, STACK_BYTES, enter, thread, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle != NULL;
}

void mp_join_thread(mp_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

uintptr_t mp_thread_id(void) {
    return GetCurrentThreadId();
}

uintptr_t mp_process_id(void) {
    return GetCurrentProcessId();
}

size_t mp_usable_cores(void) {
    DWORD_PTR allowed = 0, present = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &present);
    /* The mask is 0 if the process spans several processor groups. */
    return allowed ? (size_t)__builtin_popcountll(allowed) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

double mp_seconds(void) {
    return 1e-3 * (double)GetTickCount64();
}

void *mp_aligned_alloc(size_t bytes) {
    return _aligned_malloc(bytes + 1, CACHE_LINE_BYTES);
}

void mp_aligned_free(void *memory) {
    _aligned_free(memory);
}

void *mp_open_library(const char *path, mp_error *error) {
    wchar_t wide[4096];
    bool fits = MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, sizeof wide / sizeof *wide);
    void *library = fits ? LoadLibraryW(wide) : NULL;
    if (!library) {
        mp_fail(error, MP_NO_GRAPHICS, "%s can't be loaded (Windows error %lu)", path, GetLastError());
    }
    return library;
}

void *mp_loaded_library(const char *name) {
    HMODULE library = NULL;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN, name, &library);
    return library;
}

void mp_keep_loaded(const void *address) {
    HMODULE library = NULL;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, address,
                       &library);
}

void *mp_find_function(void *library, const char *name) {
    return (void *)GetProcAddress(library, name);
}

#else

#include <dlfcn.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { HUGE_PAGE_BYTES = 1 << 21 };

void mp_acquire(mp_lock *lock) {
    pthread_mutex_lock(lock);
}

void mp_release(mp_lock *lock) {
    pthread_mutex_unlock(lock);
}

void mp_wait(mp_condition *condition, mp_lock *lock) {
    pthread_cond_wait(condition, lock);
}

void mp_wake_all(mp_condition *condition) {
    pthread_cond_broadcast(condition);
}

static void *enter(void *started) {
    const mp_thread *thread = started;
    thread->run(thread->argument);
    return NULL;
}

bool mp_start_thread(mp_thread *thread) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&thread->handle, &attributes, enter, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return started;
}

void mp_join_thread(mp_thread *thread) {
    pthread_join(thread->handle, NULL);
}

uintptr_t mp_thread_id(void) {
    return (uintptr_t)pthread_self();
}

uintptr_t mp_process_id(void) {
    return (uintptr_t)getpid();
}

size_t mp_usable_cores(void) {
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (size_t)CPU_COUNT(&allowed);
    }
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

double mp_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void *mp_aligned_alloc(size_t bytes) {
    size_t alignment = bytes < HUGE_PAGE_BYTES ? CACHE_LINE_BYTES : HUGE_PAGE_BYTES;
    size_t rounded = (bytes / alignment + 1) * alignment;
    void *memory = NULL;
    if (posix_memalign(&memory, alignment, rounded) != 0) {
        return NULL;
    }
#ifdef MADV_HUGEPAGE /* small pages map unevenly to the cache, and so evict one another */
    if (alignment == HUGE_PAGE_BYTES) {
        madvise(memory, rounded, MADV_HUGEPAGE);
    }
#endif
    return memory;
}

void mp_aligned_free(void *memory) {
    free(memory);
}

void *mp_open_library(const char *path, mp_error *error) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        mp_fail(error, MP_NO_GRAPHICS, "%s", dlerror());
    }
    return library;
}

void *mp_loaded_library(const char *name) {
    return dlopen(name, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

void mp_keep_loaded(const void *address) {
    Dl_info found;
    if (dladdr(address, &found)) {
        (void)mp_loaded_library(found.dli_fname);
    }
}

void *mp_find_function(void *library, const char *name) {
    return dlsym(library, name);
}

#endif

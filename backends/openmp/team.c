/* Threads: how many to use, and starting them. Without OpenMP there is one. */
#include "openmp.h"

#include "process/sanitizer.h"

uint64_t ambi_openmp_cut(uint64_t count, int thread, int threads) {
    uint64_t t = (uint64_t)thread, n = (uint64_t)threads;
    uint64_t start = count / n * t + count % n * t / n;
    /* Where it costs little balance, shares start on a cache line whatever the elements' size. */
    return thread < threads && count / n >= 2048 ? start - start % 64 : start;
}

#ifdef _OPENMP
#include <limits.h>
#include <omp.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#define HAD_THREADS (!__libc_single_threaded)
#else
#define HAD_THREADS atomic_load(&started)
#endif

enum { ALWAYS_REASONABLE = 1024 };

static atomic_bool started;
static int cores, share;  /* The process's, and ambi's default. Both stay 0 if the runtime must not start. */
static int cores_at_load; /* libgomp's default stays this, though the process is bound later, as by MPI_Init. */
static bool is_chosen;    /* By OMP_NUM_THREADS. */

/* libgomp keeps a pool for each thread that starts regions. A child has the forking thread's pool without its threads,
 * and would wait for them for ever. The pool may be the program's own doing. */
static _Thread_local bool pool_is_dead;

static void note_fork(void) { pool_is_dead = HAD_THREADS; }

__attribute__((constructor)) static void start_watching(void) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) cores_at_load = CPU_COUNT(&allowed);
    pthread_atfork(NULL, NULL, note_fork);
}

/* libgomp starts a thread for every core even if it binds them all to a few. */
static int usable_cores(void) {
    int placed = 0;
    for (int place = omp_get_proc_bind() == omp_proc_bind_false ? 0 : omp_get_num_places(); place-- > 0;)
        placed += omp_get_place_num_procs(place);
    return placed && placed < cores ? placed : cores;
}

static void find_limit(void) {
    const char *variable = getenv("OMP_NUM_THREADS");
    const long long chosen = variable ? strtoll(variable, NULL, 10) : 0;
    /* LLVM's runtime doubles the number as it starts, and aborts if that overflows. */
    if (chosen > INT_MAX / 2) {
        ambi_openmp_services->warn("OMP_NUM_THREADS asks for far more threads than OpenMP can count; using 1");
        return;
    }
    cores = omp_get_num_procs();
    share = ambi_openmp_services->core_share(usable_cores());
    is_chosen = chosen > 0;
}

/* A runtime that is asked for many thousands overflows its stack, or ends the process when the system refuses one. */
static int within_reason(int threads) {
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (threads >= 1 && (threads <= ALWAYS_REASONABLE || threads / 4 <= cores)) return threads;
    if (!atomic_flag_test_and_set(&warned))
        ambi_openmp_services->warn("OMP_NUM_THREADS or omp_set_num_threads asks for far more threads than %d cores can "
                                   "run; using %d",
                                   cores, share);
    return share;
}

int ambi_openmp_threads(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (pool_is_dead) return 1;
    pthread_once(&once, find_limit);
    if (!share || omp_get_active_level() >= omp_get_max_active_levels()) return 1;
    int threads = omp_get_max_threads(), limit = omp_get_thread_limit();
    /* Any other number is from omp_set_num_threads. */
    const bool is_default = !is_chosen && (threads == cores || threads == cores_at_load);
    if (is_default && threads > share) threads = share;
    return within_reason(threads < limit ? threads : limit);
}

/* ThreadSanitizer cannot see the runtime start and join a team, so it is told. Nothing orders the team's threads among
 * themselves, and it still finds a race between two of them. The region's own variables are passed unseen. */
__attribute__((noinline, no_sanitize("thread"))) static void run_watched_team(int threads, team_task *task,
                                                                              void *context) {
    char start = 0, end = 0;
    __tsan_release(&start);
#pragma omp parallel num_threads(threads) default(none) firstprivate(task, context) shared(start, end)
    {
        __tsan_acquire(&start);
        task(context, omp_get_thread_num(), omp_get_num_threads());
        __tsan_release(&end);
    }
    __tsan_acquire(&end);
}

/* Neither this nor the last is inlined, since clang starts the runtime on entry to a function that has a region. */
__attribute__((noinline)) static void run_team(int threads, team_task *task, void *context) {
#pragma omp parallel num_threads(threads) default(none) firstprivate(task, context)
    task(context, omp_get_thread_num(), omp_get_num_threads());
}

void ambi_openmp_team(int threads, team_task *task, void *context) {
    if (threads <= 1) {
        task(context, 0, 1);
        return;
    }
    /* A store would take the line, and its neighbours in it, away from the other threads. */
    if (!atomic_load_explicit(&started, memory_order_relaxed))
        atomic_store_explicit(&started, true, memory_order_relaxed);
    if (__tsan_acquire)
        run_watched_team(threads, task, context);
    else
        run_team(threads, task, context);
}
#else
int ambi_openmp_threads(void) { return 1; }

void ambi_openmp_team(int threads, team_task *task, void *context) {
    (void)threads;
    task(context, 0, 1);
}
#endif

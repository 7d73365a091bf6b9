/* Keeping the compiler clear of the process's exit and forks.
 *
 * An exit destroys the compiler's state, in a forked child too, so no thread may be inside it at either. Both cancel
 * what is being compiled, and wait. Those waits take no lock, since a signal handler may call them. */
#include "compiler.h"

#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <time.h>

enum {
    STACK_BYTES = 64 << 20, /* Compilers recurse. */
    MOST_PAUSES_FOR_THREADS = 2000
};

static atomic_int inside, opening, forks, threads, ending_threads;
static atomic_bool is_exiting;
static _Thread_local int is_inside;

static void pause_briefly(void) { nanosleep(&(struct timespec){.tv_nsec = 500000}, NULL); }

/* Others may be waiting for a lock that this thread holds in there. */
static void await_compilations(void) {
    while (!is_inside && atomic_load(&inside)) pause_briefly();
}

static void await_threads(const atomic_int *count) {
    for (int pauses = 0; atomic_load(count) && pauses < MOST_PAUSES_FOR_THREADS; pauses++) pause_briefly();
}

/* A thread that has left the compiler only has a file to finish. */
static void before_exit(void) {
    if (!is_inside) ambi_gpu_services->end_batches();
    atomic_store(&is_exiting, true);
    await_compilations();
    await_threads(&opening);
    await_threads(&threads);
}

static void before_fork(void) {
    atomic_fetch_add(&forks, 1);
    await_compilations();
    await_threads(&opening);
    await_threads(&ending_threads);
}

static void after_fork(void) { atomic_fetch_sub(&forks, 1); }

static void in_child(void) {
    atomic_store(&forks, 0);
    atomic_store(&opening, 0);
    atomic_store(&threads, 0);
    atomic_store(&ending_threads, 0);
    atomic_store(&inside, is_inside);
}

static pthread_key_t ending;
static bool has_key;

/* The compiler has destructors for a thread's data too, which take its locks. Setting the key again puts the counts
 * after them. */
static void count_out(void *round) {
    if (round == &ending && pthread_setspecific(ending, &threads) == 0) return;
    atomic_fetch_sub(&ending_threads, 1);
    atomic_fetch_sub(&threads, 1);
}

static void set_up(void) {
    pthread_atfork(before_fork, after_fork, in_child);
    has_key = pthread_key_create(&ending, count_out) == 0;
}

/* Long before anything is compiled, since a handler that is added during a fork misses it. */
void ambi_gpu_gate_start(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
}

/* Exit handlers run in reverse, so this one runs before those that the compiler has just added. */
void ambi_gpu_compiler_was_loaded(void) { (void)atexit(before_exit); }

bool ambi_gpu_is_exiting(void) { return atomic_load(&is_exiting); }

static ambi_status fail_for_exit(void) {
    return FAIL(AMBI_ERROR_COMPILE,
                "the process is exiting, and %s has shut down; launch the kernel once before that, or fill the cache "
                "with `ambi compile`",
                ambi_gpu_compiler_name);
}

ambi_status ambi_gpu_gate_probe(int target) {
    const gpu_compiler *compiler = NULL;
    return ambi_gpu_is_exiting() ? fail_for_exit() : ambi_gpu_compiler_open(target, &compiler);
}

static bool enter(void) {
    for (;; pause_briefly()) {
        atomic_fetch_add(&inside, 1);
        if (!atomic_load(&forks) && !ambi_gpu_is_exiting()) break;
        atomic_fetch_sub(&inside, 1);
        if (ambi_gpu_is_exiting()) return false;
    }
    is_inside = 1;
    return true;
}

static void leave(void) {
    is_inside = 0;
    atomic_fetch_sub(&inside, 1);
}

/* This needs the loader's lock, which a library's constructor holds while it forks. So the wait for it is bounded. */
ambi_status ambi_gpu_gate_open(int target, const gpu_compiler **compiler) {
    if (!enter()) return fail_for_exit();
    atomic_fetch_add(&opening, 1);
    leave();
    const ambi_status status = ambi_gpu_compiler_open(target, compiler);
    atomic_fetch_sub(&opening, 1);
    return status;
}

typedef struct attempt {
    bool yields_to_forks;
    atomic_bool is_cancelled;
} attempt;

static bool is_cancelled(void *context) {
    attempt *self = context;
    if (ambi_gpu_is_exiting() || (self->yields_to_forks && atomic_load(&forks)))
        atomic_store(&self->is_cancelled, true);
    return atomic_load(&self->is_cancelled);
}

/* Only the first attempt yields to a fork, so that a program which forks all the time still gets its kernel. */
ambi_status ambi_gpu_gate_compile(const gpu_compiler *compiler, const gpu_compilation *asked, gpu_image *made) {
    for (bool is_first = true;; is_first = false) {
        attempt self = {.yields_to_forks = is_first};
        if (!enter()) return fail_for_exit();
        const ambi_status status = ambi_gpu_compile(compiler, asked, is_cancelled, &self, made);
        leave();
        if (status == AMBI_OK || !atomic_load(&self.is_cancelled)) return status;
    }
}

/* A source that fails is the quickest. */
void ambi_gpu_warm_up(const gpu_compiler *compiler) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static const gpu_compiler *last;
    const gpu_compilation asked = {.source = "#error\n", .name = "", .target = *ambi_gpu_compiler_targets(compiler)};
    gpu_image made = {NULL, 0};
    pthread_mutex_lock(&lock);
    if (compiler != last && ambi_gpu_gate_compile(compiler, &asked, &made) == AMBI_OK) free(made.data);
    last = compiler;
    pthread_mutex_unlock(&lock);
}

bool ambi_gpu_start_compiling_thread(void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;
    if (pthread_attr_init(&attributes) != 0) return false;
    cpu_set_t cores;
    ambi_gpu_services->process_cores(&cores, sizeof cores);
    pthread_attr_setaffinity_np(&attributes, sizeof cores, &cores);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    atomic_fetch_add(&threads, 1);
    const bool has_started = !ambi_gpu_is_exiting() && pthread_create(&thread, &attributes, run, argument) == 0;
    if (!has_started) atomic_fetch_sub(&threads, 1);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return has_started;
}

void ambi_gpu_end_compiling_thread(void) {
    const bool has_entered = enter();
    atomic_fetch_add(&ending_threads, 1);
    if (has_entered) leave();
    if (!has_key || pthread_setspecific(ending, &ending) != 0) count_out(NULL);
}

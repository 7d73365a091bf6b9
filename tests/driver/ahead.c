/* A program whose first launch has its other kernels compiled ahead. Its arguments are steps, taken in order.
 * With -DMODULE, a module that launches kernels of its own as it is opened and closed. */
#include <ambi.h>

#include <dlfcn.h>
#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef MODULE
#define START 100
#else
#define START 0
#endif

AMBI_KERNEL(first, (int i), (int *x), { x[i] = START; })
AMBI_KERNEL(later_a, (int i), (int *x), { x[i] = START + 1; })
AMBI_KERNEL(later_b, (int i), (int *x), { x[i] = START + 2; })
AMBI_KERNEL(later_c, (int i), (int *x), { x[i] = START + 3; })
AMBI_KERNEL(later_d, (int i), (int *x), { x[i] = START + 4; })
AMBI_KERNEL(later_e, (int i), (int *x), { x[i] = START + 5; })

static int *x;

static void launch_first(void) {
    x = ambi_alloc(NULL, sizeof *x);
    AMBI_CHECK(ambi_for_each(NULL, 1, first, x));
}

static void launch_the_rest(void) {
    AMBI_CHECK(ambi_for_each(NULL, 1, later_e, x));
    AMBI_CHECK(ambi_for_each(NULL, 1, later_a, x));
    AMBI_CHECK(ambi_for_each(NULL, 1, later_b, x));
    AMBI_CHECK(ambi_for_each(NULL, 1, later_c, x));
    AMBI_CHECK(ambi_for_each(NULL, 1, later_d, x));
}

#ifdef MODULE
__attribute__((constructor)) static void opened(void) { launch_first(); }

__attribute__((destructor)) static void closed(void) {
    if (getenv("LAUNCH_AT_CLOSE")) launch_the_rest();
    ambi_free(NULL, x);
}
#else
int global;
AMBI_KERNEL(refused, (int i), (int *y), { y[i] = global; })

static long cached_kernels(void) {
    glob_t found;
    const long count = glob("cache/*.kernel", 0, NULL, &found) == 0 ? (long)found.gl_pathc : 0;
    globfree(&found);
    return count;
}

static long held_kernels(void) {
    struct stat about;
    return stat("held", &about) == 0 ? (long)about.st_size : 0;
}

static void fork_and_exit(void) {
    int status = 1;
    const pid_t child = fork();
    if (child == 0) exit(0);
    if (waitpid(child, &status, 0) != child || status != 0) abort();
}

static void exit_well(void) { exit(0); }

static void while_holding(void (*action)(void)) {
    if (!x) x = ambi_alloc(NULL, sizeof *x);
    AMBI_BATCH(NULL);
    AMBI_CHECK(ambi_for_each(NULL, 1, later_a, x));
    action();
}

static void reload_module(void) {
    void *module = dlopen("./module.so", RTLD_NOW);
    if (!module || dlclose(module) != 0) abort();
}

static void *load_forker(void *unused) { return dlopen("./forker.so", RTLD_NOW) ? unused : (abort(), NULL); }

/* The library's constructor has the loader's lock, and forks once this thread is waiting for that. */
static void launch_beside_forker(void) {
    pthread_t other;
    x = ambi_alloc(NULL, sizeof *x);
    if (pthread_create(&other, NULL, load_forker, NULL) != 0) abort();
    while (access("loading", F_OK) != 0) usleep(1000);
    AMBI_CHECK(ambi_for_each(NULL, 1, first, x));
    pthread_join(other, NULL);
}

/* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): programs do it. */
static void leave(int signal_number) { exit(signal_number - SIGUSR1); }

static void *signal_when_held(void *thread) {
    while (!held_kernels()) usleep(1000);
    pthread_kill(*(pthread_t *)thread, SIGUSR1);
    return NULL;
}

static void arm_signal(void) {
    static pthread_t self, other;
    self = pthread_self();
    if (signal(SIGUSR1, leave) == SIG_ERR || pthread_create(&other, NULL, signal_when_held, &self) != 0) abort();
    pthread_detach(other);
}

int main(int argc, char **argv) {
    alarm(60);
    for (char **step = argv + 1; step < argv + argc; step++) {
        const long number = strchr(*step, '=') ? strtol(strchr(*step, '=') + 1, NULL, 10) : 0;
        if (strcmp(*step, "first") == 0) launch_first();
        if (strcmp(*step, "rest") == 0) launch_the_rest();
        if (strcmp(*step, "fork") == 0) fork_and_exit();
        if (strcmp(*step, "batch") == 0) {
            AMBI_BATCH(NULL);
        }
        if (strcmp(*step, "fork-in-batch") == 0) while_holding(fork_and_exit);
        if (strcmp(*step, "exit-in-batch") == 0) while_holding(exit_well);
        if (strcmp(*step, "reload") == 0) reload_module();
        if (strcmp(*step, "forker") == 0) launch_beside_forker();
        if (strcmp(*step, "signal") == 0) arm_signal();
        if (strcmp(*step, "say") == 0) fputs("said\n", stderr);
        while (strncmp(*step, "cached=", 7) == 0 && cached_kernels() < number) usleep(1000);
        while (strncmp(*step, "held=", 5) == 0 && held_kernels() < number) usleep(1000);
        while (strcmp(*step, "stay") == 0 && access("go", F_OK) != 0) usleep(1000);
    }
    return ambi_free(NULL, x) != AMBI_OK;
}
#endif

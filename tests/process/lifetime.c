/* The process's life: forks, threads, the program's own parallel regions, its locale, and its exit. */
#include "scenario.h"

#include <dirent.h>
#include <locale.h>
#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <unistd.h>

/* A child that hangs is ended by its alarm. */
static int fork_with_alarm(void) {
    int child = fork();
    if (child == 0) alarm(60);
    return child;
}

static ambi_stream *cpu_stream(void) { return ambi_default_stream(ambi_device_find("cpu")); }

SCENARIO(fork_after_use) {
    void *block = ambi_alloc(NULL, 64);
    EXPECT(launches(NULL) == AMBI_OK && computes(cpu_stream()));
    const bool on_gpu = ambi_use_cuda();
    int child = fork_with_alarm();
    if (child == 0) {
        EXPECT(computes(cpu_stream()));
        if (on_gpu) EXPECT(ambi_fill(NULL, block, 0, 64) != AMBI_OK && last_error_says("fork"));
        if (on_gpu) EXPECT(!ambi_stream_create(NULL) && last_error_says("fork"));
        ambi_free(NULL, block);
        exit(0);
    }
    expect_child(child);
    EXPECT(moves_data(NULL, 1000) && launches(NULL) == AMBI_OK && computes(cpu_stream()));
    EXPECT_OK(ambi_free(NULL, block));
}

static atomic_bool stopping;

static void *keep_busy(void *unused) {
    while (!atomic_load(&stopping)) {
        ambi_stream *stream = ambi_stream_create(NULL);
        EXPECT(moves_data(stream, 100) && ambi_stream_destroy(stream) == AMBI_OK && computes(NULL));
    }
    return unused;
}

/* The child must not inherit a lock that another thread held. */
SCENARIO(fork_beside_a_busy_thread) {
    pthread_t thread;
    EXPECT(pthread_create(&thread, NULL, keep_busy, NULL) == 0);
    for (int round = 0; round < 30; round++) {
        int child = fork_with_alarm();
        if (child == 0) _exit(!moves_data(ambi_stream_create(NULL), 100) || launches(NULL) != AMBI_OK);
        expect_child(child);
    }
    atomic_store(&stopping, true);
    pthread_join(thread, NULL);
}

static struct {
    void *early, *late, *pinned, *never;
    ambi_stream *stream;
    ambi_event *event;
    ambi_graph *graph;
} kept;

static void release_at_exit(void) {
    EXPECT(ambi_free(NULL, kept.early) == AMBI_OK && ambi_free(kept.stream, kept.pinned) == AMBI_OK);
    EXPECT(ambi_graph_destroy(kept.graph) == AMBI_OK && ambi_event_destroy(kept.event) == AMBI_OK);
    EXPECT_OK(ambi_stream_destroy(kept.stream));
}

__attribute__((destructor)) static void release_last(void) { EXPECT_OK(ambi_free(NULL, kept.late)); }

/* The handler comes first, so it runs after any that a driver adds. */
SCENARIO(free_at_exit) {
    EXPECT(atexit(release_at_exit) == 0);
    kept.early = ambi_alloc(NULL, MIB);
    kept.late = ambi_alloc(NULL, MIB);
    kept.never = ambi_alloc(NULL, MIB);
    kept.pinned = ambi_alloc_pinned(NULL, 64);
    kept.stream = ambi_stream_create(NULL);
    kept.event = ambi_event_create();
    ambi_record_begin(kept.stream);
    ambi_fill(kept.stream, kept.never, 1, MIB);
    kept.graph = ambi_record_end(kept.stream);
    ambi_graph_launch(kept.stream, kept.graph);
    EXPECT_OK(ambi_event_record(kept.stream, kept.event));
}

static bool computed_early;

__attribute__((constructor)) static void compute_early(void) {
    computed_early = getenv("COMPUTE_EARLY") && computes(NULL);
}

SCENARIO(before_main) { EXPECT(computed_early); }

/* Prints how many threads the process has after a large loop. */
/* With an argument, it first binds itself to one core, as MPI_Init may. */
SCENARIO(count_threads) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    EXPECT(!arguments[0] || sched_setaffinity(0, sizeof one, &one) == 0);
    EXPECT(computes(NULL));
    DIR *tasks = opendir("/proc/self/task");
    EXPECT(tasks);
    int count = 0;
    for (const struct dirent *entry; (entry = readdir(tasks));) count += entry->d_name[0] != '.';
    closedir(tasks);
    printf("%d\n", count);
}

SCENARIO(inside_a_parallel_region) {
    atomic_int right = 0, threads = 0;
#ifdef _OPENMP
#pragma omp parallel num_threads(3) default(none) shared(right, threads)
#endif
    {
        atomic_fetch_add(&threads, 1);
        atomic_fetch_add(&right, computes(NULL) && moves_data(NULL, 3 * MIB));
    }
    EXPECT(right == threads);
    if (ambi_use_cuda()) return;
    /* Only the program has started threads of this pool, and ambi's loops must not wait for them in a child. */
    int child = fork_with_alarm();
    if (child == 0) _exit(!computes(NULL));
    expect_child(child);
}

AMBI_KERNEL(constants, (int i), (double *x), { x[i] = i ? 1.5e-3 + 0.25F : 0x1.8p1 * 1234.5; })

/* With an argument, the results are not looked at. */
SCENARIO(decimal_comma) {
    if (!setlocale(LC_ALL, "")) exit(SKIPPED);
    printf("%.1f\n", 0.5);
    const char point = localeconv()->decimal_point[0];
    double got[2] = {0}, *x = ambi_map(NULL, got, sizeof got, AMBI_OUT);
    ambi_for_each(NULL, 2, constants, x);
    EXPECT_OK(ambi_unmap(NULL, x));
    EXPECT(localeconv()->decimal_point[0] == point);
    EXPECT(arguments[0] || (got[0] == 3703.5 && got[1] == 1.5e-3 + 0.25));
}

/* Prints how many threads may run on more than one core, after a large upload. */
SCENARIO(count_unbound_threads) {
    EXPECT(moves_data(NULL, 20 * MIB));
    DIR *tasks = opendir("/proc/self/task");
    EXPECT(tasks);
    int count = 0;
    cpu_set_t allowed;
    for (const struct dirent *each; (each = readdir(tasks));)
        count += each->d_name[0] != '.' &&
                 sched_getaffinity((pid_t)strtol(each->d_name, NULL, 10), sizeof allowed, &allowed) == 0 &&
                 CPU_COUNT(&allowed) > 1;
    closedir(tasks);
    printf("%d\n", count);
}

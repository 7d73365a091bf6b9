/* Scenarios for batches, chosen by name. The scripts read what they print, and what AMBI_VERBOSE says of them. */
#include <ambi.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { N = 1000, SIDE = 30, STEPS = 40 };

/* clang-format off */
AMBI_SHARED(enum { KINDS = 3 }; typedef struct { double dt; int n; float *from[KINDS], *to[KINDS]; } fields;)

AMBI_KERNEL(scale, (int i), (double a, const double *x, double *y), { y[i] = a * x[i]; })
AMBI_KERNEL(offset, (int i), (double *y), { y[i] += 1; })
AMBI_KERNEL(norm, (int i), (const double *x, AMBI_SUM(double, sum)), { *sum += x[i] * x[i]; })
AMBI_KERNEL(divide, (int i), (const double *by, double *y), { y[i] /= *by; })
AMBI_KERNEL(smooth, (int i), (const double *x, double *y), { y[i] = x[i - 1] + x[i + 1]; })
AMBI_KERNEL(halves, (int i), (const int *x, double *y), { y[i] = x[i]; })
AMBI_KERNEL(gather, (int i), (const int *at, const double *x, double *y), { y[i] = x[at[i]]; })
AMBI_KERNEL(say, (int i), (const double *x), { if (x[i] < 0) printf("negative\n"); })
AMBI_KERNEL(column, (int j), (fields f, int at, double *u), { u[j * f.n + at] = j; })
AMBI_KERNEL(move, (int j, int i), (fields f), {
    for (int k = 0; k < KINDS; k++) f.to[k][j * f.n + i] = f.from[k][j * f.n + i + k];
})
AMBI_KERNEL(decay, (int j, int i), (fields f), {
    for (int k = 0; k < KINDS; k++) f.to[k][j * f.n + i] *= (float)f.dt;
})
/* clang-format on */

static double *x, *y, *z, *sum;

static void *zeros(size_t bytes) {
    void *made = ambi_alloc(NULL, bytes);
    AMBI_CHECK(ambi_fill(NULL, made, 0, bytes));
    return made;
}

static double first_of(const double *array) {
    double value = 0;
    AMBI_CHECK(ambi_download(NULL, &value, array, sizeof value));
    return value;
}

static void print_calls(const char *name) {
    void *driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD);
    long (*calls)(const char *) = NULL;
    if (driver) *(void **)&calls = dlsym(driver, "fake_cuda_calls");
    if (calls) printf("%s %ld\n", name, calls(name));
}

#define PAIR(first, second) \
    do {                    \
        AMBI_BATCH(NULL);   \
        first;              \
        second;             \
    } while (0)

/* Each pair stays apart, for a reason of its own. */
static void doubts(void) {
    const int *at = zeros(N * sizeof *at);
    const ambi_range inside = ambi_range1(1, N - 1);
    PAIR(ambi_for_each(NULL, N - 1, offset, x), ambi_for_each(NULL, N - 1, scale, 2, x + 1, y));
    PAIR(ambi_for_each(NULL, inside, smooth, x, y), ambi_for_each(NULL, inside, offset, x));
    PAIR(ambi_for_each(NULL, N, offset, x), ambi_for_each(NULL, N, halves, (const int *)x, y));
    PAIR(ambi_for_each(NULL, N, offset, x), ambi_for_each(NULL, N, gather, at, x, y));
    PAIR(ambi_for_each(NULL, N, norm, x, sum), ambi_for_each(NULL, N, divide, sum, x));
    PAIR(ambi_for_each(NULL, N, offset, x), ambi_for_each(NULL, N - 1, offset, x));
    AMBI_CHECK(ambi_record_begin(NULL));
    PAIR(ambi_for_each(NULL, N, offset, y), ambi_for_each(NULL, N, say, y));
    ambi_graph *graph = ambi_record_end(NULL);
    AMBI_CHECK(ambi_graph_launch(NULL, graph));
    AMBI_CHECK(ambi_graph_destroy(graph));
    AMBI_CHECK(ambi_free(NULL, at));
}

/* Ten calls, which come to a fill and four launches. Three of those read `dt`, but not the columns'. */
static void step(fields f) {
    ambi_for_each(NULL, N, scale, f.dt, x, y);
    ambi_for_each(NULL, N, offset, y);
    ambi_fill(NULL, sum, 0, sizeof *sum);
    ambi_for_each(NULL, N, norm, y, sum);
    ambi_for_each(NULL, N, divide, sum, y);
    ambi_for_each(NULL, N, scale, f.dt, y, z);
    ambi_for_each(NULL, SIDE, column, f, 0, z);
    ambi_for_each(NULL, SIDE, column, f, SIDE - 1, z);
    ambi_for_each(NULL, ambi_range2(0, 260, 0, 260), move, f);
    ambi_for_each(NULL, ambi_range2(0, 260, 0, 260), decay, f);
}

static void run_steps(bool is_recorded) {
    enum { PITCH = 264 };
    fields f = {.dt = 1, .n = PITCH};
    ambi_graph *graph = NULL;
    for (int k = 0; k < KINDS; k++) {
        f.from[k] = zeros(sizeof(float) * PITCH * PITCH);
        f.to[k] = zeros(sizeof(float) * PITCH * PITCH);
    }
    for (int t = 0; t < STEPS; t++) {
        f.dt++;
        AMBI_BATCH(NULL);
        if (is_recorded && !graph) AMBI_CHECK(ambi_record_begin(NULL));
        if (!graph) step(f);
        if (is_recorded && !graph) AMBI_CHECK(graph = ambi_record_end(NULL));
        AMBI_CHECK(graph ? ambi_graph_launch(NULL, graph) : AMBI_OK);
        AMBI_CHECK(ambi_sync(NULL));
    }
    AMBI_CHECK(ambi_graph_destroy(graph));
    for (int k = 0; k < KINDS; k++) ambi_free(NULL, f.from[k]), ambi_free(NULL, f.to[k]);
}

static void steps(void) { run_steps(false); }
static void recorded_steps(void) { run_steps(true); }

static long peak_kilobytes(void) {
    struct rusage used;
    getrusage(RUSAGE_SELF, &used);
    return used.ru_maxrss;
}

/* One batch, whose launches follow either a period or none. */
static void run_long(long launches, bool repeats) {
    const long before = peak_kilobytes();
    long added = 0;
    AMBI_BATCH(NULL);
    for (long l = 0; l < launches; l++) {
        if (repeats ? l % 3 == 0 : ambi_random_bits(1, (uint64_t)l, 0) % 2) {
            ambi_for_each(NULL, 1, offset, x);
            added++;
        } else {
            ambi_for_each(NULL, 1, scale, 1, x, y + l % N);
        }
    }
    printf("lost %.0f\ngrew %ld MiB\n", (double)added - first_of(x), (peak_kilobytes() - before) >> 10);
}

static void million(void) { run_long(1000000, true); }
static void never_repeats(void) { run_long(2000, false); }

static void *advance_often(void *array) {
    double *spare = zeros(N * sizeof *spare);
    for (int t = 0; t < 500; t++) {
        AMBI_BATCH(NULL);
        PAIR(ambi_for_each(NULL, N, offset, array), ambi_for_each(NULL, N, offset, array));
        ambi_for_each(NULL, ambi_range1(1, N - 1), smooth, array, spare);
    }
    ambi_free(NULL, spare);
    return NULL;
}

static void threads(void) {
    pthread_t other;
    if (pthread_create(&other, NULL, advance_often, y) != 0) exit(1);
    advance_often(x);
    pthread_join(other, NULL);
    printf("counts %.0f %.0f\n", first_of(x), first_of(y));
}

/* The rest read the CPU's memory directly, to see whether work has been issued. */

static void print_at_exit(void) { printf("at exit %.0f\n", x[0]); }

static void exits(void) {
    atexit(print_at_exit);
    ambi_batch_begin(NULL);
    ambi_for_each(NULL, N, offset, x);
    printf("held %.0f\n", x[0]);
    exit(0);
}

static void forks(void) {
    int status = 1;
    AMBI_BATCH(NULL);
    ambi_for_each(NULL, N, offset, x);
    if (fork() == 0) {
        const double inherited = x[0];
        ambi_for_each(NULL, N, offset, x);
        _exit(inherited != 1 || first_of(x) != 2);
    }
    wait(&status);
    printf("child %d, parent %.0f\n", status, first_of(x));
}

static void frees_elsewhere(void) {
    ambi_stream *other = ambi_stream_create(NULL);
    double *used = zeros(N * sizeof *used), *unused = zeros(N * sizeof *used);
    AMBI_BATCH(NULL);
    ambi_for_each(NULL, N, offset, used);
    ambi_for_each(NULL, N, scale, 5, used, x);
    ambi_free(other, unused);
    printf("unused %.0f\n", x[0]);
    ambi_free(other, used);
    printf("used %.0f\n", x[0]);
    ambi_stream_destroy(other);
}

/* The module is this file again, and leaves its batch open. */
__attribute__((visibility("default"))) void hold_in_module(double *array);

void hold_in_module(double *array) {
    ambi_batch_begin(NULL);
    ambi_for_each(NULL, N, offset, array);
    ambi_for_each(NULL, N, offset, array);
}

static void unloads(void) {
    for (int round = 0; round < 4; round++) {
        void *module = dlopen("./module.so", RTLD_NOW);
        void (*hold)(double *) = NULL;
        if (module) *(void **)&hold = dlsym(module, "hold_in_module");
        if (!hold) exit(1);
        hold(x);
        dlclose(module);
        AMBI_CHECK(ambi_batch_end(NULL));
    }
    printf("count %.0f\n", x[0]);
}

/* The fake GPU has 256 MiB, of which the held free's are needed. */
static void runs_short(void) {
    size_t unused = 0;
    void *small = zeros(6 << 20);
    AMBI_CHECK(ambi_device_memory(NULL, &unused, NULL));
    void *most = ambi_alloc(NULL, unused - (4 << 20));
    AMBI_BATCH(NULL);
    ambi_fill(NULL, small, 1, 1);
    ambi_free(NULL, small);
    AMBI_CHECK(small = ambi_alloc(NULL, 6 << 20));
    ambi_free(NULL, small), ambi_free(NULL, most);
}

/* Held frees keep only a few temporaries alive. */
static void temporaries(void) {
    enum { BYTES = 20 << 20 };
    struct rusage before, after;
    getrusage(RUSAGE_SELF, &before);
    AMBI_CHECK(ambi_batch_begin(NULL));
    for (int t = 0; t < 20; t++) ambi_free(NULL, zeros(BYTES));
    AMBI_CHECK(ambi_batch_end(NULL));
    getrusage(RUSAGE_SELF, &after);
    printf("at once %ld\n", (after.ru_maxrss - before.ru_maxrss) / (BYTES >> 10));
}

/* The first launch of `smooth` fails when it is released, if there is no compiler. */
static void fails_late(void) {
    AMBI_BATCH(NULL);
    printf("launch %s at %d\n", ambi_status_name(ambi_for_each(NULL, 1, smooth, x + 1, y)), __LINE__);
    printf("sync %s\n", ambi_status_name(ambi_sync(NULL)));
    printf("later %s\n", ambi_status_name(ambi_fill(NULL, x, 0, 1)));
    exit(0);
}

int main(int argc, char **argv) {
#define SCENARIO(name) \
    { #name, name }
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {SCENARIO(doubts),     SCENARIO(steps),      SCENARIO(recorded_steps), SCENARIO(million),
                     SCENARIO(threads),    SCENARIO(exits),      SCENARIO(never_repeats),  SCENARIO(frees_elsewhere),
                     SCENARIO(forks),      SCENARIO(fails_late), SCENARIO(unloads),        SCENARIO(runs_short),
                     SCENARIO(temporaries)};
    size_t s = 0;
    while (argc == 2 && s < sizeof scenarios / sizeof *scenarios && strcmp(argv[1], scenarios[s].name) != 0) s++;
    if (argc != 2 || s == sizeof scenarios / sizeof *scenarios) return 2;
    x = zeros(N * sizeof *x), y = zeros(N * sizeof *y), z = zeros(N * 10 * sizeof *z), sum = zeros(sizeof *sum);
    scenarios[s].run();
    AMBI_CHECK(ambi_sync(NULL));
    ambi_free(NULL, x), ambi_free(NULL, y), ambi_free(NULL, z), ambi_free(NULL, sum);
    print_calls("cuLaunchKernel");
    print_calls("cuGraphLaunch");
    print_calls("cuGraphAddKernelNode");
    print_calls("cuGraphExecKernelNodeSetParams");
    return 0;
}

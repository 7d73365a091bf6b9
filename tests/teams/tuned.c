/* Launches one kernel many times on the fake driver, and prints what the driver saw.
 * Usage: tuned LAUNCHES [hint | changing | recorded | threads | unloadable | flat | scratch | in-place] */
#include "../driver/controls.h"

#include <ambi.h>

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 1000, LENGTH = 4096, THREADS = 4 };

/* clang-format off */
AMBI_KERNEL(totals, (int r), (int n, const float *x, float *y), {
    float sum = 0;
    AMBI_FOR(int j, 0, n, AMBI_SUM(float, sum)) sum += x[j];
    y[r] = sum;
})

AMBI_KERNEL(shift, (int r), (int n, const float *x, float *y), { y[r] = x[r + n]; })

AMBI_KERNEL(reverse, (int r), (float *y), {
    float much[60000];
    AMBI_FOR(int j, 0, 60000) much[j] = (float)(j + r);
    y[r] = much[59999 - r];
})
/* clang-format on */

static long launches;
static const char *how = "";

void *fake_control(const char *name) { return dlsym(dlopen("libcuda.so.1", RTLD_NOW), name); }

static bool is(const char *word) { return strcmp(how, word) == 0; }

static void *launch_all(void *device) {
    ambi_stream *stream = ambi_stream_create(device);
    float *x = ambi_alloc(stream, 2 * sizeof *x * LENGTH), *y = ambi_alloc(stream, ROWS * sizeof *y);
    void *most = is("scratch") ? ambi_alloc(stream, 200 << 20) : NULL;
    if (is("recorded")) ambi_record_begin(stream);
    for (long l = 0; l < launches; l++) {
        const int n = LENGTH + (is("changing") ? (int)(l % 3) : 0);
        if (is("flat"))
            AMBI_CHECK(ambi_for_each(stream, ROWS, shift, n, x, y));
        else if (is("scratch"))
            AMBI_CHECK(ambi_for_each(stream, ambi_block(ROWS, 32), reverse, y));
        else
            AMBI_CHECK(
                ambi_for_each(stream, ambi_block(ROWS, is("hint") ? 64 : 0), totals, n, x, is("in-place") ? x : y));
        if (l == 0 && is("unloadable")) FAKE(refuse_modules)();
        if (l % 10 == 0 && !is("recorded")) AMBI_CHECK(ambi_sync(stream));
    }
    if (is("recorded")) ambi_graph_destroy(ambi_record_end(stream));
    ambi_free(stream, most);
    ambi_free(stream, x);
    ambi_free(stream, y);
    AMBI_CHECK(ambi_stream_destroy(stream));
    return NULL;
}

int main(int count, char **words) {
    pthread_t threads[THREADS];
    if (count < 2) return 2;
    launches = strtol(words[1], NULL, 10);
    if (count > 2) how = words[2];
    for (int t = 0; t < THREADS && is("threads"); t++)
        if (pthread_create(&threads[t], NULL, launch_all, ambi_device_get("cuda", t % 2)) != 0) return 1;
    for (int t = 0; t < THREADS && is("threads"); t++) pthread_join(threads[t], NULL);
    if (!is("threads")) launch_all(NULL);
    printf("launches %ld\n", FAKE(calls)("cuLaunchKernel"));
    printf("timings %ld\n", FAKE(calls)("cuEventElapsedTime"));
    printf("waits %ld\n", FAKE(calls)("cuEventSynchronize") + FAKE(calls)("cuCtxSynchronize"));
    printf("threads %u\n", FAKE(block_threads)());
    return 0;
}

/* Failures as the user of a program sees them, and faults on a GPU. */
#include "scenario.h"

#include <assert.h>

SCENARIO(fail_and_go_on) {
    printf("line %d\n", __LINE__ + 2);
    fflush(stdout);
    EXPECT(!ambi_alloc(NULL, SIZE_MAX));
    EXPECT(ambi_sync(NULL) == AMBI_ERROR_OUT_OF_MEMORY);
    puts("went on");
}

SCENARIO(fail_a_check) {
    ambi_alloc(NULL, SIZE_MAX);
    AMBI_CHECK(ambi_sync(NULL));
    puts("went on");
}

SCENARIO(fail_a_check_of_try_alloc) {
    EXPECT(!ambi_device_find("an_earlier_error"));
    AMBI_CHECK(ambi_try_alloc(NULL, SIZE_MAX));
}

/* With a default device that does not exist. */
SCENARIO(fail_a_check_after_releasing) {
    ambi_stream *cpu = ambi_default_stream(ambi_device_find("cpu"));
    EXPECT_OK(ambi_free(NULL, ambi_alloc(cpu, 1)));
    EXPECT_OK(ambi_unmap(NULL, ambi_map(cpu, "x", 1, AMBI_IN)));
    puts(ambi_device_name(NULL));
    AMBI_CHECK(ambi_sync(NULL));
}

AMBI_KERNEL(append, (int i), (int *out, AMBI_SUM(int, count)), { out[(*count)++] = i; })

SCENARIO(refuse_a_kernel) {
    int count = 0, *out = ambi_alloc(NULL, 4 * sizeof *out);
    for (int attempt = 0; attempt < 2; attempt++) {
        EXPECT(ambi_for_each(NULL, 4, append, out, &count) == AMBI_ERROR_REFUSED && last_error_says("failures.c:"));
        EXPECT(ambi_sync(NULL) == AMBI_ERROR_REFUSED && count == 0);
        EXPECT_OK(ambi_clear_error(NULL));
    }
    EXPECT(ambi_free(NULL, out) == AMBI_OK && computes(NULL));
}

AMBI_KERNEL(innocent, (int i), (int *x), { x[i] = i; })
AMBI_KERNEL(bystander, (int i), (int *x), { x[i] += 1; })
AMBI_KERNEL(culprit_store, (int i), (int *x, size_t far), { x[(size_t)i + far] = 1; })
AMBI_KERNEL(culprit_assert, (int i), (const int *x), { assert(x[i] != 3); })

static void expect_lost(ambi_device *gpu, ambi_stream *other, int *x) {
    int host = -1;
    EXPECT(ambi_download(NULL, &host, x, sizeof host) == AMBI_ERROR_DEVICE_LOST && host == -1);
    EXPECT(ambi_fill(other, x, 0, 4) == AMBI_ERROR_DEVICE_LOST && !ambi_stream_create(gpu));
    EXPECT(ambi_device_problem(gpu) && strstr(ambi_device_problem(gpu), "culprit"));
    EXPECT(ambi_clear_error(NULL) == AMBI_ERROR_DEVICE_LOST);
    EXPECT(ambi_free(NULL, x) == AMBI_OK && ambi_stream_destroy(other) == AMBI_ERROR_DEVICE_LOST);
    EXPECT(ambi_device_find("auto") && ambi_device_find("auto") != gpu);
    EXPECT(!ambi_set_use_cuda(false) && computes(NULL));
}

/* Prints the culprit's launch line. The argument is "store" or "assert". */
SCENARIO(fault) {
    ambi_stream *other = ambi_stream_create(NULL);
    int *x = ambi_alloc(NULL, 8 * sizeof *x), line = 0;
    ambi_for_each(NULL, 8, innocent, x);
    EXPECT_OK(ambi_sync(NULL));
    EXPECT_OK(ambi_for_each(NULL, 8, bystander, x));
    if (strcmp(arguments[0], "store") == 0)
        line = __LINE__, ambi_for_each(NULL, 8, culprit_store, x, (size_t)1 << 42);
    else
        line = __LINE__, ambi_for_each(NULL, 8, culprit_assert, x);
    printf("%d\n", line);
    EXPECT(ambi_sync(NULL) == AMBI_ERROR_DEVICE_LOST && ambi_last_error()->native != 0);
    expect_lost(ambi_current_device(), other, x);
}

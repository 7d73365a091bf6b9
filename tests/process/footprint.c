/* How much of a GPU's memory ambi holds, as other libraries see it. */
#include "native.h"
#include "scenario.h"

static size_t total_bytes(void) { return ambi_device_properties(NULL)->total_memory; }

SCENARIO(growing_array) {
    enter_primary_context();
    ambi_free(NULL, ambi_alloc(NULL, 1));
    const size_t last = total_bytes() / 128, before = driver_free_bytes();
    for (size_t round = 0; round < 3; round++) {
        for (size_t bytes = last / 16; bytes < last; bytes += bytes / 50)
            EXPECT_OK(ambi_free(NULL, ambi_alloc(NULL, bytes)));
        EXPECT(driver_free_bytes() + (round ? 5 : 3) * last >= before);
    }
}

AMBI_KERNEL(some_locals, (int i), (int step, int *out), {
    int table[4096];
    for (int k = 0; k < 4096; k++) table[k * step % 4096] = k + i;
    out[i] = table[i * step % 4096];
})

static void expect_last(const int *out, int expected) {
    int last = 0;
    EXPECT(ambi_download(NULL, &last, out + 999, sizeof last) == AMBI_OK && last == expected);
}

/* The pool holds all the memory that the stacks need. A graph still has them after a trim. */
SCENARIO(locals_beside_the_pool) {
    enter_primary_context();
    int *out = ambi_alloc(NULL, 1000 * sizeof *out);
    void *temporary = ambi_alloc(NULL, total_bytes() / 5);
    EXPECT(ambi_alloc(NULL, driver_free_bytes() - total_bytes() / 64));
    ambi_free(NULL, temporary);
    EXPECT(ambi_for_each(NULL, 1000, some_locals, 7, out) == AMBI_OK && ambi_sync(NULL) == AMBI_OK);
    ambi_record_begin(NULL);
    ambi_for_each(NULL, 1000, some_locals, 9, out);
    ambi_graph *graph = ambi_record_end(NULL);
    EXPECT_OK(ambi_device_trim(NULL));
    ambi_fill(NULL, out, 0, 1000 * sizeof *out);
    EXPECT(ambi_graph_launch(NULL, graph) == AMBI_OK && ambi_graph_destroy(graph) == AMBI_OK);
    if (!arguments[0]) expect_last(out, 2 * 999);
}

/* Together these all but reach the limit. Each item checks that nobody else wrote to its own. */
AMBI_SHARED(static long count_changes(int i, int step) {
    int table[40000];
    long changes = 0;
    for (int k = 0; k < 40000; k += step) table[k] = k ^ i;
    for (int k = 0; k < 40000; k += step) changes += table[k] != (k ^ i);
    return changes;
})

AMBI_KERNEL(most_locals, (int i), (int step, AMBI_SUM(long, right)), {
    int table[25000];
    if (i % 7 == 3) return;
    for (int k = 0; k < 25000; k += step) table[k] = k - i;
    long changes = i % 2 ? count_changes(i, step) : 0;
    for (int k = 0; k < 25000; k += step) changes += table[k] != k - i;
    *right += changes == 0;
})

/* The argument is the number of items, a multiple of 7. */
SCENARIO(largest_locals) {
    enter_primary_context();
    const long items = strtol(arguments[0], NULL, 10);
    long right = 0;
    EXPECT_OK(ambi_device_initialize(NULL));
    const size_t before = driver_free_bytes();
    EXPECT(ambi_for_each(NULL, (int)items, most_locals, 997, &right) == AMBI_OK && right == items / 7 * 6);
    EXPECT(driver_free_bytes() + total_bytes() / 8 >= before);
}

/* clang-format off */
AMBI_SHARED(
    static int scatter(int step, int i) {
        int table[8192];
        for (int k = 0; k < 8192; k++) table[k * step % 8192] = k;
        return table[i * step % 8192];
    }

    /* Not a tail call, and with a frame of its own. */
    static int dive(int depth, int step, int i) {
        int frame[16];
        for (int k = 0; k < 16; k++) frame[k * step % 16] = k;
        const int below = depth ? dive(depth - 1, step, i) : scatter(step, i) + scatter(step, 0);
        return below + frame[(below + 1) * step % 16] - (below + 1) % 16 + 1;
    }
)
/* clang-format on */

AMBI_KERNEL(mixed, (int i), (int depth, int step, int *out), {
    int table[4096];
    for (int k = 0; k < 4096; k++) table[k * step % 4096] = k;
    const int below = dive(depth, step, i);
    out[i] = below + table[below * step % 4096];
})

AMBI_KERNEL(mixed_and_large, (int i), (int depth, int step, int *out), {
    int table[32768];
    const int below = dive(depth, step, i);
    table[below * step] = below;
    table[0] = 0;
    out[i] = below + table[below * 7];
})

/* Locals above and below a recursion: first in slots, then on the stack. */
SCENARIO(locals_and_recursion) {
    enum { DEPTH = 40, LIMIT_STACK_SIZE = 0 };
    enter_primary_context();
    int *out = ambi_alloc(NULL, 1000 * sizeof *out);
    size_t stack = 0;
    EXPECT_OK(ambi_for_each(NULL, 1000, mixed_and_large, DEPTH, 7, out));
    if (!arguments[0]) expect_last(out, 2 * (999 + DEPTH + 1));
    EXPECT(cu.CtxGetLimit(&stack, LIMIT_STACK_SIZE) == 0 && stack >= 8192 && stack <= 16384);
    EXPECT_OK(ambi_for_each(NULL, 1000, mixed, DEPTH - 1, 7, out));
    if (!arguments[0]) expect_last(out, 2 * (999 + DEPTH));
    EXPECT(cu.CtxGetLimit(&stack, LIMIT_STACK_SIZE) == 0 && stack >= (8192 + 4096) * sizeof(int) + 8192);
}

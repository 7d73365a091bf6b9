/* Runs a batch of generated kernels on the default device. driver/batch.py starts it, and reads what it prints:
 * some lines `@has LOOP`, and for each kernel `@start NUMBER`, anything about it, and `@pass` or `@fail`.
 *
 * Usage: PROGRAM SEED TRIALS ITEMS FIRST_NUMBER [chains]
 * With the last word each kernel starts a chain, and the trials are its rounds. */
#include "chain.h"
#include "trial.h"

#include <malloc.h>
#include <stdio.h>

enum { FEW_ITEMS = 70, SOME_ITEMS = 1500, MOST_BYTES = 32 << 20 };

/* Wide cells get fewer items, so that copying them does not take up the run. */
static int64_t affordable(const test_case *t, int64_t items) {
    int64_t cell_bytes = 1;
    for (int n = 0; n < t->pointer_count; n++) {
        const space *s = &t->spaces[t->pointers[n].space];
        if (s->role == OWNED || s->role == INPUT) cell_bytes += s->stride * s->element.size;
    }
    return items < MOST_BYTES / cell_bytes ? items : MOST_BYTES / cell_bytes;
}

/* The first trial is long and ordinary, as the fast entries need. The others are short, and go through the
 * arrangements and the flavours in turn, from a start that depends on the kernel. */
static trial plan_trial(int index, uint64_t seed, int number, int64_t items) {
    const test_case *t = &cases[index];
    trial made = {t, launchers[index], {seed + (uint64_t)t->number}, 0, APART, ORDINARY, number == 0};
    uint64_t turn = random_bits(&made.g) % 1000 + (uint64_t)number;
    made.g.state = random_bits(&made.g) + (uint64_t)number;
    int64_t some = number % 3 == 2 ? FEW_ITEMS : SOME_ITEMS;
    made.items = number ? 1 + random_below(&made.g, some < items ? some : items)
                        : affordable(t, items - random_below(&made.g, items / 4 + 1));
    if (number % 2 || number > 4) made.how = number == 1 ? ALIASED : (arrangement)(turn % ARRANGEMENTS);
    if (number) made.kind = (flavour)(turn % FLAVOURS);
    return made;
}

static bool try_alone(int index, uint64_t seed, long trials, int64_t items) {
    for (int number = 0; number < trials; number++) {
        trial next = plan_trial(index, seed, number, items);
        if (!run_trial(&next)) return false;
    }
    return true;
}

/* One chain in eight is long. */
static bool try_in_chain(int index, uint64_t seed, long rounds, int64_t items) {
    static chain drawn;
    generator g = {seed + (uint64_t)cases[index].number};
    g.state = random_bits(&g);
    const int64_t most = one_in(&g, 8) || items < SOME_ITEMS ? items : one_in(&g, 3) ? FEW_ITEMS : SOME_ITEMS;
    draw_chain(&g, index, (int)rounds, affordable(&cases[index], most - random_below(&g, most / 2 + 1)), &drawn);
    return run_chain(&g, &drawn);
}

/* The vector loops that this build has and this processor can run. */
static void announce_vectors(void) {
    if (kernels_loops == SCALAR_LOOPS) return;
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        puts("@has avx2\n@has avx2-no-alias\n@has avx2-independent");
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        puts("@has avx512\n@has avx512-no-alias");
#else
    puts("@has base\n@has base-no-alias\n@has base-independent");
#endif
}

int main(int argc, char **argv) {
    if (argc != 5 && argc != 6) return 2;
    uint64_t seed = strtoull(argv[1], NULL, 10);
    long trials = strtol(argv[2], NULL, 10), items = strtol(argv[3], NULL, 10), first = strtol(argv[4], NULL, 10);
    setvbuf(stdout, NULL, _IOLBF, 0);
    /* Reusing large arrays' pages is several times quicker than faulting new ones in. */
    mallopt(M_MMAP_MAX, 0);
    mallopt(M_TRIM_THRESHOLD, -1);
    announce_vectors();
    for (int index = 0; index < case_count; index++) {
        if (cases[index].number < first) continue;
        printf("@start %d\n", cases[index].number);
        puts((argc == 6 ? try_in_chain : try_alone)(index, seed, trials, items) ? "@pass" : "@fail");
    }
    return 0;
}

/* Iterations that race or depend on each other, and ones that only look as if they might. */
#include "program.h"

#include <stdio.h>
#include <string.h>

enum { MANY = 200000 };

/* clang-format off */
AMBI_SHARED(
    typedef struct { char tag; double value; char name[12]; } padded;
    typedef struct { int *from, *to; } pair;
)
/* clang-format on */

AMBI_KERNEL(shift, (int i), (const int *x, int *y, int by), { y[i] = x[i + by]; })
AMBI_KERNEL(carry, (int i), (int *y), { y[i] = y[i - 1] + 1; })
AMBI_KERNEL(histogram, (int i), (const int *keys, int *bins), { bins[keys[i]] += 1; })
AMBI_KERNEL(scatter, (int i), (const int *keys, int *y), { y[keys[i]] = i; })
AMBI_KERNEL(flag, (int i), (int *y, int value), { y[0] = value; })
AMBI_KERNEL(add_all, (int i), (const int *x, int *y), { *y += x[i]; })
AMBI_KERNEL(visit, (int i), (int *seen), {
    if (!seen[i / 2]) seen[i / 2] = 1;
})
AMBI_KERNEL(greatest, (int i), (const int *x, int *top), {
    if (x[i] > *top) *top = x[i];
})
AMBI_KERNEL(relax, (int j, int i), (int n, double *u),
            { u[j * n + i] = 0.5 * (u[(j - 1) * n + i] + u[(j + 1) * n + i]); })
AMBI_KERNEL(flatten, (int k, int j, int i), (int n, int *y), { y[j * n + i] += k + 1; })
AMBI_KERNEL(reverse, (int i), (int n, int *y), {
    int kept = y[i];
    y[i] = y[n - 1 - i];
    y[n - 1 - i] = kept;
})
AMBI_KERNEL(sum_next, (int i), (int *y, AMBI_SUM(int, sum)), {
    y[i] = 1;
    *sum += y[i + 1];
})
AMBI_KERNEL(count_both, (int i), (int *atomic, int *plain), {
    ambi_atomic_add(atomic, 1);
    plain[i % 4] += 1;
})
AMBI_KERNEL(append, (int i), (int *n, int *out), { out[(*n)++] = i; })
AMBI_KERNEL(shift_pair, (int i), (const pair *p), { p->to[i] = p->from[i + 1]; })
AMBI_KERNEL(wait_for_neighbour, (int i), (volatile int *done), {
    while (i > 0 && !done[i - 1]) continue;
    done[i] = 1;
})
AMBI_KERNEL(talk_and_race, (int i), (int *y), {
    if (i < 0) printf("never\n");
    y[0] += 1;
})

CAUGHT(reading_what_the_one_before_wrote, "race: iteration * depends on iteration *, which writes y?*kernel carry") {
    int *y = HERE(ambi_alloc(NULL, 400));
    ambi_fill(NULL, y, 0, 400);
    HERE(ambi_for_each(NULL, ambi_range1(1, 100), carry, y));
}

CAUGHT(reading_what_the_next_one_writes, "race: iteration * depends on") {
    int *y = numbers(100);
    HERE(ambi_for_each(NULL, 99, shift, y, y, 1));
}

CAUGHT(a_dependence_that_changes_no_value, "race: iteration * depends on") {
    int *y = zeros(MANY);
    HERE(ambi_for_each(NULL, MANY - 1, shift, y, y, 1));
}

CAUGHT(one_dependence_between_the_two_ends, "race: iteration 0 depends on iteration 99999, which writes y?99999?") {
    int *y = numbers(MANY);
    HERE(ambi_for_each(NULL, 100000, shift, y, y, 99999));
}

CAUGHT(overlapping_arguments_at_their_own_index, "race: ") {
    int *y = numbers(100);
    HERE(ambi_for_each(NULL, 99, shift, y + 1, y, 0));
}

CAUGHT(a_plain_histogram, "race: iteration * and iteration * both write bins?0?") {
    HERE(ambi_for_each(NULL, 1024, histogram, zeros(1024), zeros(8)));
}

static int *keys_with_one_twice(void) {
    int *keys = numbers(MANY), again = 12345;
    ambi_upload(NULL, keys + 177777, &again, sizeof again);
    return keys;
}

CAUGHT(one_pair_of_sums_far_apart, "race: iteration 1* and iteration 1* both write bins?12345?") {
    HERE(ambi_for_each(NULL, MANY, histogram, keys_with_one_twice(), zeros(MANY)));
}

CAUGHT(one_pair_of_stores_far_apart, "race: * both write y?12345?") {
    HERE(ambi_for_each(NULL, MANY, scatter, keys_with_one_twice(), zeros(MANY)));
}

CAUGHT(storing_equal_values, "race: * both write y?0?") { HERE(ambi_for_each(NULL, 1000, flag, zeros(1), 1)); }
CAUGHT(storing_what_is_there, "race: * both write y?0?") { HERE(ambi_for_each(NULL, 2, flag, zeros(1), 0)); }
CAUGHT(adding_nothing, "race: * both write y?0?") { HERE(ambi_for_each(NULL, 1000, add_all, zeros(1000), zeros(1))); }
CAUGHT(testing_then_setting, "race: ") { HERE(ambi_for_each(NULL, 1000, visit, zeros(500))); }
CAUGHT(a_plain_maximum, "race: ") { HERE(ambi_for_each(NULL, 1000, greatest, numbers(1000), zeros(1))); }
CAUGHT(a_plain_append, "race: ") { HERE(ambi_for_each(NULL, 100, append, zeros(1), zeros(100))); }
CAUGHT(swapping_twice, "race: ") { HERE(ambi_for_each(NULL, 1000, reverse, 1000, numbers(1000))); }
CAUGHT(a_race_in_a_kernel_that_prints, "race: ") { HERE(ambi_for_each(NULL, 10, talk_and_race, zeros(1))); }
CAUGHT(spinning_on_a_neighbour, "race: an iteration faults, or never ends") {
    HERE(ambi_for_each(NULL, 4, wait_for_neighbour, zeros(4)));
}

CAUGHT(a_stencil_in_place, "race: iteration (*, *) depends on iteration (*, *)") {
    HERE(ambi_for_each(NULL, ambi_range2(1, 63, 0, 64), relax, 64, (double *)zeros(sizeof(short[64][64]))));
}

CAUGHT(a_sum_along_the_outer_axis, "race: iteration (*, *, *) and") {
    HERE(ambi_for_each(NULL, ambi_range3(0, 2, 0, 32, 0, 32), flatten, 32, zeros(1024)));
}

CAUGHT(a_dependence_that_only_an_accumulator_shows, "race: ") {
    int sum = 0;
    HERE(ambi_for_each(NULL, 99, sum_next, zeros(100), &sum));
}

CAUGHT(a_plain_sum_beside_an_atomic_one, "race: * both write plain") {
    HERE(ambi_for_each(NULL, 100, count_both, zeros(1), zeros(4)));
}

CAUGHT(a_race_through_stored_pointers, "race: ") {
    int *y = HERE(ambi_alloc(NULL, 400));
    ambi_copy(NULL, y, numbers(100), 400);
    HERE(ambi_for_each(NULL, 99, shift_pair, ambi_clone(NULL, &(pair){y, y}, sizeof(pair))));
}

CAUGHT(a_race_that_only_later_data_brings, "race: ") {
    int *keys = numbers(64), *bins = zeros(64);
    for (int step = 0; step < 20; step++) {
        if (step == 19) ambi_fill(NULL, keys, 0, 8);
        HERE(ambi_for_each(NULL, 64, histogram, keys, bins));
    }
}

CAUGHT(a_race_in_one_late_launch_of_many, "race: ") {
    int *keys = numbers(64), *bins = zeros(64), *same = zeros(64);
    for (int step = 0; step < 500; step++) ambi_for_each(NULL, 64, histogram, keys, bins);
    for (int step = 0; step < 100; step++) HERE(ambi_for_each(NULL, 64, histogram, step == 99 ? same : keys, bins));
}

#ifdef CAN_STEP
AMBI_KERNEL(count_odd_safely, (int i), (int *n), {
    if (i % 2)
        ambi_atomic_add(n, 1);
    else
        *n += 1;
})

CAUGHT(a_plain_sum_in_the_array_of_an_atomic_one, "race: iteration 0 and iteration 4 both write *") {
    int *both = zeros(5);
    HERE(ambi_for_each(NULL, 100, count_both, both, both + 1));
}

CAUGHT(a_sum_that_is_only_sometimes_atomic, "race: iteration 0 and iteration 1 both write n?0?") {
    HERE(ambi_for_each(NULL, 100, count_odd_safely, zeros(1)));
}
#endif

CAUGHT(a_race_in_a_graph, "race: ") {
    int *y = zeros(1);
    ambi_record_begin(NULL);
    HERE(ambi_for_each(NULL, 10, flag, y, 1));
    ambi_graph_launch(NULL, ambi_record_end(NULL));
}

AMBI_KERNEL(atomic_append, (int i), (int *n, int *out), {
    if (i % 3) out[ambi_atomic_add(n, 1)] += i;
})
AMBI_KERNEL(claim, (int i), (int *owner, int *value), {
    if (ambi_atomic_cas(&owner[i % 7], 0, i + 1) == 0) value[i % 7] = i;
})
AMBI_KERNEL(red_black, (int i), (int *y, int colour), {
    if (i % 2 == colour) y[i] = y[i - 1] + y[i + 1];
})
AMBI_KERNEL(fill_padded, (int i), (padded * y, int n), {
    padded p;
    p.tag = (char)i;
    p.value = y[n - 1 - i].value + i;
    for (int k = 0; k <= i % 11; k++) p.name[k] = (char)(i + k);
    y[n - 1 - i] = p;
})
AMBI_KERNEL(own_byte, (int i), (char *y), { y[i ^ 1] += 1; })
AMBI_KERNEL(talk, (int i), (int *y), {
    y[2 * i] += 1;
    printf("%d;", i);
})
AMBI_KERNEL(use_old_total, (int i), (const int *old, int *y, AMBI_SUM(int, total)), {
    y[2 * i] += *old;
    *total += 1;
})

SILENT(atomics_whose_order_decides_the_result) {
    int *n = zeros(1), *out = zeros(1000), *owner = zeros(7);
    ambi_for_each(NULL, 1000, atomic_append, n, out);
    REQUIRE(element(n, 0) == 666 && element(out, 0) == 1 && element(out, 665) == 998);
    ambi_for_each(NULL, 1000, claim, owner, out);
    REQUIRE(element(owner, 6) == 7 && element(out, 6) == 6);
    ambi_free(NULL, n);
    ambi_free(NULL, out);
    ambi_free(NULL, owner);
}

AMBI_KERNEL(enqueue, (int i), (int *queue), {
    queue[3 + ambi_atomic_add(&queue[0], 1)] = i;
    ambi_atomic_max(&queue[1], i);
    ambi_atomic_exchange(&queue[2], 7);
})

SILENT(atomics_and_plain_writes_in_one_array) {
    int *queue = zeros(103);
    ambi_for_each(NULL, 100, enqueue, queue);
    REQUIRE(element(queue, 0) == 100 && element(queue, 1) == 99 && element(queue, 2) == 7 && element(queue, 102) == 99);
    ambi_free(NULL, queue);
}

SILENT(sharing_an_array_but_no_element) {
    int *y = numbers(1000), *keys = numbers(1000);
    ambi_for_each(NULL, ambi_range1(1, 999), red_black, y, 0);
    ambi_for_each(NULL, 500, reverse, 1000, y);
    ambi_for_each(NULL, 500, shift, y, y, 500);
    ambi_for_each(NULL, 1000, histogram, keys, y);
    ambi_for_each(NULL, 1, flag, y, 5);
    REQUIRE(element(y, 0) == 5 && element(y, 1) == 2 * 498 + 1 && element(y, 998) == 2);
    ambi_for_each(NULL, 4000, own_byte, (char *)keys);
    REQUIRE(element(keys, 0) == 0x01010101);
    ambi_free(NULL, y);
    ambi_free(NULL, keys);
}

SILENT(structs_with_bytes_that_nothing_sets) {
    padded *y = (padded *)zeros(300 * sizeof(padded) / sizeof(int)), first;
    for (int step = 0; step < 5; step++) ambi_for_each(NULL, 300, fill_padded, y, 300);
    ambi_download(NULL, &first, y, sizeof first);
    REQUIRE(first.value == 5 * 299);
    ambi_free(NULL, y);
}

SILENT(stored_pointers_and_a_total_that_is_read) {
    int *x = numbers(100), *y = zeros(100);
    pair *p = ambi_clone(NULL, &(pair){x, y}, sizeof(pair));
    ambi_for_each(NULL, 99, shift_pair, p);
    ambi_for_each(NULL, 50, use_old_total, x + 7, y, x + 7);
    REQUIRE(element(y, 98) == 99 + 7 && element(x, 7) == 57);
    ambi_free(NULL, x);
    ambi_free(NULL, y);
    ambi_free(NULL, p);
}

PROGRAM(a_kernel_prints_once, 0, "before;0;1;2;3;after") {
    int *y = zeros(8);
    printf("before;");
    ambi_for_each(NULL, 4, talk, y);
    REQUIRE(element(y, 6) == 1);
    printf("after");
    ambi_free(NULL, y);
}

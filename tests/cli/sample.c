/* For ambicc: kernels that reach into their file and its headers, and whose bodies follow the macro. */
#include <ambi.h>

#include "sample.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifdef AMBI_WRAPPED_
/* clang-format off */
static const int primes[] = {2, 3, 5, 7};
static const char awkward[] = "\"\\?\?/ $HOME `id` 'é\n";
static int defined_later(int n);
static unsigned no_bits(void) { return 0; }
static unsigned either(unsigned a, unsigned b) { return a | b; }
AMBI_SHARED(static int still_shared(int n) { return n + 1; })

/* No kernel reaches these, and none could. */
static long double calls;
static void host_only(void) { calls += getenv("NOT FOR THE GPU") != NULL; }

AMBI_KERNEL(follows, (int i), (point p, record r, AMBI_SUM(double, total), AMBI_SUM_N(int, bins, BINS)))
{
    assert(sizeof r == 5 && sizeof p == 24);
    double length = length_of(p); /* EACH ITEM */
    if (is_odd(i)) {
        length += r.weight; /* ODD ITEMS */
    }
    *total += length * primes[i];
#ifdef SAMPLE_H
    bins[2] += defined_later(i);
#else
    bins[0] += no such thing;
#endif
}

AMBI_KERNEL(within, (int i), (AMBI_COMBINE(unsigned, bits, no_bits, either), AMBI_MAX(int, most)), {
    *bits = either(*bits, (unsigned)primes[i]);
    *most = ambi_max(*most, still_shared(awkward[i]));
})

static int defined_later(int n) { return n * n; }
/* clang-format on */

int main(void) {
    double total = 0;
    int bins[BINS] = {0}, most = 0;
    unsigned bits = 0;
    host_only();
    AMBI_CHECK(ambi_for_each(NULL, 4, follows, (point){0, 3, 4}, (record){0, 10}, &total, bins));
    AMBI_CHECK(ambi_for_each(NULL, 4, within, &bits, &most));
    printf("%g %d %u %d\n", total, bins[2], bits, most);
    return 0;
}
#endif

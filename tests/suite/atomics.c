/* Atomics on each type, under contention: the final value, and the old values that they return. */
#include "support.h"

enum { COUNT = 40000 };
enum { ADDED, LEAST, MOST, EXCHANGED, SWAPPED, CELLS };

/* NOLINTBEGIN(bugprone-macro-parentheses) */
/* Every value stays below 2^24, or is a multiple of `unit`, so that floats are exact too. */
#define CONTEND(name, T, unit, low)                                                                                 \
    AMBI_KERNEL(contend_##name, (int i), (T * cells, T * tickets, T * replaced), {                                  \
        const T value = (T)((T)(low) + (T)i * (T)(unit));                                                           \
        tickets[i] = ambi_atomic_add(&cells[0], (T)(unit));                                                         \
        ambi_atomic_min(&cells[1], value);                                                                          \
        ambi_atomic_max(&cells[2], value);                                                                          \
        replaced[i] = ambi_atomic_exchange(&cells[3], (T)((T)(i + 1) * (T)(unit)));                                 \
        if (i % 200) return;                                                                                        \
        for (T guess = 0, seen; (seen = ambi_atomic_cas(&cells[4], guess, (T)(guess + 2))) != guess;) guess = seen; \
    })                                                                                                              \
    static void check_##name(void) {                                                                                \
        const T middle = (T)((T)(low) + (T)5000 * (T)(unit));                                                       \
        T host[CELLS] = {[LEAST] = middle, [MOST] = middle}, *cells = cloned(host, sizeof host);                    \
        T *olds = ambi_alloc(NULL, sizeof(T) * 2 * COUNT);                                                          \
        ASSERT_OK(ambi_for_each(NULL, COUNT, contend_##name, cells, olds, olds + COUNT));                           \
        ASSERT_OK(ambi_download(NULL, host, cells, sizeof host));                                                   \
        ck_assert(host[ADDED] == (T)COUNT * (T)(unit) && host[SWAPPED] == (T)COUNT / 100);                          \
        ck_assert(host[LEAST] == (T)(low) && host[MOST] == (T)((T)(low) + (T)(COUNT - 1) * (T)(unit)));             \
        T *got = downloaded(NULL, olds, sizeof(T) * 2 * COUNT);                                                     \
        for (int i = 0; i < 2 * COUNT; i++) numbers[i] = (size_t)(got[i] / (T)(unit));                              \
        assert_each_once(numbers, COUNT, #name);                                                                    \
        assert_each_once(numbers + COUNT, (size_t)(host[EXCHANGED] / (T)(unit)), #name);                            \
        ck_assert(ambi_free(NULL, cells) == AMBI_OK && ambi_free(NULL, olds) == AMBI_OK);                           \
        free(got);                                                                                                  \
    }

static size_t numbers[2 * COUNT];

/* With `last`, the values are 0 to COUNT in some order. */
static void assert_each_once(const size_t *values, size_t last, const char *type) {
    static bool seen[COUNT + 1];
    memset(seen, 0, sizeof seen);
    for (size_t i = 0; i <= COUNT; i++) {
        size_t value = i < COUNT ? values[i] : last;
        if (value > COUNT || seen[value]) ck_abort_msg("%s: the old value %zu is wrong or came twice", type, value);
        seen[value] = true;
    }
}

/* The unsigned values cross the sign bit, and the signed ones zero. */
CONTEND(int32, int32_t, 1, -20000)
CONTEND(uint32, uint32_t, 3, INT32_MAX - 20000)
CONTEND(int64, int64_t, 1LL << 33, -(1LL << 47))
CONTEND(uint64, unsigned long long, 1LL << 33, INT64_MAX - (1LL << 47))
CONTEND(float, float, 0.5, -9000)
CONTEND(double, double, 0.25, -9000)
/* NOLINTEND(bugprone-macro-parentheses) */

TEST(atomics_lose_no_update_and_return_the_old_value) {
    check_int32();
    check_uint32();
    check_int64();
    check_uint64();
    check_float();
    check_double();
}

AMBI_KERNEL(odd_values, (int i), (float *f, double *d, int *wraps, float tiny, float nan), {
    ambi_atomic_min(&f[0], i == 77 ? -0.0F : 0.0F);
    ambi_atomic_max(&f[1], i == 77 ? 0.0F : -0.0F);
    ambi_atomic_min(&f[2], i == 77 ? 4.0F : nan);
    ambi_atomic_add(&f[3], tiny);
    ambi_atomic_cas(&f[4], 0.0F, 8.0F);
    ambi_atomic_min(&d[0], i == 77 ? -0.0 : 0.0);
    ambi_atomic_max(&d[1], i == 77 ? -4.0 : (double)nan);
    ambi_atomic_add(wraps, 1);
})

TEST(atomics_mind_nan_zeros_and_the_smallest_numbers) {
    const float old_f[] = {1, -1, 9, 0, -0.0F}, new_f[] = {-0.0F, 0.0F, 4, 1000 * 0x1p-149F, -0.0F};
    const double old_d[] = {1, NAN}, new_d[] = {-0.0, -4};
    float *f = cloned(old_f, sizeof old_f);
    double *d = cloned(old_d, sizeof old_d);
    int *wraps = cloned(&(int){INT32_MAX}, sizeof *wraps);
    ASSERT_OK(ambi_for_each(NULL, 1000, odd_values, f, d, wraps, 0x1p-149F, NAN));
    ASSERT_HOLDS(d, new_d, sizeof new_d);
    ASSERT_HOLDS(wraps, &(int){INT32_MIN + 999}, sizeof *wraps);
    ASSERT_HOLDS(f, new_f, sizeof new_f);
    ck_assert(ambi_free(NULL, f) == AMBI_OK && ambi_free(NULL, d) == AMBI_OK && ambi_free(NULL, wraps) == AMBI_OK);
}

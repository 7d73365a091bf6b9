/* Kernels that a build with the wrong promise gets wrong. loops.test sees which loop each one runs as. */
#include <ambi.h>

#include <math.h>

/* clang-format off */
AMBI_SHARED(
    typedef struct { const float *in[2]; float *out[2]; } fields;

    static inline float through_local(int key, float u) {
        float t[2];
        u = u * u * u / (u + 3) / (u + 5) / (u * u + 7);
        t[key & 1] = u;
        t[1 - (key & 1)] = u + 1;
        return t[key >> 1 & 1] / (u + 1) / (u + 2);
    }
)

/* If the arrays overlap, the second statement reads what the first wrote. */
#define TWO_STEPS { s.out[0][i] = s.in[0][i] + 1; s.out[1][i] = fmaf(s.in[1][i], 2, 3); }
AMBI_KERNEL(apart, (int i), (fields s), TWO_STEPS)
AMBI_KERNEL(overlapping, (int i), (fields s), TWO_STEPS)

/* Its arrays are the halves of one allocation. */
AMBI_KERNEL(in_one_allocation, (int j, int i), (int n, const float *x, float *y), { y[j * n + i] = x[j * n + i + 1]; })

AMBI_KERNEL(local_array, (int i), (const float *x, float *y), { y[i] = through_local((int)x[i], (float)i); })

/* No compiler checks so many planes for overlap. Only the first of these may be told that there is none. */
AMBI_KERNEL(planes, (int i), (int n, float *y), {
    for (int q = 1; q < 7; q++) y[q * n + i] += y[(q - 1) * n + i];
    y[7 * n + i] = fminf(y[7 * n + i], y[i]);
})
AMBI_KERNEL(planes_by_local, (int i), (int n, float *y), {
    const float t[2] = {y[i], y[n + i]};
    for (int q = 2; q < 8; q++) y[q * n + i] = t[i >> q & 1];
})

#ifdef AMBI_FOR
/* An inner loop that ends in an `if`. It is only compiled. */
AMBI_SHARED(typedef struct { float x, y, z, w; } atom;)
AMBI_KERNEL(near_pairs, (int i), (int n, const atom *atoms, const int *list, float *f), {
    const atom own = atoms[i];
    float fx = 0, fy = 0, energy = 0;
    AMBI_FOR(int k, 0, n, AMBI_SUM(float, fx), AMBI_SUM(float, fy), AMBI_SUM(float, energy)) {
        const atom other = atoms[list[i * n + k]];
        const float dx = own.x - other.x, dy = own.y - other.y, r2 = dx * dx + dy * dy;
        if (r2 < 6) {
            const float s2 = 1 / r2, s6 = s2 * s2 * s2, pull = 48 * s6 * (s6 - 0.5F) * s2;
            fx += pull * dx, fy += pull * dy, energy += 2 * s6 * (s6 - 1);
        }
    }
    f[i] = fx + fy + energy;
})
#endif

AMBI_KERNEL(complex_product, (long i), (const float *x, float *y), {
    const float a = x[2 * i], b = x[2 * i + 1], c = x[2 * i + 2], d = x[2 * i + 3];
    y[2 * i] = a * c - b * d;
    y[2 * i + 1] = a * d + b * c;
})
/* clang-format on */

enum { N = 1024, PLANE = N / 8 };

/* They are launched often enough for rival builds to be tried. */
static int planes_are_wrong(float *y) {
    static float want[N], got[N];
    int wrong = 0;
    for (int launch = 0; launch < 40; launch++) {
        for (int i = 0; i < N; i++) want[i] = i >= 7 * PLANE && i % 3 == 0 ? NAN : (float)((i * 37 + launch) % 101);
        ambi_upload(NULL, y, want, sizeof want);
        ambi_for_each(NULL, PLANE, planes, PLANE, y);
        for (int i = PLANE; i < 7 * PLANE; i++) want[i] += want[i - PLANE];
        for (int i = 7 * PLANE; i < N; i++) want[i] = want[i] < want[i % PLANE] ? want[i] : want[i % PLANE];
        AMBI_CHECK(ambi_download(NULL, got, y, sizeof got));
        for (int i = 0; i < N; i++) wrong |= got[i] != want[i];

        ambi_for_each(NULL, PLANE, planes_by_local, PLANE, y);
        AMBI_CHECK(ambi_download(NULL, got, y, sizeof got));
        for (int i = 2 * PLANE; i < N; i++) wrong |= got[i] != want[(i % PLANE >> i / PLANE & 1) * PLANE + i % PLANE];
    }
    return wrong;
}

int main(void) {
    static float host[N], first[N], second[N];
    for (int i = 0; i < N; i++) host[i] = (float)(i * 7 % 1000);
    float *x = ambi_clone(NULL, host, sizeof host), *y = ambi_alloc(NULL, sizeof host);
    float *z = ambi_alloc(NULL, sizeof host);
    int wrong = planes_are_wrong(y);

    ambi_for_each(NULL, N, apart, (fields){{x, x}, {y, z}});
    AMBI_CHECK(ambi_download(NULL, first, z, sizeof first));
    ambi_fill(NULL, y, 0, sizeof host);
    ambi_for_each(NULL, N, overlapping, (fields){{x, y}, {y, z}});
    AMBI_CHECK(ambi_download(NULL, second, z, sizeof second));
    for (int i = 0; i < N; i++) wrong |= first[i] != 2 * host[i] + 3 || second[i] != 2 * host[i] + 5;

    ambi_upload(NULL, y, host, sizeof host);
    ambi_for_each(NULL, ambi_range2(0, 2, 0, N / 4 - 1), in_one_allocation, N / 4, y, y + N / 2);
    AMBI_CHECK(ambi_download(NULL, first, y, sizeof first));
    for (int i = N / 2; i < N; i++) wrong |= first[i] != host[(i + 1) % (N / 4) ? i - N / 2 + 1 : i];

    ambi_for_each(NULL, N, local_array, x, y);
    AMBI_CHECK(ambi_download(NULL, first, y, sizeof first));
    for (int i = 0; i < N; i++) wrong |= first[i] != through_local((int)host[i], (float)i);

    for (int i = 0; i < N; i++) host[i] = 1 / (float)(i + 3);
    ambi_upload(NULL, x, host, sizeof host);
    ambi_for_each(NULL, N / 2 - 1, complex_product, x, y);
    AMBI_CHECK(ambi_download(NULL, first, y, sizeof first));
    for (int i = 0; i < N - 2; i += 2) {
        volatile float ac = host[i] * host[i + 2], bd = host[i + 1] * host[i + 3];
        wrong |= first[i] != ac - bd;
    }

    ambi_free(NULL, x);
    ambi_free(NULL, y);
    ambi_free(NULL, z);
    return wrong;
}

/* ambi's side of the irregular rows. */
#include "irregular.h"

#include <math.h>

#define BAND_COLUMNS 1024
#define TILE 32

/* clang-format off */
AMBI_KERNEL(softmax, (size_t r), (int n, const float *x, float *y), {
    const float *in = x + r * (size_t)n;
    float *out = y + r * (size_t)n, top = -INFINITY, sum = 0;
    AMBI_FOR(int c, 0, n, AMBI_MAX(float, top)) top = in[c] > top ? in[c] : top;
    AMBI_FOR(int c, 0, n, AMBI_SUM(float, sum)) sum += out[c] = ambi_expf(in[c] - top);
    float scale = 1 / sum;
    AMBI_FOR(int c, 0, n) out[c] *= scale;
})

AMBI_KERNEL(layer_norm, (size_t r), (int n, const float *x, const float *gain, const float *bias, float *y), {
    const float *in = x + r * (size_t)n;
    float *out = y + r * (size_t)n, sum = 0, squares = 0;
    AMBI_FOR(int c, 0, n, AMBI_SUM(float, sum), AMBI_SUM(float, squares)) {
        sum += in[c];
        squares += in[c] * in[c];
    }
    float mean = sum / (float)n, scale = 1 / sqrtf(squares / (float)n - mean * mean + 1e-5F);
    AMBI_FOR(int c, 0, n) out[c] = (in[c] - mean) * scale * gain[c] + bias[c];
})

AMBI_KERNEL(product, (size_t r), (int n, const float *a, const float *x, float *y), {
    const float *line = a + r * (size_t)n;
    float sum = 0;
    AMBI_FOR(int c, 0, n, AMBI_SUM(float, sum)) sum += line[c] * x[c];
    y[r] = sum;
})

AMBI_KERNEL(band_product, (size_t band, size_t block), (size_t n, const float *a, const float *x, float *bands), {
    float sum[BAND_COLUMNS];
    a += block * BAND_COLUMNS;
    AMBI_FOR(size_t c, 0, BAND_COLUMNS) sum[c] = 0;
    for (size_t r = band * BAND_ROWS; r < (band + 1) * BAND_ROWS; r += 4)
        AMBI_FOR(size_t c, 0, BAND_COLUMNS)
            for (size_t k = 0; k < 4; k++) sum[c] += a[(r + k) * n + c] * x[r + k];
    AMBI_FOR(size_t c, 0, BAND_COLUMNS) bands[band * n + block * BAND_COLUMNS + c] = sum[c];
})

AMBI_KERNEL(add_bands, (size_t c), (size_t n, const float *bands, float *y), {
    float sum = 0;
    AMBI_FOR(size_t band, 0, n / BAND_ROWS, AMBI_SUM(float, sum)) sum += bands[band * n + c];
    y[c] = sum;
})

AMBI_KERNEL(sparse_product, (int r), (const int *start, const int *index, const double *a, const double *x, double *y), {
    double sum = 0;
    AMBI_FOR(int k, start[r], start[r + 1], AMBI_SUM(double, sum)) sum += a[k] * x[index[k]];
    y[r] = sum;
})

AMBI_KERNEL(transpose, (size_t ti, size_t tj), (size_t n, const float *a, float *b), {
    float tile[TILE][TILE];
    AMBI_FOR(size_t j, 0, TILE) AMBI_FOR(size_t i, 0, TILE) tile[j][i] = a[(tj * TILE + j) * n + ti * TILE + i];
    AMBI_FOR(size_t i, 0, TILE) AMBI_FOR(size_t j, 0, TILE) b[(ti * TILE + i) * n + tj * TILE + j] = tile[j][i];
})

/* A spectral element's Laplacian, D' G D u, on 8 x 8 x 8 points. G has six planes an element. */
AMBI_KERNEL(laplacian, (size_t e), (const double *all_u, const double *all_g, const double *matrix, double *all_w), {
    const double *u = all_u + e * 512, *g = all_g + e * 3072;
    double *out = all_w + e * 512, d[8][8], across[8][8], fr[8][8][8], fs[8][8][8], ft[8][8][8];
    AMBI_FOR(int j, 0, 8) AMBI_FOR(int i, 0, 8) d[j][i] = across[i][j] = matrix[j * 8 + i];
    AMBI_FOR(int k, 0, 8) AMBI_FOR(int j, 0, 8) AMBI_FOR(int i, 0, 8) {
        double r = 0, s = 0, t = 0;
        for (int l = 0; l < 8; l++) {
            r += across[l][i] * u[k * 64 + j * 8 + l];
            s += d[j][l] * u[k * 64 + l * 8 + i];
            t += d[k][l] * u[l * 64 + j * 8 + i];
        }
        const double *m = g + k * 64 + j * 8 + i;
        fr[k][j][i] = m[0] * r + m[512] * s + m[1024] * t;
        fs[k][j][i] = m[512] * r + m[1536] * s + m[2048] * t;
        ft[k][j][i] = m[1024] * r + m[2048] * s + m[2560] * t;
    }
    AMBI_FOR(int k, 0, 8) AMBI_FOR(int j, 0, 8) AMBI_FOR(int i, 0, 8) {
        double sum = 0;
        for (int l = 0; l < 8; l++) sum += d[l][i] * fr[k][j][l] + d[l][j] * fs[k][l][i] + d[l][k] * ft[l][j][i];
        out[k * 64 + j * 8 + i] = sum;
    }
})

/* Lennard-Jones forces. An atom's fourth result is its energy. */
AMBI_KERNEL(forces, (size_t atom), (int count, const float *x, const int *lists, float *f), {
    const int *list = lists + atom * (size_t)count;
    float ax = x[4 * atom], ay = x[4 * atom + 1], az = x[4 * atom + 2], fx = 0, fy = 0, fz = 0, energy = 0;
    AMBI_FOR(int k, 0, count, AMBI_SUM(float, fx), AMBI_SUM(float, fy), AMBI_SUM(float, fz), AMBI_SUM(float, energy)) {
        int other = 4 * list[k];
        float dx = ax - x[other], dy = ay - x[other + 1], dz = az - x[other + 2], r2 = dx * dx + dy * dy + dz * dz;
        float s2 = (float)(r2 < 6.25F) * (1 / r2), s6 = s2 * s2 * s2, pull = 48 * s6 * (s6 - 0.5F) * s2;
        fx += pull * dx;
        fy += pull * dy;
        fz += pull * dz;
        energy += 2 * s6 * (s6 - 1);
    }
    f[4 * atom] = fx;
    f[4 * atom + 1] = fy;
    f[4 * atom + 2] = fz;
    f[4 * atom + 3] = energy;
})

AMBI_KERNEL(histogram, (int i), (const unsigned char *x, int *bins), { ambi_atomic_add(&bins[x[i]], 1); })

/* Cloud-in-cell deposition. */
AMBI_KERNEL(deposit, (size_t i), (const float *points, float *grid), {
    const float *q = points + 4 * i;
    int cx = (int)q[0], cy = (int)q[1], cz = (int)q[2];
    float fx = q[0] - (float)cx, fy = q[1] - (float)cy, fz = q[2] - (float)cz, charge = q[3];
    for (int c = 0; c < 8; c++)
        ambi_atomic_add(&grid[((cz + (c >> 2)) * NODE_SIDE + cy + (c >> 1 & 1)) * NODE_SIDE + cx + (c & 1)],
                        charge * (c & 1 ? fx : 1 - fx) * (c & 2 ? fy : 1 - fy) * (c & 4 ? fz : 1 - fz));
})
/* clang-format on */

void ours_softmax(void) { ambi_for_each(NULL, p.rows, softmax, p.columns, w.x, w.out); }

void ours_layer_norm(void) {
    ambi_for_each(NULL, p.rows, layer_norm, p.columns, w.x, w.y, (const float *)w.y + p.columns, w.out);
}

void ours_product(void) { ambi_for_each(NULL, p.rows, product, p.rows, w.x, w.y, w.out); }

void ours_transposed_product(void) {
    size_t n = (size_t)p.rows;
    ambi_for_each(NULL, ambi_range2(0, p.rows / BAND_ROWS, 0, p.rows / BAND_COLUMNS), band_product, n, w.x, w.y,
                  p.scratch);
    ambi_for_each(NULL, n, add_bands, n, p.scratch, w.out);
}

void ours_sparse_product(void) { ambi_for_each(NULL, p.rows, sparse_product, p.start, p.index, w.x, w.y, w.out); }

void ours_transpose(void) {
    ambi_for_each(NULL, ambi_range2(0, p.rows / TILE, 0, p.rows / TILE), transpose, (size_t)p.rows, w.x, w.out);
}

void ours_elements(void) {
    ambi_for_each(NULL, p.rows, laplacian, w.x, w.y, (const double *)w.x + (size_t)p.rows * 512, w.out);
}

void ours_forces(void) { ambi_for_each(NULL, p.rows, forces, p.columns, p.points, p.index, w.out); }

void ours_histogram(void) {
    ambi_fill(NULL, p.target, 0, BINS * sizeof(int));
    ambi_for_each(NULL, p.rows, histogram, w.x, p.target);
}

void ours_deposit(void) {
    ambi_fill(NULL, p.target, 0, NODES * sizeof(float));
    ambi_for_each(NULL, p.rows, deposit, p.points, p.target);
}

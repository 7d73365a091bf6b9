/* Random numbers for kernels and the host. Each depends on its (seed, index, draw) alone, and has the same bits on
 * every backend, so there is no state to keep. Take the iteration as `index`, and count the numbers it needs in `draw`.
 * Calls that differ in any of the three are independent; different functions given the same three are not.
 *
 * The generator is Philox4x32-10, with the seed as its key and (index, draw) as its counter, low words first. */
#ifndef AMBI_RANDOM_H
#define AMBI_RANDOM_H

#include <ambi/kernel.h>

/* gcc would not otherwise inline these into ordinary code, nor the longer ones into kernels. */
#define AMBI_RANDOM_INLINE_ static __inline__ __attribute__((__always_inline__))

/* clang-format off */
AMBI_SHARED(
    typedef struct ambi_random_words { uint32_t word[4]; } ambi_random_words;

    /* All 128 bits. */
    AMBI_RANDOM_INLINE_ ambi_random_words ambi_random_block(uint64_t ambi_seed, uint64_t ambi_item, uint64_t ambi_draw) {
        uint32_t ambi_k0 = (uint32_t)ambi_seed, ambi_k1 = (uint32_t)(ambi_seed >> 32);
        uint32_t ambi_a = (uint32_t)ambi_item, ambi_b = (uint32_t)(ambi_item >> 32);
        uint32_t ambi_c = (uint32_t)ambi_draw, ambi_d = (uint32_t)(ambi_draw >> 32);
        for (int ambi_round = 0; ambi_round < 10; ambi_round++) {
            const uint64_t ambi_p = (uint64_t)ambi_a * 0xD2511F53U, ambi_q = (uint64_t)ambi_c * 0xCD9E8D57U;
            ambi_a = (uint32_t)(ambi_q >> 32) ^ ambi_b ^ ambi_k0;
            ambi_c = (uint32_t)(ambi_p >> 32) ^ ambi_d ^ ambi_k1;
            ambi_b = (uint32_t)ambi_q;
            ambi_d = (uint32_t)ambi_p;
            ambi_k0 += 0x9E3779B9U;
            ambi_k1 += 0xBB67AE85U;
        }
        const ambi_random_words ambi_r = {{ambi_a, ambi_b, ambi_c, ambi_d}};
        return ambi_r;
    }

    /* The first 64 of them. */
    AMBI_RANDOM_INLINE_ uint64_t ambi_random_bits(uint64_t ambi_seed, uint64_t ambi_item, uint64_t ambi_draw) {
        const ambi_random_words ambi_r = ambi_random_block(ambi_seed, ambi_item, ambi_draw);
        return (uint64_t)ambi_r.word[1] << 32 | ambi_r.word[0];
    }

    /* Uniform in [0, 1): a multiple of 2^-24, or of 2^-53. */
    AMBI_RANDOM_INLINE_ float ambi_random_float(uint64_t ambi_seed, uint64_t ambi_item, uint64_t ambi_draw) {
        return (float)(int32_t)(ambi_random_bits(ambi_seed, ambi_item, ambi_draw) >> 40) / 16777216.0F;
    }
    AMBI_RANDOM_INLINE_ double ambi_random_double(uint64_t ambi_seed, uint64_t ambi_item, uint64_t ambi_draw) {
        return (double)(int64_t)(ambi_random_bits(ambi_seed, ambi_item, ambi_draw) >> 11) / 9007199254740992.0;
    }

    /* libm's logarithm and sine differ between backends, so these are series. Every product that is added to is an
     * explicit fma, which leaves AMBI_FP_CONTRACT nothing to change. None can cancel and then be negated, so the
     * brackets round its name skip the guard of ambi/detail/fma.h. */

    /* log(x / 2^53), from x = 2^e m with m near 1, and log m = 2 atanh((m - 1) / (m + 1)). */
    AMBI_RANDOM_INLINE_ double ambi_random_log_(int64_t ambi_x) {
        union { double ambi_real; uint64_t ambi_bits; } ambi_m = {(double)ambi_x};
        const uint64_t ambi_e = (ambi_m.ambi_bits - 0x3FE6A09E667F3BCDU) >> 52;
        ambi_m.ambi_bits -= ambi_e << 52;
        const double ambi_s = (ambi_m.ambi_real - 1) / (ambi_m.ambi_real + 1);
        double ambi_sum = 0;
        for (int ambi_n = 21; ambi_n > 0; ambi_n -= 2)
            ambi_sum = (__builtin_fma)(ambi_sum, ambi_s * ambi_s, 2.0 / ambi_n);
        return (__builtin_fma)((int)ambi_e - 53, 0.6931471805599453, ambi_s * ambi_sum);
    }

    /* sin x, within a quarter turn of 0. */
    AMBI_RANDOM_INLINE_ double ambi_random_sine_(double ambi_x) {
        double ambi_sum = 1;
        for (int ambi_n = 21; ambi_n > 1; ambi_n -= 2)
            ambi_sum = (__builtin_fma)(ambi_sum, ambi_x * ambi_x * (-1.0 / (ambi_n * (ambi_n - 1))), 1);
        return ambi_x * ambi_sum;
    }

    /* Normal, with mean 0 and variance 1, by Box and Muller's method. It stays within 8.6 of 0. */
    AMBI_RANDOM_INLINE_ double ambi_random_normal(uint64_t ambi_seed, uint64_t ambi_item, uint64_t ambi_draw) {
        const ambi_random_words ambi_r = ambi_random_block(ambi_seed, ambi_item, ambi_draw);
        const int64_t ambi_u = (int64_t)ambi_r.word[1] << 21 | ambi_r.word[0] >> 11 | 1;
        const int64_t ambi_v = (int64_t)ambi_r.word[3] << 21 | ambi_r.word[2] >> 11 | 1;
        const double ambi_angle = (double)(ambi_v - 0x10000000000000) * (3.141592653589793 / 9007199254740992.0);
        return (__builtin_fma)(__builtin_sqrt(-2 * ambi_random_log_(ambi_u)), ambi_random_sine_(ambi_angle), 0);
    }
)
/* clang-format on */

#endif

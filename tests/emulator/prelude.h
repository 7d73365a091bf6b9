// What NVRTC gives a program, for the host's C++ compiler. It is read once a kernel, so it includes no standard header.
// __CUDACC__ stays undefined, and what the backend defines only under it is defined here instead.
#ifndef EMULATOR_PRELUDE_H
#define EMULATOR_PRELUDE_H

extern "C" {
#include "calls.h"
}

#include "libc.h"

#define __global__
#define __device__
#define __forceinline__ inline
#define __noinline__
#define __launch_bounds__(...)
#define __align__(bytes) __attribute__((aligned(bytes)))
// One block runs at a time. These are a module's only variables, so they are all of its .bss.
#define __shared__ static

#define threadIdx (emulator_here.thread)
#define blockIdx (emulator_here.block)
#define blockDim (emulator_here.block_size)
#define gridDim (emulator_here.grid_size)

struct alignas(8) uint2 {
    unsigned x, y;
};
struct alignas(16) uint4 {
    unsigned x, y, z, w;
};

// Threads. Every write is seen at once, so a fence has nothing to do.
#define __syncthreads() ((void)emulator_barrier(__COUNTER__, 0))
#define __syncthreads_or(vote) (emulator_barrier(__COUNTER__, vote) != 0)
#define __threadfence() ((void)0)
#define __threadfence_system() ((void)0)

static inline unsigned emulator_lane() {
    return ((threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x) % 32;
}
// A source past the end of the warp gives the caller its own value.
template <class T> static T emulator_shuffle_from(int site, unsigned mask, T value, unsigned source) {
    union {
        unsigned long bits;
        T value;
    } word = {0};
    word.value = value;
    word.bits = emulator_shuffle(site, mask, source < 32 ? source : emulator_lane(), word.bits);
    return word.value;
}
static inline unsigned emulator_lane_in(unsigned lane, unsigned width = 32) {
    return (emulator_lane() & -width) + lane % width;
}
#define __shfl_sync(mask, value, ...) emulator_shuffle_from(__COUNTER__, mask, value, emulator_lane_in(__VA_ARGS__))
#define __syncwarp(mask) emulator_warp_barrier(__COUNTER__, mask)
#define __shfl_down_sync(mask, value, by) emulator_shuffle_from(__COUNTER__, mask, value, emulator_lane() + (by))
#define __shfl_xor_sync(mask, value, bits) emulator_shuffle_from(__COUNTER__, mask, value, emulator_lane() ^ (bits))
#define __ballot_sync(mask, vote) emulator_ballot(__COUNTER__, mask, vote)
#define __activemask() emulator_active_lanes(__COUNTER__)

#define __trap() emulator_stop(EMULATOR_TRAP, "it traps")
#define __assertfail(text, file, line, function, size) \
    emulator_stop(EMULATOR_ASSERTION, "%s:%u: %s: assertion `%s` failed", file, (unsigned)(line), function, text)

// Integers.
#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __ffs __builtin_ffs
#define __ffsll __builtin_ffsll
static inline int __clz(int x) { return x ? __builtin_clz((unsigned)x) : 32; }
static inline int __clzll(long long x) { return x ? __builtin_clzll((unsigned long long)x) : 64; }
static inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
    return (unsigned long long)((unsigned __int128)a * b >> 64);
}
static inline unsigned __byte_perm(unsigned low, unsigned high, unsigned choice) {
    const unsigned long bytes = (unsigned long)high << 32 | low;
    unsigned result = 0;
    for (int b = 0; b < 4; b++) result |= (unsigned)(bytes >> 8 * (choice >> 4 * b & 7) & 0xff) << 8 * b;
    return result;
}

// Memory. No thread is interrupted, so an atomic is a plain read and write, which the checks must not see as such.
#define EMULATOR_UNCHECKED __attribute__((no_sanitize("thread")))
#define __isLocal emulator_is_local
#define __isShared emulator_is_shared

#define EMULATOR_ATOMIC(name, next, ...)                                     \
    template <class T> EMULATOR_UNCHECKED static T name(T *p, __VA_ARGS__) { \
        emulator_atomic(p, sizeof(T));                                       \
        const T old = *p;                                                    \
        *p = (next);                                                         \
        return old;                                                          \
    }
// The hardware's float addition flushes subnormal operands and results.
template <class T> static T emulator_flush(T x) { return x; }
static inline float emulator_flush(float x) { return fabsf(x) < 0x1p-126F ? copysignf(0, x) : x; }
EMULATOR_ATOMIC(atomicAdd, emulator_flush(emulator_flush(old) + emulator_flush(value)), decltype(T()) value)
EMULATOR_ATOMIC(atomicExch, value, decltype(T()) value)
EMULATOR_ATOMIC(atomicMin, value < old ? value : old, decltype(T()) value)
EMULATOR_ATOMIC(atomicMax, value > old ? value : old, decltype(T()) value)
EMULATOR_ATOMIC(atomicOr, old | value, decltype(T()) value)
EMULATOR_ATOMIC(atomicAnd, old &value, decltype(T()) value)
EMULATOR_ATOMIC(atomicXor, old ^ value, decltype(T()) value)
EMULATOR_ATOMIC(atomicInc, old >= limit ? 0 : old + 1, decltype(T()) limit)
EMULATOR_ATOMIC(atomicCAS, old == expected ? value : old, decltype(T()) expected, decltype(T()) value)

// What backends/cuda/device/intrinsics.cuh defines for NVRTC.
#define AMBI_VARIABLE(T, name)                                       \
    extern "C" {                                                     \
    __attribute__((visibility("default"), section(".data"))) T name; \
    }
static inline void ambi_pause() {}
template <class Word> static Word ambi_load_readonly_piece(const Word *from) {
    emulator_read_only(from, sizeof(Word));
    return *from;
}
template <class T> static T ambi_opaque(T value) { return value; }
#define ambi_lane emulator_lane
static inline unsigned ambi_count_arrival(unsigned *count, unsigned last) { return atomicInc(count, last); }

#include "entry.h"
#include "extremes.h"

#endif

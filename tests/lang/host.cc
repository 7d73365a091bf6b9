// Runs printed source on the host: enough of CUDA for its dialect to compile, for one thread.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define __device__
#define __forceinline__ inline
#define __trap abort
#define __assertfail(...) abort()
#define __popc __builtin_popcount
#define __popcll __builtin_popcountll
#define __ffs __builtin_ffs
#define __ffsll __builtin_ffsll
#define __clz(x) ((x) ? __builtin_clz(x) : 32)
#define __clzll(x) ((x) ? __builtin_clzll(x) : 64)
#define __byte_perm(x, ...) __builtin_bswap32(x)

// Each kind of atomic is then tried both ways.
static bool __isLocal(const void *) {
    static unsigned calls;
    return ++calls % 3 == 0;
}

static bool __isShared(const void *) { return false; }

template <class T> static T atomicExch(T *p, T value) {
    T old = *p;
    *p = value;
    return old;
}
template <class T> static T atomicCAS(T *p, T expected, T value) { return atomicExch(p, *p == expected ? value : *p); }
template <class T> static T atomicAdd(T *p, T value) { return atomicExch(p, *p + value); }
template <class T> static T atomicOr(T *p, T value) { return atomicExch(p, *p | value); }
template <class T> static T atomicAnd(T *p, T value) { return atomicExch(p, *p & value); }
template <class T> static T atomicXor(T *p, T value) { return atomicExch(p, *p ^ value); }
template <class T> static T atomicMin(T *p, T value) { return atomicExch(p, value < *p ? value : *p); }
template <class T> static T atomicMax(T *p, T value) { return atomicExch(p, value > *p ? value : *p); }

#include "dialect.cuh"

template <class T> static T ambi_opaque(T value) { return value; }

#include "../emulator/extremes.h"

#include "printed.inc"

extern "C" void run_printed(int number, double x, double *y) { ambi_body(number, x, y); }

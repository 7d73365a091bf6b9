/* ambi: write a loop once, in C, and run it on a CUDA GPU or on every core. This header gives all that programs use.
 *
 * Nothing needs initialising or shutting down, and every call is safe from any thread. Names that end in _ are private.
 */
#ifndef AMBI_H
#define AMBI_H

#include <ambi/detail/hide.h>

/* A C++ program may include a C header, and so this one, inside `extern "C"`. */
#ifdef __cplusplus
extern "C++" {
#endif

#include <ambi/algorithm.h>
#include <ambi/atomic.h>
#include <ambi/base.h>
#include <ambi/box.h>
#include <ambi/cuda.h>
#include <ambi/device.h>
#include <ambi/error.h>
#include <ambi/graph.h>
#include <ambi/kernel.h>
#include <ambi/math.h>
#include <ambi/memory.h>
#include <ambi/random.h>
#include <ambi/range.h>
#include <ambi/setup.h>
#include <ambi/stream.h>

#ifdef __cplusplus
}
#endif

#include <ambi/detail/restore.h>

#endif

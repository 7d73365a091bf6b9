/* Running the vendor's compiler: on the calling thread, on others, and ahead of need. No call needs a context. */
#ifndef AMBI_GPU_COMPILER_H
#define AMBI_GPU_COMPILER_H

#include "vendor.h"

/* ---- orders.c: one compilation ---- */

/* It holds copies of all that it needs, so it may outlast its kernel. */
typedef struct compile_order {
    gpu_compilation asked; /* Its name and source lie in this allocation. */
    size_t key_length;
    char key[]; /* In the cache. */
} compile_order;

gpu_arithmetic ambi_gpu_arithmetic(const ambi_kernel *kernel);

/* The caller frees each. Null for lack of memory. */
compile_order *ambi_gpu_order(const ambi_kernel *kernel, const char *source, int target);
compile_order *ambi_gpu_order_copy(const compile_order *order);

gpu_image ambi_gpu_order_cached(const compile_order *order);
bool ambi_gpu_order_is_cached(const compile_order *order);
bool ambi_gpu_target_is_cached(int target);

/* Compiles on this thread, and stores the code in the cache if it can. */
ambi_status ambi_gpu_order_run(const gpu_compiler *compiler, const compile_order *order, gpu_image *made, bool *stored);

/* ---- gate.c: keeping the compiler clear of the process's exit and forks ---- */

void ambi_gpu_gate_start(void);

/* As ambi_gpu_compiler_open, but it fails once the process is exiting. The second does not wait for a fork, since the
 * core chooses devices under a lock that a fork waits for. */
ambi_status ambi_gpu_gate_open(int target, const gpu_compiler **compiler);
ambi_status ambi_gpu_gate_probe(int target);
bool ambi_gpu_is_exiting(void);

/* As ambi_gpu_compile. An exit cancels it, and a fork makes it start again. */
ambi_status ambi_gpu_gate_compile(const gpu_compiler *compiler, const gpu_compilation *asked, gpu_image *made);

/* Makes the compiler's first call, which may need the dynamic loader, on this thread. No other thread may: the program
 * could wait for it from a constructor or destructor, holding the loader's lock. */
void ambi_gpu_warm_up(const gpu_compiler *compiler);

/* A detached thread on any of the process's cores, which takes no signal. It calls the second last of all, and an
 * exit gives it a moment to get there. */
bool ambi_gpu_start_compiling_thread(void *(*run)(void *), void *argument);
void ambi_gpu_end_compiling_thread(void);

/* ---- workers.c: the threads that compile ---- */

/* If the process has one core, or AMBI_COMPILE_THREADS is 1, there are none: the caller compiles what it needs now. */

/* Gives the order's code, which the caller frees: from a thread that has compiled it or is doing so, or from the
 * compiler. `stored` says whether the cache has it. With `distrusts_cache` an entry there is no excuse not to compile.
 */
ambi_status ambi_gpu_compile_now(const gpu_compiler *compiler, const compile_order *order, bool distrusts_cache,
                                 gpu_image *made, bool *stored);

/* The first queues the order. When the second is false, ambi_gpu_compile_now will not wait, unless the order has failed
 * or was never queued. The third rises whenever the second may have changed. */
void ambi_gpu_compile_later(const gpu_compiler *compiler, const compile_order *order);
bool ambi_gpu_is_compiling(const compile_order *order);
uint64_t ambi_gpu_compilations_ended(void);

/* Offers the rest of the program's kernels, since `launched` has missed the cache. Workers start on them when a thread
 * next waits in ambi_gpu_compile_now. */
void ambi_gpu_compile_ahead(const gpu_compiler *compiler, const ambi_kernel *launched, int target);

/* ---- ahead.c: what to compile ahead, and on which cores ---- */

/* The program's kernels for one target. Never freed. */
typedef struct ahead_pass {
    const gpu_compiler *compiler;
    int target;
    uint64_t cursor;         /* The core's. */
    uint64_t begun, drained; /* Kernels may be left while they differ. */
    struct ahead_pass *next;
} ahead_pass;

/* Returns false if no kernel is left. Otherwise `*order` is for the next one's likeliest variant, or null. */
bool ambi_gpu_next_ahead(ahead_pass *pass, compile_order **order);

/* Claims a core of the process's, from `*core` on, that no other process is compiling ahead on, and moves `*core` past
 * it. The claim is one for the core's cache_release. */
bool ambi_gpu_claim_core(size_t *core, int *claim);

#endif

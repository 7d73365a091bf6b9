/* The process as a whole: the core's locks, its clock, its place in a parallel job, and its cores and memory. */
#ifndef AMBI_PROCESS_H
#define AMBI_PROCESS_H

#include <stddef.h>

/* A thread takes them in this order. All are held across a fork, so that a child finds none of them taken. */
typedef enum core_lock {
    LOCK_DEFAULT, /* Which device is the default. */
    LOCK_SETUP,   /* Probing backends and opening devices. */
    LOCK_VISIT,   /* A background thread is reading a kernel, whose module must stay open. */
    LOCK_KERNELS,
    LOCK_PROFILE,
    LOCK_STREAMS, /* Marks, unfinished kernels and recordings. */
    LOCK_HOLDING, /* Which batches hold work. */
    LOCK_MEMORY,
    LOCK_HANDLER,
    LOCK_COUNT
} core_lock;

void ambi_lock(core_lock lock);
void ambi_unlock(core_lock lock);

double ambi_seconds(void);

/* As the MPI launcher or Slurm gives them; -1 outside one. */
int ambi_local_rank(void);
int ambi_world_rank(void);

/* The job's ranks on this node, and the cores that they have between them. Both are 0 if no launcher says. */
typedef struct node_share {
    int ranks, cores;
} node_share;

node_share ambi_node_share(void);

/* As in ambi_services. */
int ambi_core_share(int cores);
void ambi_process_cores(void *set, size_t bytes);
void ambi_host_memory(size_t *free_bytes, size_t *total_bytes);

#endif

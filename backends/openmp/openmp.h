/* What the files of the OpenMP backend share. */
#ifndef AMBI_OPENMP_H
#define AMBI_OPENMP_H

#include <ambi/backend.h>

extern const ambi_services *ambi_openmp_services;

/* The most threads that the caller may use now. */
int ambi_openmp_threads(void);

/* Calls `task` once on each thread of a team of at most `threads`, which OpenMP may make smaller. */
typedef void team_task(void *context, int thread, int threads);
void ambi_openmp_team(int threads, team_task *task, void *context);

/* Where a thread's share of `count` things starts. Fills, copies and loops all cut alike, so that each thread meets the
 * pages that it touched first. */
uint64_t ambi_openmp_cut(uint64_t count, int thread, int threads);

size_t ambi_openmp_total_memory(void);

/* As the slot, but it words no failure. */
bool ambi_openmp_try_alloc(ambi_allocation *allocation);

/* Frees the memory that is kept for the next launch's private copies. */
ambi_status ambi_openmp_trim(ambi_backend_device *device);

ambi_status ambi_openmp_alloc(ambi_backend_stream *stream, ambi_allocation *allocation);
void ambi_openmp_free(ambi_backend_stream *stream, const ambi_allocation *allocation);
ambi_status ambi_openmp_fill(ambi_backend_stream *stream, void *to, unsigned char byte, size_t bytes);
ambi_status ambi_openmp_fill_value(ambi_backend_stream *stream, void *to, const void *value, size_t size, size_t count);
ambi_status ambi_openmp_copy(ambi_backend_stream *stream, void *to, const void *from, size_t bytes);
ambi_status ambi_openmp_copy_box(ambi_backend_stream *stream, const ambi_box_copy *box);
ambi_status ambi_openmp_launch(ambi_backend_stream *stream, const ambi_launch *launch);
ambi_status ambi_openmp_run_steps(ambi_backend_stream *stream, const ambi_step *first, const ambi_step *end);

#endif

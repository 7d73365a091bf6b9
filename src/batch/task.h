/* Work that is kept for later, by a batch or a recording. */
#ifndef AMBI_BATCH_TASK_H
#define AMBI_BATCH_TASK_H

#include "core/stream.h"
#include "process/variables.h"

#include <string.h>

/* Its copies of the data, the reaches and the payload follow it in memory. The payload is padded to whole words. */
typedef struct task {
    work item;
    const char *call;
    ambi_site site;
    bool is_stale; /* It has changed since a backend's graph was given it. */
} task;

/* The work of the call in progress. It still points to the caller's data. */
static inline task ambi_task_here(const work *item) { return (task){*item, ambi_call_name(), ambi_call_site(), false}; }

/* Null unless it is a launch of the program's own. */
static inline const ambi_launch *launch_of(const task *self) { return self->item.reaches ? self->item.data : NULL; }

/* The pointer at that offset in the arguments. */
static inline bool is_eager(void) { return ambi_setting_number(VARIABLE_BATCH) == BATCH_EAGER; }

static inline void *pointer_in(const ambi_launch *launch, size_t offset) {
    void *pointer = NULL;
    memcpy((void *)&pointer, (const char *)launch->arguments + offset, sizeof pointer);
    return pointer;
}

/* `memory` is aligned as by malloc, and has the bytes that the first gives. The last is to be freed, or null. */
size_t ambi_task_bytes(const task *from);
task *ambi_task_place(void *memory, const task *from);
task *ambi_task_copy(const task *from);

/* Takes the values of another task of the same kernel, or of the same kind of work. */
void ambi_task_assign(task *to, const task *from);

/* Whether it may touch any of the addresses from `start` up to `end`. */
bool ambi_task_may_touch(const task *self, uintptr_t start, uintptr_t end);

/* Each works as if in the call that gave the task, and leaves the stream's batch alone. The first two issue work, and
 * name that call in a failure. The third is for work that has a fallback, and leaves the last error as it was. The
 * fourth hands the work straight to a backend. */
ambi_status ambi_task_issue(const task *self, ambi_stream *stream);
ambi_status ambi_tasks_issue(task *const *tasks, size_t count, ambi_stream *stream);
ambi_status ambi_task_attempt(const task *self, ambi_stream *stream);
ambi_status ambi_task_run(const task *self, const ambi_backend *table, ambi_backend_stream *stream);

#endif

/* The points-to analysis. It finds what a kernel does through each pointer argument, and which unsequenced calls may
 * conflict.
 *
 * The kernel is run on abstract values until they reach a fixed point. The analysis is flow-insensitive: a variable
 * holds the join of all that is ever stored in it. Each call site gets its own frame, a copy of the callee's variables,
 * while the budget lasts; after that, and for recursion, all callers use one shared frame. A pointer escapes when it
 * goes where the analysis cannot follow it, and any unknown pointer may then alias it. */
#ifndef AMBI_LANG_FLOW_H
#define AMBI_LANG_FLOW_H

#include "analysis.h"

typedef struct flow_object flow_object;

typedef struct flow_set {
    uint32_t count;
    flow_object **objects; /* By rising number. */
} flow_set;

/* An integer, or a byte offset into one of `targets`: scale * index + at + period * (any integer). Where low < high,
 * accesses stay within those offsets from scale * index + stride * (any integer). An integer's only target is the
 * unknown object. */
typedef struct flow_value {
    const flow_set *targets; /* Null for no value at all, such as a null pointer. */
    int32_t scale, at, period, low, high, stride;
    /* The bounds are those of a row, or were for another type. Programs do go past such, so no fact may rest on them.
     */
    bool has_loose_bounds;
    const ambi_lang_member *source; /* The member from which an unknown pointer was loaded, if there is just one. */
} flow_value;

typedef struct flow_cell {
    flow_value value;
    int32_t offset;
    uint32_t read_in_pass;
} flow_cell;

typedef enum flow_object_kind { OBJECT_UNKNOWN, OBJECT_ARGUMENT, OBJECT_TABLES, OBJECT_LOCAL } flow_object_kind;

struct flow_object {
    flow_object_kind kind;
    uint32_t number, cell_count;
    uint32_t use; /* AMBI_USE_ flags. */
    uint64_t visited_at;
    const char *name;
    flow_object *self;
    flow_set alone;
    flow_cell *cells;            /* For a local's pointers, by rising offset. */
    uint32_t element_size, fact; /* Of an argument; the second is its number among the pointer facts. */
    bool is_private;             /* Its address is never taken. */
    bool needs_order_check;      /* It is private, but a statement expression among unsequenced operands writes it. */
    bool is_compared; /* A pointer into it may be compared with, or subtracted from, one into another object. */
    bool is_escaped, has_hidden_pointers, leaves_own_index;
    bool has_irregular_access; /* One of the context's irregular accesses may touch it. */
    flow_value shared_writes;  /* Where functions with shared frames write it, if they do. */
    int64_t shared_write_size; /* The largest of those writes, in bytes. */
    struct flow_order {
        bool was_read, was_written; /* So far in this pass, on any path. */
        bool is_order_sensitive;    /* Written twice, or read both before and after a write. */
        bool has_partial_access;    /* Some access is not to the whole of one number. */
    } order;
    struct flow_event *events[2]; /* The reads and the writes by unsequenced operands, latest first. */
};

/* The operands that an operator or call has evaluated so far, as an interval of time. They are unsequenced with the one
 * that is being evaluated now. */
typedef struct flow_unsequenced {
    uint64_t start, end;
    int depth;
    const ambi_lang_token *token;
    struct flow_unsequenced *outer;
} flow_unsequenced;

/* One use of memory. */
typedef struct flow_access {
    flow_value address;
    int64_t size;               /* Or AMBI_LANG_ANY_SIZE. */
    const ambi_lang_type *type; /* Null for bytes. */
    uint32_t use;
    const ambi_lang_node *lvalue, *call; /* What is loaded or stored, or else the call of the library. */
} flow_access;

/* One access in one frame. A shared function has several for each of its lvalues. */
typedef struct flow_source {
    flow_access access;
    bool is_in_body;
    struct flow_source *next;
} flow_source;

/* What a callee may write through a pointer argument: nothing; only through the pointers that it finds there; or the
 * argument's own target too. */
typedef enum flow_callee_effect { CALLEE_READS, CALLEE_WRITES_INDIRECTLY, CALLEE_WRITES } flow_callee_effect;

enum { FLOW_MAX_CELLS = 512 };

typedef struct flow {
    ambi_lang_context *c;
    flow_object *unknown, *tables;
    uint32_t object_count, pass;
    bool needs_another_pass; /* Something changed after this pass had relied on it. */
    bool is_widened;         /* The fixed point took too many passes, so every pointer that is stored escapes. */
    ambi_lang_map layouts, frames;
    struct flow_frame *frame, *shared, **shared_end;
    int64_t copy_budget;

    uint64_t time, unsequenced_start;
    flow_unsequenced *unsequenced;
    int depth, height;           /* Of the calls being followed, and of their trees together. */
    int inline_depth;            /* The depth of the innermost statement expression among unsequenced operands, or 0. */
    bool checks_private_objects; /* Some object has `needs_order_check`. */
    int conditions, loops;       /* Around the current node. */
    unsigned jumps;              /* The kinds of jump that may have skipped the current node. */
    bool in_shared;
    bool has_written, writes_early, shared_touches, has_gotos;
    bool loads_pointers;
    struct flow_source *sources, *spare_sources; /* This pass's accesses, and the last one's records. */
    const ambi_lang_node *site;                  /* The lvalue or call that makes the current access. */
    const ambi_lang_node *subscripted;           /* The pointer that is about to be evaluated for a subscript. */
    const ambi_lang_token *foreign_function_at;  /* Where the kernel may get a function pointer from outside. */
    const char *foreign_function_in;
} flow;

/* flow_value.c */
flow_object *ambi_lang_flow_object(flow *f, flow_object_kind kind, const char *name);
flow_value ambi_lang_flow_number(const flow *f, int64_t scale, int64_t at, int64_t period);
flow_value ambi_lang_flow_join(flow *f, flow_value a, flow_value b);
/* base + factor * step */
flow_value ambi_lang_flow_add(flow_value base, flow_value step, int64_t factor);
bool ambi_lang_flow_may_overlap(const flow_value *a, int64_t a_size, const flow_value *b, int64_t b_size);
/* The offsets from scale * index that an access stays within, if they are known. */
bool ambi_lang_flow_extent(const flow_value *address, int64_t size, int64_t *low, int64_t *high);

static inline flow_value any_number(const flow *f) { return (flow_value){.targets = &f->unknown->alone, .period = 1}; }
static inline flow_value start_of(const flow_object *object) { return (flow_value){.targets = &object->alone}; }

static inline bool has_same_bounds(const flow_value *a, const flow_value *b) {
    return a->low == b->low && a->high == b->high && a->stride == b->stride &&
           a->has_loose_bounds == b->has_loose_bounds;
}

static inline bool is_same_offset(const flow_value *a, const flow_value *b) {
    return a->scale == b->scale && a->at == b->at && a->period == b->period && has_same_bounds(a, b) &&
           a->source == b->source;
}

static inline flow_value moved(const flow *f, flow_value address, int64_t bytes) {
    return bytes ? ambi_lang_flow_add(address, ambi_lang_flow_number(f, 0, bytes, 0), 1) : address;
}

#define FLOW_EACH_TARGET(object, value)                                                                               \
    for (flow_object **object##_at = (value).targets ? (value).targets->objects : NULL, *(object);                    \
         object##_at && object##_at < (value).targets->objects + (value).targets->count && ((object) = *object##_at); \
         object##_at++)

/* flow_memory.c */
flow_object *ambi_lang_flow_local(flow *f, const ambi_lang_type *type, const char *name, bool is_addressed);
flow_value ambi_lang_flow_read_cell(flow *f, flow_cell *cell);
void ambi_lang_flow_escape(flow *f, flow_value pointer);
/* The value of a struct is the address of a copy. */
flow_value ambi_lang_flow_load(flow *f, flow_value address, const ambi_lang_type *type);
void ambi_lang_flow_store(flow *f, flow_value address, const ambi_lang_type *type, flow_value value);
/* A pointer escapes if it is read or written as plain bytes. */
void ambi_lang_flow_touch_bytes(flow *f, const flow_access *access);
void ambi_lang_flow_copy_bytes(flow *f, const flow_access *to, const flow_access *from);

/* flow_effects.c */
void ambi_lang_flow_access(flow *f, const flow_access *access);
/* Notes what a callee with a shared frame may do through an argument, for the check on unsequenced calls. */
void ambi_lang_flow_summarize_call(flow *f, flow_value argument, flow_callee_effect effect);

/* Rewriting an access makes its tree taller. */
static inline bool has_headroom(const ambi_lang_kernel *kernel) {
    return kernel->body->body->height < AMBI_LANG_MAX_HEIGHT / 4;
}

/* sources.c */
void ambi_lang_flow_note_source(flow *f, const flow_access *access);
/* Sets FLAG_NEVER_WRITTEN and `through` in the lvalues of the last pass, and AMBI_USE_PROMOTABLE in the facts. */
void ambi_lang_flow_mark_sources(flow *f, ambi_pointer_fact *facts, flow_object *const *objects, uint32_t count);

/* scatter.c: lists the facts' scatters, and sets FLAG_SCATTERS in the calls of the last pass. */
void ambi_lang_flow_find_scatters(flow *f, flow_object *const *objects, uint32_t count);

/* flow_walk.c */
flow_value ambi_lang_flow_value(flow *f, const ambi_lang_node *node);
/* Call it before evaluating the node's operands. The caller advances `group->end` after each operand, and at last
 * restores f->unsequenced to `group->outer`. */
void ambi_lang_flow_begin_unsequenced(flow *f, flow_unsequenced *group, const ambi_lang_node *node);

/* flow_call.c */
flow_object *ambi_lang_flow_variable(flow *f, struct flow_frame *frame, const ambi_lang_symbol *variable);
struct flow_frame *ambi_lang_flow_shared_frame(flow *f, const ambi_lang_symbol *function);
flow_value ambi_lang_flow_call(flow *f, const ambi_lang_node *call);
void ambi_lang_flow_return(flow *f, const ambi_lang_type *type, flow_value value);
/* Runs each shared frame once. The first is the kernel's. */
void ambi_lang_flow_run(flow *f);

#endif

/* Records each use of memory: for the facts, and to find unsequenced calls that conflict. */
#include "flow.h"

enum { MAX_EVENTS = 256 }; /* How far back an access looks, among distinct ones to the same object. */

typedef struct flow_event {
    flow_access access;
    uint64_t time;
    int depth;
    struct flow_event *next;
} flow_event;

static const flow_unsequenced *unsequenced_at(const flow *f, uint64_t time) {
    const flow_unsequenced *group = f->unsequenced;
    while (group && time < group->start) group = group->outer;
    return group && time < group->end ? group : NULL;
}

static bool is_plain_number(const ambi_lang_type *type) { return is_real(type) && type->size > 1; }

static bool may_alias(const ambi_lang_type *a, const ambi_lang_type *b) {
    if (!a || !b || !is_plain_number(a) || !is_plain_number(b)) return true;
    return a->size == b->size && is_integer(a) == is_integer(b);
}

/* Unknown pointers from different members count as distinct, as different parameters do. Where a pointer's member is
 * not known, only C's aliasing rules tell objects apart. */
static bool may_collide(const flow_object *object, const flow_access *a, const flow_access *b) {
    if (object->kind == OBJECT_UNKNOWN) {
        if (!a->address.source || !b->address.source) return may_alias(a->type, b->type);
        if (a->address.source != b->address.source) return false;
    }
    return ambi_lang_flow_may_overlap(&a->address, a->size, &b->address, b->size);
}

static bool is_same_place(const flow_access *a, const flow_access *b) {
    bool is_same_type = a->type && b->type ? a->type->kind == b->type->kind : a->type == b->type;
    return a->size == b->size && is_same_type && is_same_offset(&a->address, &b->address);
}

_Noreturn static void refuse_order(flow *f, const flow_unsequenced *group, const flow_object *object) {
    const char *opening = object->kind == OBJECT_ARGUMENT ? "the memory behind '" : "'";
    ambi_lang_refuse_at(f->c, group->token,
                        "unsequenced calls: two operands use %s%s%s, one writes it, and compilers differ on which goes "
                        "first; give each call a statement of its own",
                        object->name ? opening : "one object", object->name ? object->name : "",
                        object->name ? "'" : "");
}

static void check_events(flow *f, flow_object *object, const flow_access *access, bool against_writes) {
    bool writes = access->use != AMBI_USE_READ;
    flow_event **link = &object->events[against_writes];
    for (int count = 0; *link && (*link)->time >= f->unsequenced_start && count < MAX_EVENTS; count++) {
        flow_event *event = *link;
        const flow_unsequenced *group = unsequenced_at(f, event->time);
        if (group && (writes || against_writes) && (event->depth > group->depth || f->depth > group->depth) &&
            may_collide(object, &event->access, access))
            refuse_order(f, group, object);
        /* The new event repeats this one, and is unsequenced with whatever this one would be. */
        if (!group && writes == against_writes && event->depth <= f->depth && is_same_place(&event->access, access))
            *link = event->next;
        else
            link = &event->next;
    }
    *link = NULL;
}

static void note_event(flow *f, flow_object *object, const flow_access *access) {
    bool writes = access->use != AMBI_USE_READ;
    if (!f->unsequenced || object->kind == OBJECT_TABLES) return;
    if (object->is_private && !object->needs_order_check) {
        if (!writes || !f->inline_depth || f->inline_depth != f->depth) return;
        object->needs_order_check = f->checks_private_objects = f->needs_another_pass = true;
    }
    check_events(f, object, access, false);
    check_events(f, object, access, true);
    flow_event *event = AMBI_LANG_NEW(f->c->pool, flow_event);
    *event = (flow_event){*access, f->time++, f->depth, object->events[writes]};
    object->events[writes] = event;
    if (object->is_escaped && object->kind == OBJECT_LOCAL) note_event(f, f->unknown, access);
}

static bool is_at_own_index(const flow_object *object, const flow_access *access) {
    int64_t low = 0, high = 0, size = object->element_size;
    if (access->address.period && access->address.has_loose_bounds) return false;
    return size && access->address.scale == size &&
           ambi_lang_flow_extent(&access->address, access->size, &low, &high) && low >= 0 && high <= size;
}

static void note_order(const flow *f, flow_object *object, const flow_access *access) {
    struct flow_order *order = &object->order;
    bool writes = access->use != AMBI_USE_READ;
    order->has_partial_access |= !access->type || !is_real(access->type) || access->size != object->element_size;
    order->is_order_sensitive |= f->in_shared || (writes && (f->loops || f->unsequenced || !access->type));
    order->is_order_sensitive |= order->was_written && (writes || order->was_read);
    order->was_read |= !writes && !order->was_written;
    order->was_written |= writes;
}

static void note_external(flow *f, flow_object *object, const flow_access *access) {
    note_order(f, object, access);
    object->use |= access->use;
    object->has_irregular_access |= ambi_lang_get(&f->c->irregular_accesses, f->site, 0) != NULL;
    object->leaves_own_index |= !is_at_own_index(object, access);
    if (!f->in_shared && !f->conditions && !f->jumps && access->address.targets->count == 1 &&
        access->size != AMBI_LANG_ANY_SIZE)
        object->use |= AMBI_USE_ALWAYS;
    if (access->type && (ambi_lang_holds(access->type) & HOLDS_FUNCTION) &&
        (object->kind == OBJECT_ARGUMENT || f->loads_pointers)) {
        f->foreign_function_at = f->site->token;
        f->foreign_function_in = object->name;
    }
}

static void note_shared_write(flow *f, flow_object *object, const flow_access *access) {
    const flow_value old = object->shared_writes;
    flow_value place = object->kind == OBJECT_UNKNOWN || f->is_widened ? any_number(f) : access->address;
    place.targets = &object->alone;
    object->shared_writes = ambi_lang_flow_join(f, old, place);
    f->needs_another_pass |= !is_same_offset(&old, &object->shared_writes) || access->size > object->shared_write_size;
    if (access->size > object->shared_write_size) object->shared_write_size = access->size;
}

static bool is_one_place(const flow_value *address) {
    return address->targets->count == 1 && !address->scale && !address->period;
}

void ambi_lang_flow_access(flow *f, const flow_access *access) {
    bool writes = access->use != AMBI_USE_READ, is_external = false;
    if (access->size == 0) return;
    ambi_lang_flow_note_source(f, access);
    FLOW_EACH_TARGET (object, access->address) {
        note_event(f, object, access);
        if (writes && f->in_shared && !object->is_private) note_shared_write(f, object, access);
        if (writes && object->kind == OBJECT_LOCAL && !is_one_place(&access->address))
            f->c->kernel->facts.flags |= AMBI_FACT_INDEXED_LOCALS;
        if (object->kind > OBJECT_ARGUMENT) continue;
        note_external(f, object, access);
        is_external = true;
    }
    if (!is_external) return;
    f->shared_touches |= f->in_shared;
    f->writes_early |= f->has_written || (writes && (f->loops || f->unsequenced));
    f->has_written |= writes;
}

void ambi_lang_flow_summarize_call(flow *f, flow_value argument, flow_callee_effect effect) {
    ambi_lang_link *pending = NULL;
    uint64_t now = ++f->time;
    ambi_lang_push(f->c->pool, &pending, &argument);
    while (pending) {
        flow_value pointer = *(flow_value *)pending->item;
        bool may_write = pending->item == &argument ? effect == CALLEE_WRITES : effect != CALLEE_READS;
        pending = pending->next;
        FLOW_EACH_TARGET (object, pointer) {
            if (may_write && object->shared_write_size)
                note_event(
                    f, object,
                    &(flow_access){object->shared_writes, object->shared_write_size, NULL, AMBI_USE_WRITE, NULL, NULL});
            if (object->visited_at == now) continue;
            object->visited_at = now;
            ambi_lang_spend(f->c, 1 + object->cell_count);
            note_event(f, object, &(flow_access){any_number(f), AMBI_LANG_ANY_SIZE, NULL, AMBI_USE_READ, NULL, NULL});
            for (uint32_t i = 0; i < object->cell_count; i++) {
                (void)ambi_lang_flow_read_cell(f, &object->cells[i]);
                ambi_lang_push(f->c->pool, &pending, &object->cells[i].value);
            }
        }
    }
}

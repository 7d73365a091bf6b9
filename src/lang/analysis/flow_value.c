/* The arithmetic of abstract values. */
#include "flow.h"

#include <stdlib.h>

enum { LARGEST = 1 << 30 };

static int64_t gcd(int64_t a, int64_t b) {
    for (a = llabs(a), b = llabs(b); b;) {
        int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

static bool is_small(int64_t value) { return value > -LARGEST && value < LARGEST; }

static flow_value offset_value(const flow_set *targets, int64_t scale, int64_t at, int64_t period) {
    if (period && is_small(period)) at = (at % period + period) % period;
    if (!is_small(scale) || !is_small(at) || !is_small(period)) return (flow_value){.targets = targets, .period = 1};
    return (flow_value){.targets = targets, .scale = (int32_t)scale, .at = (int32_t)at, .period = (int32_t)period};
}

flow_object *ambi_lang_flow_object(flow *f, flow_object_kind kind, const char *name) {
    flow_object *object = AMBI_LANG_NEW(f->c->pool, flow_object);
    *object = (flow_object){.kind = kind, .number = f->object_count++, .name = name, .self = object};
    object->alone = (flow_set){1, &object->self};
    return object;
}

flow_value ambi_lang_flow_number(const flow *f, int64_t scale, int64_t at, int64_t period) {
    return offset_value(&f->unknown->alone, scale, at, period);
}

/* Returns the size of the union, and writes it to `merged` unless that is null. */
static uint32_t merge(const flow_set *a, const flow_set *b, flow_object **merged) {
    uint32_t count = 0;
    for (uint32_t i = 0, k = 0; i < a->count || k < b->count; count++) {
        bool from_a = k == b->count || (i < a->count && a->objects[i]->number <= b->objects[k]->number);
        flow_object *object = from_a ? a->objects[i++] : b->objects[k];
        k += k < b->count && b->objects[k] == object;
        if (merged) merged[count] = object;
    }
    return count;
}

/* It is `a` itself if `b` adds nothing. */
static const flow_set *set_union(flow *f, const flow_set *a, const flow_set *b) {
    if (a == b) return a;
    ambi_lang_spend(f->c, (a->count + b->count) / 4);
    uint32_t count = merge(a, b, NULL);
    if (count == a->count || count == b->count) return count == a->count ? a : b;
    flow_set *set = AMBI_LANG_NEW(f->c->pool, flow_set);
    *set = (flow_set){count, ambi_lang_allocate(f->c->pool, count * sizeof(flow_object *))};
    (void)merge(a, b, set->objects);
    return set;
}

static void keep_bounds(flow_value *value, const flow_value *from) {
    value->low = from->low;
    value->high = from->high;
    value->stride = from->stride;
    value->has_loose_bounds = from->has_loose_bounds;
}

flow_value ambi_lang_flow_join(flow *f, flow_value a, flow_value b) {
    if (!a.targets || !b.targets) return a.targets ? a : b;
    bool is_parallel = a.scale == b.scale;
    int64_t period = gcd(gcd(a.period, b.period), (int64_t)a.at - b.at);
    if (!is_parallel) period = gcd(period, gcd(a.scale, b.scale));
    flow_value value = offset_value(set_union(f, a.targets, b.targets), is_parallel ? a.scale : 0, a.at, period);
    value.source = a.source == b.source ? a.source : NULL;
    value.has_loose_bounds = a.has_loose_bounds = b.has_loose_bounds |= a.has_loose_bounds;
    if (is_parallel && value.scale == a.scale && has_same_bounds(&a, &b)) keep_bounds(&value, &a);
    return value;
}

flow_value ambi_lang_flow_add(flow_value base, flow_value step, int64_t factor) {
    if (!is_small(factor)) return (flow_value){.targets = base.targets, .period = 1};
    int64_t scale = factor * step.scale, period = gcd(base.period, factor * step.period);
    if (step.period) {
        period = gcd(period, scale);
        scale = 0;
    }
    flow_value value = offset_value(base.targets, base.scale + scale, base.at + factor * step.at, period);
    value.source = base.source;
    if (value.scale == base.scale) keep_bounds(&value, &base);
    return value;
}

bool ambi_lang_flow_extent(const flow_value *address, int64_t size, int64_t *low, int64_t *high) {
    bool is_exact = address->period == 0 && size != AMBI_LANG_ANY_SIZE;
    *low = is_exact ? address->at : address->low;
    *high = is_exact ? address->at + size : address->high;
    return is_exact || (*low < *high && !address->stride && size != AMBI_LANG_ANY_SIZE);
}

/* If the access is confined to an array member of each element, that whole array, and its size. Else the access itself.
 */
static flow_value region_of(const flow_value *address, int64_t *size) {
    if (!address->stride || *size == AMBI_LANG_ANY_SIZE) return *address;
    *size = (int64_t)address->high - address->low;
    return (flow_value){.scale = address->scale, .at = address->low, .period = address->stride};
}

static bool offsets_may_overlap(const flow_value *a, int64_t a_size, const flow_value *b, int64_t b_size) {
    int64_t a_low = 0, a_high = 0, b_low = 0, b_high = 0;
    if (a->scale == b->scale && ambi_lang_flow_extent(a, a_size, &a_low, &a_high) &&
        ambi_lang_flow_extent(b, b_size, &b_low, &b_high) && (a_high <= b_low || b_high <= a_low))
        return false;
    int64_t period = gcd(gcd(a->period, b->period), (int64_t)a->scale - b->scale), distance = (int64_t)b->at - a->at;
    if (period == 0) return distance < a_size && -distance < b_size;
    distance = (distance % period + period) % period;
    return distance < a_size || period - distance < b_size;
}

bool ambi_lang_flow_may_overlap(const flow_value *a, int64_t a_size, const flow_value *b, int64_t b_size) {
    if (!offsets_may_overlap(a, a_size, b, b_size)) return false;
    if (!a->stride && !b->stride) return true;
    flow_value a_region = region_of(a, &a_size), b_region = region_of(b, &b_size);
    return offsets_may_overlap(&a_region, a_size, &b_region, b_size);
}

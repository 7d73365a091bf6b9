/* Flattens an initialiser, with its designators and elided braces, into a list of settings. */
#include "parser.h"

/* A place in an aggregate that is being filled. */
typedef struct cursor {
    const lang_type *type;
    int64_t offset;
    int64_t index, repeats;    /* In an array; `repeats` more elements take the same value. */
    const lang_member *member; /* In a record; null past its end. */
    struct cursor *outer;
} cursor;

typedef struct filling {
    lang_parser *c;
    lang_setting *settings, **end;
    int64_t reached; /* In bits: nothing from here on has been set. */
    lang_map wholes; /* The structs that an expression has set, by record and offset. */
    lang_map unions; /* The member last chosen, by record and offset. */
} filling;

static void add_setting(filling *f, lang_member place, lang_node *value) {
    lang_setting *setting = LANG_NEW(f->c->pool, lang_setting);
    place.number = 0;
    *setting = (lang_setting){place, value, NULL};
    *f->end = setting;
    f->end = &setting->next;
    int64_t end = 8 * place.offset + (place.width ? place.shift + place.width : 8 * ambi_c_size(place.type));
    if (end > f->reached) f->reached = end;
}

/* Whatever an earlier designator put there is forgotten. */
static void clear(filling *f, lang_member place) {
    if (f->wholes.count && is_record(place.type))
        ambi_c_put(f->c->pool, &f->wholes, place.type->record, (uintptr_t)place.offset, NULL);
    if (8 * place.offset < f->reached && ambi_c_size(place.type) > 0) add_setting(f, place, NULL);
}

static bool is_aggregate(const lang_type *type) { return is_array(type) || is_record(type); }

static cursor *enter(filling *f, cursor *outer, lang_member place) {
    if (!is_aggregate(place.type)) ambi_c_refuse(f->c, "a designator names no part of the object");
    if (is_record(place.type) && ambi_c_get(&f->wholes, place.type->record, (uintptr_t)place.offset))
        ambi_c_refuse(
            f->c,
            "compilers differ on an initialiser that sets a struct and then a part of it; assign the part afterwards");
    ambi_c_spend(f->c, 1);
    cursor *at = LANG_NEW(f->c->pool, cursor);
    *at = (cursor){.type = place.type, .offset = place.offset, .outer = outer};
    if (is_record(place.type)) at->member = place.type->record->members;
    return at;
}

static bool is_exhausted(const cursor *at) {
    if (!is_array(at->type)) return !at->member;
    return at->type->length >= 0 && at->index + at->repeats >= at->type->length;
}

static void step(cursor *at) {
    at->index++;
    if (at->member) at->member = at->type->record->is_union ? NULL : at->member->next;
}

static void choose_union_member(filling *f, const cursor *at) {
    const lang_record *record = at->type->record;
    lang_member *chosen = ambi_c_get(&f->unions, record, (uintptr_t)at->offset);
    if (chosen == at->member) return;
    if (chosen) clear(f, (lang_member){.type = at->type, .offset = at->offset});
    ambi_c_put(f->c->pool, &f->unions, record, (uintptr_t)at->offset, (void *)at->member);
}

static lang_member current_place(filling *f, const cursor *at) {
    const lang_member *member = at->member;
    if (is_exhausted(at)) ambi_c_refuse(f->c, "an initialiser has more elements than its object; remove the excess");
    if (!member) {
        int64_t size = ambi_c_size(at->type->target);
        if (at->index + at->repeats > LANG_MAX_TYPE_BYTES / (size ? size : 1))
            ambi_c_refuse(f->c, "an array is too large");
        return (lang_member){.type = at->type->target, .offset = at->offset + at->index * size};
    }
    lang_member place = *member;
    if (at->type->record->is_union) choose_union_member(f, at);
    if (is_array(place.type) && place.type->length < 0)
        ambi_c_refuse(f->c, "a flexible array member cannot be initialised; give it a size");
    place.offset += at->offset;
    return place;
}

static cursor *designate_member(filling *f, cursor *at) {
    const lang_name *name = ambi_c_expect_name(f->c)->name;
    for (;; at = enter(f, at, current_place(f, at))) {
        at->member = ambi_c_find_member(f->c, at->type, name);
        if (at->member->name) return at;
    }
}

static void designate_elements(lang_parser *c, cursor *at) {
    uint64_t first = ambi_c_integer_constant(c)->bits;
    uint64_t last = take(c, TOKEN_ELLIPSIS) ? ambi_c_integer_constant(c)->bits : first;
    ambi_c_expect(c, ']');
    if (!is_array(at->type) || first > last || last > LANG_MAX_TYPE_BYTES)
        ambi_c_refuse(c, "a designator is not valid");
    at->index = (int64_t)first;
    at->repeats = (int64_t)(last - first);
}

static cursor *parse_designators(filling *f, cursor *at) {
    lang_parser *c = f->c;
    for (;; at = enter(f, at, current_place(f, at))) {
        if (advance(c)->kind == '.')
            at = designate_member(f, at);
        else
            designate_elements(c, at);
        if (!is_at(c, '.') && !is_at(c, '[')) break;
    }
    (void)take(c, '=');
    return at;
}

/* Copies the settings from `*first` on to the rest of a range of elements. */
static void repeat(filling *f, cursor *at, lang_setting *const *first) {
    lang_setting **end = f->end;
    int64_t size = ambi_c_size(at->type->target);
    for (int64_t k = 1; k <= at->repeats && first != end; k++) {
        for (lang_setting *const *link = first; link != end; link = &(*link)->next) {
            lang_member place = (*link)->place;
            lang_node *value = (*link)->value;
            const lang_node *core = value ? without_conversions(value) : NULL;
            if (core && core->kind != NODE_CONSTANT && !loaded_variable(core) && !f->c->in_static)
                ambi_c_refuse(f->c, "a range of elements takes a constant or a variable; compute the value before");
            ambi_c_spend(f->c, 4);
            place.offset += k * size;
            add_setting(f, place, value);
        }
    }
    at->index += at->repeats;
    at->repeats = 0;
}

static bool is_string_for(const lang_type *type, const lang_node *value) {
    return is_array(type) && is_integer(type->target) && value->kind == NODE_VARIABLE && !value->symbol->name &&
           value->symbol->token->kind == TOKEN_STRING && value->type->target->size == type->target->size;
}

/* Returns the string's length, with its terminator. */
static int64_t set_string(filling *f, lang_member place, const lang_node *string) {
    const lang_type *element = place.type->target;
    const unsigned char *bytes = string->symbol->table->bytes;
    int64_t length = string->type->length;
    clear(f, place);
    for (int64_t i = 0; i < length && i != place.type->length; i++) {
        lang_node *value = ambi_c_decode(f->c, ambi_c_unqualified(f->c, element), bytes + i * element->size);
        add_setting(f, (lang_member){.type = element, .offset = place.offset + i * element->size}, value);
    }
    return length;
}

static bool initializes_whole(const lang_type *type, const lang_node *value) {
    if (is_record(type)) return is_record(value->type) && value->type->record == type->record;
    return !is_array(type) || is_string_for(type, value);
}

static int64_t set_value(filling *f, lang_member place, lang_node *value) {
    if (!initializes_whole(place.type, value)) ambi_c_refuse(f->c, "an initialiser needs braces");
    if (is_array(place.type)) return set_string(f, place, value);
    if (is_record(place.type)) ambi_c_put(f->c->pool, &f->wholes, place.type->record, (uintptr_t)place.offset, value);
    add_setting(f, place, ambi_c_convert(f->c, value, place.type));
    return 0;
}

static int64_t parse_braced(filling *f, lang_member place);

static cursor *parse_element(filling *f, cursor *at) {
    lang_setting **first = f->end;
    if (is_at(f->c, '{')) {
        parse_braced(f, current_place(f, at));
    } else {
        lang_node *value = ambi_c_assignment(f->c);
        while (!initializes_whole(current_place(f, at).type, value)) at = enter(f, at, current_place(f, at));
        set_value(f, current_place(f, at), value);
    }
    for (cursor *level = at; level; level = level->outer)
        if (level->repeats) repeat(f, level, first);
    return at;
}

static int64_t parse_elements(filling *f, lang_member place) {
    lang_parser *c = f->c;
    cursor *root = enter(f, NULL, place), *at = root;
    int64_t length = 0;
    while (!is_at(c, '}')) {
        if (is_at(c, '.') || is_at(c, '['))
            at = parse_designators(f, root);
        else
            for (; at->outer && is_exhausted(at); at = at->outer) step(at->outer);
        at = parse_element(f, at);
        if (root->index >= length) length = root->index + 1;
        step(at);
        if (!take(c, ',')) break;
    }
    return length;
}

/* Returns how many elements an array needs. */
static int64_t parse_braced(filling *f, lang_member place) {
    lang_parser *c = f->c;
    const lang_type *type = place.type;
    ambi_c_expect(c, '{');
    const lang_token *after = c->token;
    while (after->kind == TOKEN_STRING) after++;
    bool is_string = after != c->token && is_array(type) && is_integer(type->target) && after->kind != '[';
    int64_t length = 0;
    if (is_aggregate(type) && !is_string) {
        clear(f, place);
        length = parse_elements(f, place);
    } else if (is_at(c, '{')) {
        parse_braced(f, place);
    } else {
        length =
            set_value(f, place, is_at(c, '}') ? ambi_c_integer(c, ambi_c_basic(TYPE_INT), 0) : ambi_c_assignment(c));
    }
    (void)take(c, ',');
    ambi_c_expect(c, '}');
    return length;
}

lang_setting *ambi_c_initializer(lang_parser *c, const lang_type **type) {
    filling f = {.c = c, .end = &f.settings};
    lang_member whole = {.type = *type};
    if (!is_array(*type)) ambi_c_require_complete(c, *type);
    int64_t length = is_at(c, '{') ? parse_braced(&f, whole) : set_value(&f, whole, ambi_c_assignment(c));
    if (is_array(*type) && (*type)->length < 0) *type = ambi_c_array(c, (*type)->target, length, NULL);
    return f.settings;
}

/* Whether the settings write every byte, one after another. */
static bool covers(const lang_setting *setting, int64_t size) {
    int64_t end = 0;
    for (; setting && setting->place.offset == end && !setting->place.width; setting = setting->next)
        end += ambi_c_size(setting->place.type);
    return end == size;
}

static int64_t first_bit(const lang_setting *setting) { return 8 * setting->place.offset + setting->place.shift; }

static bool is_in_order(const lang_setting *setting) {
    for (; setting && setting->next; setting = setting->next)
        if (first_bit(setting->next) < first_bit(setting)) return false;
    return true;
}

/* Compilers evaluate values in the order of their places, not as written. Where the two differ, a value with side
 * effects counts as a call, so that a conflict is refused. */
static lang_node *as_call(lang_parser *c, lang_node *value) {
    if (!value || !(value->flags & FLAG_EFFECTS)) return value;
    lang_node *node = ambi_c_node(c, NODE_STATEMENTS, value->type, NULL, value);
    node->scope = c->scope;
    return node;
}

lang_node *ambi_c_initialize_local(lang_parser *c, lang_symbol *local, const lang_setting *settings) {
    if (!is_aggregate(local->type)) return ambi_c_assign(c, ambi_c_variable(c, local), settings->value);
    lang_list steps = {0};
    bool is_ordered = is_in_order(settings);
    if (!settings || !covers(settings, ambi_c_size(local->type)))
        append(&steps, ambi_c_node(c, NODE_ZERO, NULL, ambi_c_variable(c, local), NULL));
    for (const lang_setting *setting = settings; setting; setting = setting->next) {
        lang_node *place = ambi_c_variable(c, local);
        if (setting->place.type != local->type) place = ambi_c_place(c, place, &setting->place);
        lang_node *value = is_ordered ? setting->value : as_call(c, setting->value);
        append(&steps, value ? ambi_c_assign(c, place, value) : ambi_c_node(c, NODE_ZERO, NULL, place, NULL));
    }
    for (lang_node *item = steps.first; item; item = item->next) ambi_c_discard(item);
    if (steps.first == steps.last) return steps.first;
    lang_node *sequence = ambi_c_node(c, NODE_SEQUENCE, NULL, steps.first, NULL);
    sequence->flags |= FLAG_UNSEQUENCED;
    return sequence;
}

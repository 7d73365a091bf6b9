/* Parses structs, unions and enums, and lays them out as gcc and clang do. */
#include "parser.h"

/* A member as it was declared. Its place depends on attributes that may follow the closing brace. */
typedef struct field {
    lang_declarator declarator;
    int width; /* -1 unless it is a bit-field. */
    struct field *next;
} field;

typedef struct layout {
    lang_record *record;
    int64_t bits, most_bits;
    uint32_t pack, alignment; /* The latest field's. */
    bool is_packed;
} layout;

#if defined(__aarch64__)
enum { UNNAMED_BIT_FIELDS_ALIGN = true };
#else
enum { UNNAMED_BIT_FIELDS_ALIGN = false };
#endif

static field *parse_field(lang_parser *c, const lang_declarator *specifiers) {
    field *entry = LANG_NEW(c->pool, field);
    *entry = (field){*specifiers, -1, NULL};
    ambi_c_declarator(c, &entry->declarator);
    const lang_type *type = entry->declarator.type;
    if (take(c, ':')) {
        uint64_t width = ambi_c_integer_constant(c)->bits;
        if (!is_integer(type) || width > 8 * (uint64_t)type->size) ambi_c_refuse(c, "a bit-field is not valid");
        entry->width = (int)width;
        ambi_c_attributes(c, &entry->declarator.attributes);
    }
    if (!is_array(type)) ambi_c_require_complete(c, type);
    if (type->is_variable) ambi_c_refuse(c, "a member cannot be a variable-length array; give it a constant size");
    return entry;
}

static field *parse_fields(lang_parser *c) {
    field *fields = NULL, **end = &fields;
    while (!take(c, '}')) {
        if (take(c, ';') || take(c, KEY_EXTENSION)) continue;
        if (take(c, KEY_STATIC_ASSERT)) {
            c->token = token_after(c->token);
            continue;
        }
        bool is_defined_here = false;
        for (const lang_token *at = c->token; at->kind >= KEY_VOID; at = after_attributes(at + 1))
            is_defined_here |= is_tag_keyword(at);
        lang_declarator specifiers = ambi_c_specifiers(c);
        bool is_anonymous = is_defined_here && is_record(specifiers.type) && !specifiers.type->record->tag;
        if (is_at(c, ';') && !is_anonymous) {
            if (is_record(specifiers.type) && !is_defined_here)
                ambi_c_refuse(c, "a member declared by a typedef alone is an extension; give it a name");
            continue;
        }
        do {
            *end = parse_field(c, &specifiers);
            end = &(*end)->next;
        } while (take(c, ','));
        if (!is_at(c, '}')) ambi_c_expect(c, ';');
    }
    return fields;
}

/* Returns the field's first bit. */
static int64_t place_field(layout *l, const field *entry) {
    const lang_declarator *declarator = &entry->declarator;
    bool is_packed = l->is_packed || declarator->attributes.is_packed;
    uint32_t natural = ambi_c_alignment(declarator->type), wanted = declarator->attributes.alignment;
    uint32_t alignment = is_packed && !(l->pack && entry->width > 0) ? 1 : natural;
    if (wanted > alignment) alignment = wanted;
    if (l->pack && alignment > l->pack) alignment = l->pack;
    if (entry->width == 0) alignment = natural;

    int64_t size = 8 * ambi_c_size(declarator->type), start = l->record->is_union ? 0 : l->bits;
    if (entry->width <= 0) {
        start = round_up(start, 8 * (int64_t)alignment);
    } else {
        if (wanted) start = round_up(start, 8 * (int64_t)(wanted < alignment ? wanted : alignment));
        int64_t unit = 8 * (int64_t)natural;
        if (!is_packed && !l->pack && start % unit + entry->width > size) start = round_up(start, unit);
    }
    bool counts = entry->width < 0 || declarator->name || UNNAMED_BIT_FIELDS_ALIGN;
    if (counts && alignment > l->record->alignment) l->record->alignment = alignment;
    l->alignment = alignment;
    l->bits = start + (entry->width < 0 ? size : entry->width);
    if (l->bits > l->most_bits) l->most_bits = l->bits;
    return start;
}

static void index_member(lang_parser *c, const lang_record *record, lang_member *outer, const lang_member *member) {
    ambi_c_spend(c, 1);
    if (member->name) {
        ambi_c_put(c->pool, &c->members, record, (uintptr_t)member->name, outer);
        return;
    }
    for (const lang_member *inner = member->type->record->members; inner; inner = inner->next)
        index_member(c, record, outer, inner);
}

static lang_member *make_member(lang_parser *c, lang_record *record, const field *entry, int64_t start) {
    const lang_type *type = entry->declarator.type;
    lang_member *member = LANG_NEW(c->pool, lang_member);
    *member = (lang_member){
        .name = entry->declarator.name ? entry->declarator.name->name : NULL, .type = type, .offset = start / 8};
    if (entry->width > 0) {
        lang_type *narrow = ambi_c_copy_type(c, type);
        member->shift = (uint8_t)(start % 8);
        member->width = narrow->precision = (uint8_t)entry->width;
        member->type = narrow;
    }
    if (!member->name && !is_record(type)) ambi_c_refuse(c, "a member needs a name");
    index_member(c, record, member, member);

    unsigned holds = ambi_c_holds(type), depth = is_record(type) ? type->record->depth : type->depth;
    record->holds |= (uint8_t)(holds | (record->is_union && (holds & HOLDS_POINTER) ? HOLDS_POINTER_IN_UNION : 0));
    if (!record->unsupported) record->unsupported = ambi_c_unsupported(type);
    if (depth >= LANG_MAX_DEPTH) ambi_c_refuse(c, "a type is nested deeper than %d; flatten it", LANG_MAX_DEPTH);
    if (depth >= record->depth) record->depth = (uint16_t)(depth + 1);
    return member;
}

/* Numbers the members that C++ can declare where they lie. */
static void number_members(lang_record *record) {
    uint32_t number = 0;
    for (lang_member *member = record->members; member; member = member->next) {
        uint32_t alignment = ambi_c_natural_alignment(member->type);
        if (!member->width && ambi_c_size(member->type) > 0 && !ambi_c_unsupported(member->type) &&
            member->offset % alignment == 0 && alignment <= record->alignment)
            member->number = ++number;
    }
}

static void define_record(lang_parser *c, lang_record *record, lang_attributes attributes) {
    const char *tag = record->tag ? record->tag->text : "(unnamed)";
    int pack = c->previous->source->pack;
    const field *fields = parse_fields(c);
    if (pack < 0 || pack != c->previous->source->pack)
        ambi_c_refuse(c,
                      "the layout of '%s' depends on a #pragma pack that cannot be followed; put a plain "
                      "#pragma pack(push, N) and (pop) round AMBI_SHARED, or use the packed attribute",
                      tag);
    if (is_at(c, KEY_ATTRIBUTE)) ambi_c_attributes(c, &attributes);
    if (record->is_complete) ambi_c_refuse(c, "'%s' is defined twice", tag);

    layout l = {.record = record, .pack = (uint32_t)pack, .is_packed = attributes.is_packed};
    lang_member **end = &record->members;
    record->alignment = attributes.alignment ? attributes.alignment : 1;
    for (const field *entry = fields; entry; entry = entry->next) {
        int64_t start = place_field(&l, entry);
        if (l.bits / 8 > LANG_MAX_TYPE_BYTES) ambi_c_refuse(c, "'%s' is too large; use pointers", tag);
        if (entry->width == 0 || (entry->width > 0 && !entry->declarator.name)) continue;
        *end = make_member(c, record, entry, start);
        (*end)->alignment = (uint16_t)l.alignment;
        end = &(*end)->next;
    }
    record->size = round_up(round_up(l.most_bits, 8) / 8, record->alignment);
    if (record->size == 0) ambi_c_refuse(c, "'%s' is empty, which C does not allow; give it a member", tag);
    number_members(record);
    record->is_complete = true;
    record->previous = c->kernel->records;
    c->kernel->records = record;
}

const lang_member *ambi_c_find_member(lang_parser *c, const lang_type *type, const lang_name *name) {
    if (is_record(type)) ambi_c_require_complete(c, type);
    const lang_member *member = is_record(type) ? ambi_c_get(&c->members, type->record, (uintptr_t)name) : NULL;
    if (!member) ambi_c_refuse(c, "there is no member '%s'", name->text);
    return member;
}

static bool is_negative(const lang_symbol *constant) { return constant->type->is_signed && constant->value >> 63; }

static bool holds_value(const lang_type *type, const lang_symbol *constant) {
    int bits = 8 * (int)type->size - type->is_signed;
    if (is_negative(constant)) return type->is_signed && ~constant->value >> bits == 0;
    return bits == 64 || constant->value >> bits == 0;
}

static lang_symbol *parse_enumerator(lang_parser *c, const lang_symbol *previous, const lang_type *fixed) {
    lang_attributes ignored = {0};
    lang_symbol *constant = ambi_c_symbol(c, SYMBOL_CONSTANT, ambi_c_expect_name(c), ambi_c_basic(TYPE_LONG));
    ambi_c_attributes(c, &ignored);
    if (take(c, '=')) {
        const lang_node *value = ambi_c_integer_constant(c);
        constant->value = value->bits;
        constant->type = value->type;
    } else if (previous) {
        constant->value = previous->value + 1;
        constant->type = previous->type;
        if (!holds_value(constant->type, constant)) constant->type = ambi_c_basic(TYPE_LONG);
    }
    if (holds_value(ambi_c_basic(TYPE_INT), constant)) constant->type = ambi_c_basic(TYPE_INT);
    if (fixed) constant->type = fixed;
    ambi_c_declare(c, constant);
    return constant;
}

static const lang_type *underlying_type(const lang_symbol *constants, bool is_short) {
    bool has_negative = false;
    for (const lang_symbol *constant = constants; constant; constant = constant->next)
        has_negative |= is_negative(constant);
    lang_type_kind kind = is_short ? TYPE_SCHAR : TYPE_INT;
    for (const lang_symbol *constant = constants; constant; constant = constant->next)
        while (kind < TYPE_LONG && !holds_value(ambi_c_basic(kind + !has_negative), constant)) kind += 2;
    return ambi_c_basic(kind + !has_negative);
}

static const lang_type *define_enum(lang_parser *c, const lang_token *tag, lang_attributes attributes) {
    const lang_type *fixed = take(c, ':') ? ambi_c_unqualified(c, ambi_c_specifiers(c).type) : NULL;
    if (fixed && !is_integer(fixed)) ambi_c_refuse(c, "an enum needs an integer type");
    ambi_c_expect(c, '{');
    lang_symbol *latest = NULL;
    do {
        if (is_at(c, '}')) break;
        lang_symbol *constant = parse_enumerator(c, latest, fixed);
        constant->next = latest;
        latest = constant;
    } while (take(c, ','));
    ambi_c_expect(c, '}');
    if (is_at(c, KEY_ATTRIBUTE)) ambi_c_attributes(c, &attributes);
    if (attributes.alignment) ambi_c_refuse(c, "compilers differ on an aligned enum; align the member or variable");

    bool is_short = attributes.is_packed || (c->host & AMBI_HOST_SHORT_ENUMS);
    lang_type *type = ambi_c_copy_type(c, fixed ? fixed : underlying_type(latest, is_short));
    type->record = LANG_NEW(c->pool, lang_record);
    bool is_uniform = false;
    for (const lang_symbol *constant = latest; constant; constant = constant->next)
        is_uniform |= constant->type != ambi_c_basic(TYPE_INT) && (c->host & AMBI_HOST_UNIFORM_ENUMS);
    for (lang_symbol *constant = latest; constant; constant = constant->next)
        if (is_uniform || constant->type != ambi_c_basic(TYPE_INT)) constant->type = type;
    if (tag) ambi_c_declare(c, ambi_c_symbol(c, SYMBOL_TAG, tag, type));
    return type;
}

static const lang_type *named_enum(lang_parser *c, const lang_token *tag) {
    const lang_symbol *symbol = ambi_c_declared(c, tag->name, true);
    if (symbol) return symbol->type;
    ambi_c_repeat_failure(c, tag->name, true);
    ambi_c_refuse(c, "'enum %s' is not defined in the shared text; define it inside AMBI_SHARED(...)", tag->name->text);
}

const lang_type *ambi_c_tagged_type(lang_parser *c) {
    const lang_token *keyword = advance(c);
    lang_attributes attributes = {0};
    ambi_c_attributes(c, &attributes);
    const lang_token *tag = is_at(c, TOKEN_NAME) ? advance(c) : NULL;
    bool has_body = ambi_c_after_tag(keyword)->kind == '{';
    if (!tag && !has_body) ambi_c_unexpected(c, "a tag");
    if (keyword->kind == KEY_ENUM) return has_body ? define_enum(c, tag, attributes) : named_enum(c, tag);

    lang_symbol *symbol = tag ? ambi_c_declared(c, tag->name, true) : NULL;
    if (!symbol || ((has_body || is_at(c, ';')) && symbol->scope != c->scope)) {
        lang_type *type = LANG_NEW(c->pool, lang_type);
        *type = (lang_type){.kind = TYPE_RECORD, .record = LANG_NEW(c->pool, lang_record)};
        *type->record =
            (lang_record){.tag = tag ? tag->name : NULL, .alignment = 1, .is_union = keyword->kind == KEY_UNION};
        /* A tag that is only mentioned was declared outside the shared text, at file scope. */
        uint32_t scope = c->scope;
        if (!symbol && !has_body && !is_at(c, ';')) c->scope = 0;
        symbol = ambi_c_symbol(c, SYMBOL_TAG, tag, type);
        ambi_c_declare(c, symbol);
        c->scope = scope;
    }
    if (!is_record(symbol->type)) ambi_c_refuse(c, "'%s' is an enum", symbol_name(symbol));
    if (take(c, '{')) define_record(c, symbol->type->record, attributes);
    return symbol->type;
}

/* Static objects. Each becomes the bytes that the host has for it, and a list of the addresses among them, because
 * C++ cannot initialise all that C can. */
#include "parser.h"

#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "hosts and GPUs share one byte order");

typedef struct image {
    lang_parser *c;
    const lang_symbol *symbol;
    unsigned char *bytes;
    lang_relocation **words; /* For each 8 bytes, the address there or null. Null until there is one. */
} image;

static bool constant_place(const lang_node *lvalue, lang_symbol **base, int64_t *offset) {
    switch (lvalue->kind) {
    case NODE_VARIABLE:
        *base = lvalue->symbol;
        *offset = 0;
        return lvalue->symbol->kind == SYMBOL_STATIC;
    case NODE_MEMBER:
        if (!constant_place(lvalue->a, base, offset)) return false;
        *offset = (int64_t)((uint64_t)*offset + (uint64_t)lvalue->member->offset);
        return true;
    case NODE_DEREFERENCE: return ambi_c_constant_address(lvalue->a, base, offset);
    default: return false;
    }
}

/* The table that holds all of the lvalue, or null. */
static const lang_table *table_at(const lang_node *lvalue, int64_t *offset) {
    lang_symbol *base = NULL;
    if (!constant_place(lvalue, &base, offset) || !base || base->kind != SYMBOL_STATIC) return NULL;
    if (is_bit_field(lvalue) || (base->is_mutable && base->name)) return NULL;
    return *offset >= 0 && *offset <= ambi_c_size(base->type) - ambi_c_size(lvalue->type) ? base->table : NULL;
}

bool ambi_c_constant_address(const lang_node *pointer, lang_symbol **base, int64_t *offset) {
    uint64_t distance = 0;
    switch (pointer->kind) {
    case NODE_CONSTANT:
        *base = NULL;
        *offset = (int64_t)pointer->bits;
        return true;
    case NODE_FUNCTION:
        *base = pointer->symbol;
        *offset = 0;
        return true;
    case NODE_ADDRESS: return constant_place(pointer->a, base, offset);
    case NODE_CONVERT: return is_pointer(pointer->a->type) && ambi_c_constant_address(pointer->a, base, offset);
    case NODE_OFFSET:
        if (pointer->b->kind != NODE_CONSTANT || !ambi_c_constant_address(pointer->a, base, offset)) return false;
        distance = pointer->b->bits * (uint64_t)ambi_c_size(flat_type(pointer->type->target));
        *offset = (int64_t)((uint64_t)*offset + (pointer->operation == '-' ? -distance : distance));
        return true;
    default: return false;
    }
}

static double decode_real(const lang_type *type, const unsigned char *bytes) {
    float narrow = 0;
    double wide = 0;
    memcpy(type->kind == TYPE_FLOAT ? (void *)&narrow : (void *)&wide, bytes, (size_t)type->size);
    return type->kind == TYPE_FLOAT ? narrow : wide;
}

lang_node *ambi_c_decode(lang_parser *c, const lang_type *type, const unsigned char *bytes) {
    if (is_integer(type)) {
        uint64_t bits = 0;
        memcpy(&bits, bytes, (size_t)type->size);
        return ambi_c_integer(c, type, bits);
    }
    const lang_type *real = real_type(type);
    return ambi_c_floating(c, type, decode_real(real, bytes),
                           is_complex(type) ? decode_real(real, bytes + real->size) : 0);
}

lang_node *ambi_c_table_value(lang_parser *c, const lang_node *lvalue, const lang_type *type) {
    int64_t offset = 0;
    if (!is_arithmetic(type) || ambi_c_unsupported(type) || (lvalue->type->qualifiers & QUALIFIER_VOLATILE))
        return NULL;
    const lang_table *table = table_at(lvalue, &offset);
    return table && !table->relocations ? ambi_c_decode(c, type, table->bytes + offset) : NULL;
}

const char *ambi_c_constant_string(const lang_node *pointer) {
    lang_symbol *base = NULL;
    int64_t offset = 0;
    if (!is_pointer(pointer->type) || !ambi_c_constant_address(pointer, &base, &offset)) return NULL;
    if (!base || base->kind != SYMBOL_STATIC || !base->table || offset < 0 || offset >= ambi_c_size(base->type))
        return NULL;
    const char *text = (const char *)base->table->bytes + offset;
    return memchr(text, 0, (size_t)(ambi_c_size(base->type) - offset)) ? text : NULL;
}

static void relocate(image *to, int64_t offset, lang_symbol *target, int64_t addend) {
    lang_parser *c = to->c;
    if (offset % LANG_POINTER_BYTES)
        ambi_c_refuse(c, "'%s' holds a misaligned pointer; do not pack it", symbol_name(to->symbol));
    if (target->kind == SYMBOL_STATIC && !target->table && !target->is_mutable)
        ambi_c_refuse(c,
                      "'%s' points to '%s' before that is defined, and a GPU's tables cannot form a cycle; define "
                      "it first, or hold an index",
                      symbol_name(to->symbol), symbol_name(target));
    if (!to->words) to->words = ambi_c_allocate(c->pool, (size_t)ambi_c_size(to->symbol->type) + LANG_POINTER_BYTES);
    lang_relocation *relocation = LANG_NEW(c->pool, lang_relocation);
    *relocation = (lang_relocation){offset, addend, target, NULL};
    to->words[offset / LANG_POINTER_BYTES] = relocation;
}

static void encode_real(unsigned char *bytes, const lang_type *type, double value) {
    float narrow = (float)value;
    memcpy(bytes, type->kind == TYPE_FLOAT ? (void *)&narrow : (void *)&value, (size_t)type->size);
}

static void encode(unsigned char *bytes, const lang_member *place, const lang_node *constant) {
    const lang_type *real = real_type(place->type);
    if (is_floating(real)) {
        encode_real(bytes, real, constant->part[0]);
        if (is_complex(place->type)) encode_real(bytes + real->size, real, constant->part[1]);
    } else if (!place->width) {
        memcpy(bytes, &constant->bits, (size_t)real->size);
    }
    for (unsigned i = 0, at = place->shift; i < place->width; i++, at++)
        bytes[at / 8] = (unsigned char)((bytes[at / 8] & ~(1U << at % 8)) | (constant->bits >> i & 1) << at % 8);
}

/* gcc and clang let one constant object initialise another. */
static bool copy_table(image *to, const lang_member *place, const lang_node *value) {
    while (value->kind == NODE_CONVERT && is_pointer(value->type) && is_pointer(value->a->type)) value = value->a;
    int64_t offset = 0, size = ambi_c_size(place->type);
    const lang_table *from = value->kind == NODE_LOAD ? table_at(value->a, &offset) : NULL;
    if (!from || place->width) return false;
    memcpy(to->bytes + place->offset, from->bytes + offset, (size_t)size);
    for (const lang_relocation *r = from->relocations; r; r = r->next) {
        ambi_c_spend(to->c, 1);
        if (r->offset >= offset && r->offset + LANG_POINTER_BYTES <= offset + size)
            relocate(to, place->offset + r->offset - offset, r->target, r->addend);
    }
    return true;
}

static void apply(image *to, const lang_member *place, const lang_node *value) {
    int64_t size = place->width ? (place->shift + place->width + 7) / 8 : ambi_c_size(place->type), addend = 0;
    lang_symbol *target = NULL;
    ambi_c_spend(to->c, size / 64);
    if (!place->width) memset(to->bytes + place->offset, 0, (size_t)size);
    for (int64_t at = place->offset; to->words && at < place->offset + size; at += LANG_POINTER_BYTES)
        to->words[at / LANG_POINTER_BYTES] = NULL;

    if (!value) return;
    if (value->kind == NODE_CONSTANT) {
        encode(to->bytes + place->offset, place, value);
    } else if (is_pointer(place->type) && ambi_c_constant_address(value, &target, &addend)) {
        if (target)
            relocate(to, place->offset, target, addend);
        else
            memcpy(to->bytes + place->offset, &addend, sizeof addend);
    } else if (!copy_table(to, place, value)) {
        ambi_c_refuse_at(to->c, value->token,
                         "the initialiser of '%s' is not a constant in standard C; write out its value",
                         symbol_name(to->symbol));
    }
}

void ambi_c_define_table(lang_parser *c, lang_symbol *symbol, const lang_setting *settings) {
    const lang_type *unsupported = ambi_c_unsupported(symbol->type);
    if (unsupported) ambi_c_refuse_type(c, symbol->token, unsupported, symbol_name(symbol));
    ambi_c_require_complete(c, symbol->type);
    int64_t size = ambi_c_size(symbol->type);
    if (size > LANG_MAX_TABLE_BYTES - c->table_bytes)
        ambi_c_refuse_at(c, symbol->token, "with '%s', constant tables exceed %d MiB; pass it in device memory",
                         symbol_name(symbol), LANG_MAX_TABLE_BYTES >> 20);
    c->table_bytes += size;

    image to = {c, symbol, ambi_c_allocate(c->pool, (size_t)size), NULL};
    for (; settings; settings = settings->next) apply(&to, &settings->place, settings->value);
    lang_table *table = LANG_NEW(c->pool, lang_table);
    table->bytes = to.bytes;
    for (int64_t i = size / LANG_POINTER_BYTES - 1; to.words && i >= 0; i--) {
        if (!to.words[i]) continue;
        to.words[i]->next = table->relocations;
        table->relocations = to.words[i];
    }
    symbol->table = table;
    *c->tables_end = symbol;
    c->tables_end = &symbol->next;
}

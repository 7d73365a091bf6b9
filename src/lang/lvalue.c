/* Objects in expressions: naming them, loading them, taking their addresses and assigning to them. */
#include "parser.h"

bool ambi_c_is_lvalue(const lang_node *node) {
    return node->kind == NODE_SEQUENCE ? last_of(node->a)->kind == NODE_VARIABLE : node->kind <= NODE_MEMBER;
}

lang_node *ambi_c_variable(lang_parser *c, lang_symbol *symbol) {
    lang_node *node = ambi_c_node(c, NODE_VARIABLE, symbol->type, NULL, NULL);
    node->symbol = symbol;
    return node;
}

lang_node *ambi_c_read(lang_parser *c, lang_symbol *symbol) { return ambi_c_value(c, ambi_c_variable(c, symbol)); }

/* The variable that holds the lvalue, unless that is behind a pointer. */
static lang_symbol *root_variable(const lang_node *node) {
    while (node->kind == NODE_MEMBER) node = node->a;
    if (node->kind == NODE_SEQUENCE) node = last_of(node->a);
    return node->kind == NODE_VARIABLE ? node->symbol : NULL;
}

static uint32_t within(uint32_t alignment, int64_t offset) {
    uint64_t lowest = (uint64_t)offset & -(uint64_t)offset;
    return lowest && lowest < alignment ? (uint32_t)lowest : alignment;
}

/* What the lvalue's address is sure to be a multiple of. */
static uint32_t known_alignment(const lang_node *node) {
    if (node->kind == NODE_MEMBER) return within(known_alignment(node->a), node->member->offset);
    if (node->kind != NODE_DEREFERENCE) return ambi_c_natural_alignment(node->type);
    uint32_t alignment = ambi_c_alignment(node->type);
    const lang_node *pointer = node->a;
    while (pointer->kind == NODE_OFFSET) pointer = pointer->a;
    return pointer->kind == NODE_ADDRESS && (pointer->a->flags & FLAG_MISALIGNED) ? 1 : alignment;
}

static lang_node *with_alignment(lang_node *node) {
    if (known_alignment(node) < ambi_c_natural_alignment(node->type)) node->flags |= FLAG_MISALIGNED;
    return node;
}

static lang_node *address_as(lang_parser *c, lang_node *node, const lang_type *target) {
    const lang_type *type = ambi_c_pointer(c, target);
    /* &*p is p. A row of constant length keeps its node, which tells the facts its bounds. */
    if (node->kind == NODE_DEREFERENCE && (target == node->type || ambi_c_size(node->type) == 0))
        return ambi_c_convert(c, node->a, type);
    lang_symbol *variable = root_variable(node);
    if (variable) variable->is_addressed = true;
    return ambi_c_node(c, NODE_ADDRESS, type, node, NULL);
}

lang_node *ambi_c_address(lang_parser *c, lang_node *node) {
    if (!ambi_c_is_lvalue(node) || is_bit_field(node)) ambi_c_refuse(c, "this has no address");
    return address_as(c, node, node->type);
}

lang_node *ambi_c_value(lang_parser *c, lang_node *node) {
    if (!ambi_c_is_lvalue(node)) return node;
    const lang_type *type = node->type;
    if (is_array(type)) return address_as(c, node, type->target);
    if (type->kind == TYPE_FUNCTION && node->kind == NODE_DEREFERENCE) return node->a;
    if (is_void(type) && node->kind == NODE_DEREFERENCE) return ambi_c_convert(c, node->a, type);
    ambi_c_require_complete(c, type);
    type = ambi_c_unqualified(c, type);
    lang_node *constant = ambi_c_table_value(c, node, type);
    return constant ? constant : ambi_c_node(c, NODE_LOAD, type, node, NULL);
}

lang_node *ambi_c_dereference(lang_parser *c, lang_node *pointer) {
    pointer = ambi_c_value(c, pointer);
    if (!is_pointer(pointer->type)) ambi_c_refuse(c, "only a pointer or an array can be indexed or dereferenced");
    return with_alignment(ambi_c_node(c, NODE_DEREFERENCE, pointer->type->target, pointer, NULL));
}

lang_node *ambi_c_place(lang_parser *c, lang_node *whole, const lang_member *member) {
    const lang_type *type = ambi_c_qualified(c, member->type, innermost_type(whole->type)->qualifiers);
    lang_node *node = ambi_c_node(c, NODE_MEMBER, type, whole, NULL);
    node->member = member;
    return with_alignment(node);
}

lang_symbol *ambi_c_spill(lang_parser *c, lang_list *list, lang_node *value) {
    ambi_c_require_complete(c, value->type);
    lang_symbol *temporary = ambi_c_local(c, NULL, value->type);
    append(list, ambi_c_discard(ambi_c_node(c, NODE_ASSIGN, value->type, ambi_c_variable(c, temporary), value)));
    return temporary;
}

lang_node *ambi_c_member(lang_parser *c, lang_node *whole, const lang_name *name) {
    const lang_member *member = ambi_c_find_member(c, whole->type, name);
    if (!ambi_c_is_lvalue(whole)) {
        lang_list steps = {0};
        lang_symbol *temporary = ambi_c_spill(c, &steps, whole);
        whole = ambi_c_sequence(c, &steps, ambi_c_variable(c, temporary));
    }
    for (; !member->name; member = ambi_c_find_member(c, whole->type, name)) whole = ambi_c_place(c, whole, member);
    return ambi_c_place(c, whole, member);
}

/* Returns the type of the assignment's value. */
static const lang_type *note_write(lang_parser *c, const lang_node *target) {
    if (!ambi_c_is_lvalue(target) || is_array(target->type)) ambi_c_refuse(c, "this cannot be assigned to");
    ambi_c_require_complete(c, target->type);
    lang_symbol *variable = root_variable(target);
    if (variable) variable->writes++;
    return ambi_c_unqualified(c, target->type);
}

lang_node *ambi_c_assign(lang_parser *c, lang_node *target, lang_node *value) {
    const lang_type *type = note_write(c, target);
    return ambi_c_node(c, NODE_ASSIGN, type, target, ambi_c_convert(c, value, type));
}

/* The same object, in a form that may be evaluated twice. */
static lang_node *stabilized(lang_parser *c, lang_list *steps, lang_node *target) {
    if (!(target->flags & FLAG_EFFECTS)) return target;
    if (target->kind == NODE_MEMBER) return ambi_c_place(c, stabilized(c, steps, target->a), target->member);
    lang_type *type = ambi_c_copy_type(c, target->type);
    type->alignment = known_alignment(target);
    lang_node *address = ambi_c_convert(c, ambi_c_address(c, target), ambi_c_pointer(c, type));
    return ambi_c_dereference(c, ambi_c_read(c, ambi_c_spill(c, steps, address)));
}

/* Spells out the load and the store, where C++ has no such operator. */
static lang_node *spelled_update(lang_parser *c, int operation, lang_node *target, lang_node *value, bool is_postfix) {
    lang_list steps = {0};
    if (value->flags & FLAG_EFFECTS) value = ambi_c_read(c, ambi_c_spill(c, &steps, value));
    target = stabilized(c, &steps, target);
    lang_node *old = ambi_c_value(c, target);
    lang_symbol *saved = is_postfix ? ambi_c_spill(c, &steps, old) : NULL;
    lang_node *store =
        ambi_c_assign(c, target, ambi_c_binary(c, operation, saved ? ambi_c_read(c, saved) : old, value));
    if (!saved) return ambi_c_sequence(c, &steps, store);
    append(&steps, store);
    old = ambi_c_read(c, saved);
    /* To clang, the old value of a bit-field has the declared type. */
    return ambi_c_sequence(c, &steps, c->host & AMBI_HOST_CLANG ? ambi_c_convert(c, old, old->type) : old);
}

static bool has_native_update(const lang_node *target, int operation, const lang_type *operand) {
    const lang_type *type = target->type;
    if (is_bit_field(target) || (target->flags & FLAG_MISALIGNED) || (type->qualifiers & QUALIFIER_VOLATILE))
        return false;
    bool adds = operation == '+' || operation == '-';
    if (is_pointer(type))
        return adds && is_integer(operand) && is_data_pointer(type) && !is_void(type->target) &&
               ambi_c_size(type->target) > 0;
    if (type->kind == TYPE_BOOL || operand->precision) return false;
    if (adds || operation == '*' || operation == '/') return is_real(type) && is_real(operand);
    return is_integer(type) && is_integer(operand);
}

lang_node *ambi_c_update(lang_parser *c, int operation, lang_node *target, lang_node *value, bool is_postfix) {
    value = ambi_c_value(c, value);
    if (value->type->precision && !ambi_c_promoted(c, value->type)->precision) value = ambi_c_unary(c, '+', value);
    const lang_type *type = note_write(c, target);
    if (!has_native_update(target, operation, value->type))
        return spelled_update(c, operation, target, value, is_postfix);
    if (!is_pointer(type) && operation != TOKEN_SHIFT_LEFT && operation != TOKEN_SHIFT_RIGHT)
        value = ambi_c_convert(c, value, ambi_c_common_type(c, type, value->type));
    lang_node *node = ambi_c_node(c, NODE_UPDATE, type, target, value);
    node->operation = (uint8_t)operation;
    if (is_postfix) node->flags |= FLAG_POSTFIX;
    return node;
}

/* Objects in expressions: naming them, loading them, taking their addresses and assigning to them. */
#include "build.h"

bool ambi_lang_is_lvalue(const ambi_lang_node *node) {
    return node->kind == NODE_SEQUENCE ? last_of(node->items)->kind == NODE_VARIABLE : node->kind <= NODE_MEMBER;
}

ambi_lang_node *ambi_lang_variable(ambi_lang_context *c, ambi_lang_symbol *symbol) {
    ambi_lang_node *node = AMBI_LANG_NODE(c, NODE_VARIABLE, .type = symbol->type);
    node->variable = symbol;
    return node;
}

ambi_lang_node *ambi_lang_read_variable(ambi_lang_context *c, ambi_lang_symbol *symbol) {
    return ambi_lang_value(c, ambi_lang_variable(c, symbol));
}

/* The variable that holds the lvalue, unless that is behind a pointer. */
static ambi_lang_symbol *root_variable(const ambi_lang_node *node) {
    node = outermost_object(node);
    if (node->kind == NODE_SEQUENCE) node = last_of(node->items);
    return node->kind == NODE_VARIABLE ? node->variable : NULL;
}

static uint32_t within(uint32_t alignment, int64_t offset) {
    uint64_t lowest = (uint64_t)offset & -(uint64_t)offset;
    return lowest && lowest < alignment ? (uint32_t)lowest : alignment;
}

/* What the lvalue's address is sure to be a multiple of. */
static uint32_t known_alignment(const ambi_lang_node *node) {
    if (node->kind == NODE_MEMBER) return within(known_alignment(node->whole), node->member->offset);
    if (node->kind != NODE_DEREFERENCE) return ambi_lang_natural_alignment(node->type);
    uint32_t alignment = ambi_lang_alignment(node->type);
    const ambi_lang_node *pointer = node->pointer;
    while (pointer->kind == NODE_OFFSET) pointer = pointer->pointer;
    return pointer->kind == NODE_ADDRESS && (pointer->lvalue->flags & FLAG_MISALIGNED) ? 1 : alignment;
}

static ambi_lang_node *with_alignment(ambi_lang_node *node) {
    if (known_alignment(node) < ambi_lang_natural_alignment(node->type)) node->flags |= FLAG_MISALIGNED;
    return node;
}

static ambi_lang_node *address_as(ambi_lang_context *c, ambi_lang_node *node, const ambi_lang_type *target) {
    const ambi_lang_type *type = ambi_lang_pointer_type(c, target);
    /* &*p is p. A row of constant length keeps its node, which tells the points-to analysis its bounds. */
    if (node->kind == NODE_DEREFERENCE && (target == node->type || ambi_lang_size(node->type) == 0))
        return ambi_lang_convert(c, node->pointer, type);
    ambi_lang_symbol *variable = root_variable(node);
    if (variable) variable->is_addressed = true;
    return AMBI_LANG_NODE(c, NODE_ADDRESS, .type = type, .lvalue = node);
}

void ambi_lang_note_pointed_into(ambi_lang_node *node) {
    while (node) {
        if (node->kind == NODE_ADDRESS) node->flags |= FLAG_POINTED_INTO;
        node = node->kind == NODE_ADDRESS                                    ? node->lvalue
               : node->kind == NODE_MEMBER                                   ? node->whole
               : node->kind == NODE_DEREFERENCE || node->kind == NODE_OFFSET ? node->pointer
                                                                             : NULL;
    }
}

ambi_lang_node *ambi_lang_address(ambi_lang_context *c, ambi_lang_node *node) {
    if (!ambi_lang_is_lvalue(node) || is_bit_field(node)) ambi_lang_refuse(c, "this has no address");
    ambi_lang_note_pointed_into(node);
    return address_as(c, node, node->type);
}

ambi_lang_node *ambi_lang_value(ambi_lang_context *c, ambi_lang_node *node) {
    if (!ambi_lang_is_lvalue(node)) return node;
    const ambi_lang_type *type = node->type;
    if (is_array(type)) return address_as(c, node, type->target);
    if (type->kind == TYPE_FUNCTION && node->kind == NODE_DEREFERENCE) return node->pointer;
    if (is_void(type) && node->kind == NODE_DEREFERENCE) return ambi_lang_convert(c, node->pointer, type);
    ambi_lang_require_complete(c, type);
    type = ambi_lang_unqualified(c, type);
    ambi_lang_node *constant = ambi_lang_table_value(c, node, type);
    return constant ? constant : AMBI_LANG_NODE(c, NODE_LOAD, .type = type, .lvalue = node);
}

ambi_lang_node *ambi_lang_dereference(ambi_lang_context *c, ambi_lang_node *pointer) {
    pointer = ambi_lang_value(c, pointer);
    if (!is_pointer(pointer->type)) ambi_lang_refuse(c, "only a pointer or an array can be indexed or dereferenced");
    return with_alignment(AMBI_LANG_NODE(c, NODE_DEREFERENCE, .type = pointer->type->target, .pointer = pointer));
}

ambi_lang_node *ambi_lang_member_of(ambi_lang_context *c, ambi_lang_node *whole, const ambi_lang_member *member) {
    const ambi_lang_type *type = ambi_lang_qualified(c, member->type, innermost_type(whole->type)->qualifiers);
    ambi_lang_node *node = AMBI_LANG_NODE(c, NODE_MEMBER, .type = type, .whole = whole);
    node->member = member;
    return with_alignment(node);
}

ambi_lang_symbol *ambi_lang_spill(ambi_lang_context *c, ambi_lang_list *list, ambi_lang_node *value) {
    ambi_lang_require_complete(c, value->type);
    ambi_lang_symbol *temporary = ambi_lang_new_local(c, NULL, value->type);
    append(list, ambi_lang_discard(AMBI_LANG_NODE(c, NODE_ASSIGN, .type = value->type,
                                                  .target = ambi_lang_variable(c, temporary), .value = value)));
    return temporary;
}

/* Returns the type of the assignment's value. */
static const ambi_lang_type *note_write(ambi_lang_context *c, const ambi_lang_node *target) {
    if (!ambi_lang_is_lvalue(target) || is_array(target->type)) ambi_lang_refuse(c, "this cannot be assigned to");
    ambi_lang_require_complete(c, target->type);
    ambi_lang_symbol *variable = root_variable(target);
    if (variable) variable->writes++;
    return ambi_lang_unqualified(c, target->type);
}

ambi_lang_node *ambi_lang_assign(ambi_lang_context *c, ambi_lang_node *target, ambi_lang_node *value) {
    const ambi_lang_type *type = note_write(c, target);
    return AMBI_LANG_NODE(c, NODE_ASSIGN, .type = type, .target = target, .value = ambi_lang_convert(c, value, type));
}

/* The same object, in a form that may be evaluated twice. */
static ambi_lang_node *stabilized(ambi_lang_context *c, ambi_lang_list *steps, ambi_lang_node *target) {
    if (!(target->flags & FLAG_EFFECTS)) return target;
    if (target->kind == NODE_MEMBER) return ambi_lang_member_of(c, stabilized(c, steps, target->whole), target->member);
    ambi_lang_type *type = ambi_lang_copy_type(c, target->type);
    type->alignment = known_alignment(target);
    ambi_lang_node *address = ambi_lang_convert(c, ambi_lang_address(c, target), ambi_lang_pointer_type(c, type));
    return ambi_lang_dereference(c, ambi_lang_read_variable(c, ambi_lang_spill(c, steps, address)));
}

/* Spells out the load and the store, where C++ has no such operator. */
static ambi_lang_node *spelled_update(ambi_lang_context *c, int operation, ambi_lang_node *target,
                                      ambi_lang_node *value, bool is_postfix) {
    ambi_lang_list steps = {0};
    if (value->flags & FLAG_EFFECTS) value = ambi_lang_read_variable(c, ambi_lang_spill(c, &steps, value));
    target = stabilized(c, &steps, target);
    ambi_lang_node *old = ambi_lang_value(c, ambi_lang_clone(c, target));
    ambi_lang_symbol *saved = is_postfix ? ambi_lang_spill(c, &steps, old) : NULL;
    ambi_lang_node *store = ambi_lang_assign(
        c, target, ambi_lang_binary(c, operation, saved ? ambi_lang_read_variable(c, saved) : old, value));
    if (!saved) return ambi_lang_sequence(c, &steps, store);
    append(&steps, store);
    old = ambi_lang_read_variable(c, saved);
    /* To clang, the old value of a bit-field has the declared type. */
    return ambi_lang_sequence(c, &steps, c->host & AMBI_HOST_CLANG ? ambi_lang_convert(c, old, old->type) : old);
}

static bool has_native_update(const ambi_lang_node *target, int operation, const ambi_lang_type *operand) {
    const ambi_lang_type *type = target->type;
    if (is_bit_field(target) || (target->flags & FLAG_MISALIGNED) || (type->qualifiers & QUALIFIER_VOLATILE))
        return false;
    bool adds = operation == '+' || operation == '-';
    if (is_pointer(type))
        return adds && is_integer(operand) && is_data_pointer(type) && !is_void(type->target) &&
               ambi_lang_size(type->target) > 0;
    if (type->kind == TYPE_BOOL || operand->precision) return false;
    if (adds || operation == '*' || operation == '/') return is_real(type) && is_real(operand);
    return is_integer(type) && is_integer(operand);
}

ambi_lang_node *ambi_lang_update(ambi_lang_context *c, int operation, ambi_lang_node *target, ambi_lang_node *value,
                                 bool is_postfix) {
    value = ambi_lang_value(c, value);
    if (value->type->precision && !ambi_lang_promoted(c, value->type)->precision)
        value = ambi_lang_unary(c, '+', value);
    const ambi_lang_type *type = note_write(c, target);
    if (!has_native_update(target, operation, value->type))
        return spelled_update(c, operation, target, value, is_postfix);
    if (!is_pointer(type) && operation != TOKEN_SHIFT_LEFT && operation != TOKEN_SHIFT_RIGHT)
        value = ambi_lang_convert(c, value, ambi_lang_common_type(c, type, value->type));
    ambi_lang_node *node = AMBI_LANG_NODE(c, NODE_UPDATE, .type = type, .target = target, .value = value);
    node->operation = (uint8_t)operation;
    if (is_postfix) node->flags |= FLAG_POSTFIX;
    return node;
}

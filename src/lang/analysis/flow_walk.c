/* Runs expressions and statements on abstract values. */
#include "flow.h"

enum { JUMP_BREAK = 1, JUMP_CONTINUE = 2, JUMP_ANYWHERE = 4 };

void ambi_lang_flow_begin_unsequenced(flow *f, flow_unsequenced *group, const ambi_lang_node *node) {
    *group = (flow_unsequenced){f->time, f->time, f->depth, node->token, f->unsequenced};
    if (!f->unsequenced) f->unsequenced_start = f->time;
    int with_effects = 0;
    AMBI_LANG_EACH_CHILD (operand, node) with_effects |= operand->flags & FLAG_EFFECTS;
    if (with_effects) f->unsequenced = group;
}

static flow_value address_of(flow *f, const ambi_lang_node *node) {
    switch (node->kind) {
    case NODE_VARIABLE:
        return start_of(node->variable->kind == SYMBOL_STATIC ? f->tables
                                                              : ambi_lang_flow_variable(f, f->frame, node->variable));
    case NODE_MEMBER: return moved(f, address_of(f, node->whole), node->member->offset);
    case NODE_DEREFERENCE:
        f->subscripted = without_offsets(node->pointer);
        return ambi_lang_flow_value(f, node->pointer);
    default:
        for (node = node->items; node->next; node = node->next) (void)ambi_lang_flow_value(f, node);
        return address_of(f, node);
    }
}

/* Whether it is a variable that no other operand can change. */
static bool is_unaliased_variable(const flow *f, const ambi_lang_node *lvalue) {
    return lvalue->kind == NODE_VARIABLE && !lvalue->variable->is_addressed && !f->inline_depth &&
           !f->checks_private_objects;
}

static void touch(flow *f, const ambi_lang_node *lvalue, flow_value address, uint32_t use) {
    if (is_unaliased_variable(f, lvalue)) return;
    flow_access access = {address, accessed_bytes(lvalue), lvalue->type, use, lvalue, NULL};
    if (access.size > AMBI_LANG_ANY_SIZE) access.size = AMBI_LANG_ANY_SIZE;
    f->site = lvalue;
    ambi_lang_flow_access(f, &access);
}

/* A bit-field's declared type may be wider than the bytes it has. */
static const ambi_lang_type *stored_type(const ambi_lang_node *lvalue) {
    return is_bit_field(lvalue) ? ambi_lang_basic_type(TYPE_UCHAR) : lvalue->type;
}

static flow_value load(flow *f, const ambi_lang_node *lvalue) {
    if (is_unaliased_variable(f, lvalue) && is_floating(lvalue->type)) return any_number(f);
    flow_value address = address_of(f, lvalue);
    touch(f, lvalue, address, AMBI_USE_READ);
    flow_value value = ambi_lang_flow_load(f, address, stored_type(lvalue));
    if (lvalue->kind == NODE_MEMBER && is_data_pointer(lvalue->type) && value.targets == &f->unknown->alone &&
        !value.source)
        value.source = lvalue->member;
    return value;
}

/* An index into an array that is a member is taken to stay within it, and so is a subscript on a row of a larger array.
 * A pointer into such a row may go on into the next. */
static flow_value take_address(flow *f, const ambi_lang_node *node) {
    const ambi_lang_node *lvalue = node->lvalue;
    const bool is_subscripted = f->subscripted == node && !(node->flags & FLAG_POINTED_INTO);
    flow_value address = address_of(f, lvalue);
    const ambi_lang_type *type = lvalue->type;
    bool has_bounds = address.low < address.high, is_member = lvalue->kind == NODE_MEMBER;
    if (is_array(type) && type->length > 1 && type->size < AMBI_LANG_ANY_SIZE / 2 &&
        (address.period ? is_member && (!has_bounds || address.stride) : is_member || !has_bounds)) {
        address.stride = address.period;
        address.low = address.at;
        address.high = address.at + (int32_t)type->size;
        address.has_loose_bounds = false;
    }
    address.has_loose_bounds |= is_array(type) && lvalue->kind == NODE_DEREFERENCE && !is_subscripted;
    return address;
}

static flow_value convert(flow *f, const ambi_lang_node *node) {
    const ambi_lang_type *from = node->operand->type, *to = node->type;
    flow_value value = ambi_lang_flow_value(f, node->operand);
    if (is_data_pointer(from) && is_data_pointer(to)) {
        if (ambi_lang_size(from->target) != ambi_lang_size(to->target)) value.low = value.high = value.stride = 0;
        value.has_loose_bounds |= is_record(to->target) || is_record(from->target) || is_array(from->target);
        return value;
    }
    if (is_data_pointer(from) && !is_void(to) && to->kind != TYPE_BOOL) ambi_lang_flow_escape(f, value);
    if (!is_integer(from) || !is_integer(to) || to->kind == TYPE_BOOL) return any_number(f);
    /* A conversion to 64 bits may wrap, but addresses wrap in the same way. */
    bool keeps = to->size == 8 ||
                 (to->is_signed == from->is_signed ? to->size >= from->size : to->is_signed && to->size > from->size);
    return keeps ? value : any_number(f);
}

static flow_value combine(flow *f, int operation, const ambi_lang_type *type, flow_value a, flow_value b) {
    int64_t sign = operation == '-' ? -1 : 1;
    if (is_data_pointer(type)) return ambi_lang_flow_add(a, b, sign * ambi_lang_size(flat_type(type->target)));
    if (!is_integer(type) || type->kind < TYPE_INT || type->kind == TYPE_UINT || type->precision) return any_number(f);
    if (operation == '+' || operation == '-') return ambi_lang_flow_add(a, b, sign);
    if (operation != '*') return any_number(f);
    if (!a.scale && !a.period) return ambi_lang_flow_add(start_of(f->unknown), b, a.at);
    return !b.scale && !b.period ? ambi_lang_flow_add(start_of(f->unknown), a, b.at) : any_number(f);
}

/* Two pointers, of which either may be null. */
static flow_value compare(const flow *f, flow_value left, flow_value right) {
    bool are_related = !left.targets || !right.targets || (left.targets == right.targets && left.targets->count == 1);
    if (left.targets && right.targets) f->c->kernel->facts.flags |= AMBI_FACT_COMPARES_POINTERS;
    FLOW_EACH_TARGET (object, left) object->is_compared |= !are_related;
    FLOW_EACH_TARGET (object, right) object->is_compared |= !are_related;
    return any_number(f);
}

/* Evaluates both operands, the first for its address if it is assigned to. */
static flow_value operate(flow *f, const ambi_lang_node *node) {
    bool assigns = node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE;
    flow_unsequenced group;
    ambi_lang_flow_begin_unsequenced(f, &group, node);
    flow_value left = assigns ? address_of(f, node->target) : ambi_lang_flow_value(f, node->left);
    group.end = f->time;
    flow_value right = ambi_lang_flow_value(f, node->right);
    f->unsequenced = group.outer;
    if (!assigns) {
        if (node->kind == NODE_BINARY && is_pointer(node->left->type)) return compare(f, left, right);
        /* `(char *)0 + address` makes a pointer from an integer. */
        if (is_data_pointer(node->type) && node->left->kind == NODE_CONSTANT) return any_number(f);
        return combine(f, node->operation, node->type, left, right);
    }
    flow_value result = right;
    if (node->kind == NODE_UPDATE) {
        touch(f, node->target, left, AMBI_USE_READ);
        flow_value old = ambi_lang_flow_load(f, left, node->type);
        right = is_pointer(node->type) ? combine(f, node->operation, node->type, old, right) : any_number(f);
        result = node->flags & FLAG_POSTFIX ? old : right;
    }
    touch(f, node->target, left, AMBI_USE_WRITE);
    ambi_lang_flow_store(f, left, stored_type(node->target), right);
    return is_bit_field(node->target) ? any_number(f) : result;
}

static flow_value run_list(flow *f, const ambi_lang_node *node) {
    flow_value value = any_number(f);
    for (; node; node = node->next) value = ambi_lang_flow_value(f, node);
    return value;
}

static flow_value run_unsequenced(flow *f, const ambi_lang_node *node) {
    flow_value value = any_number(f);
    flow_unsequenced group;
    ambi_lang_flow_begin_unsequenced(f, &group, node);
    for (node = node->items; node; node = node->next) {
        value = ambi_lang_flow_value(f, node);
        group.end = f->time;
    }
    f->unsequenced = group.outer;
    return value;
}

/* Compilers order a statement expression among other operands as they do a call. */
static flow_value run_inline(flow *f, const ambi_lang_node *node) {
    int depth = f->depth, inline_depth = f->inline_depth;
    if (f->unsequenced) f->inline_depth = ++f->depth;
    (void)run_list(f, node->items);
    flow_value value = run_list(f, node->value);
    f->depth = depth;
    f->inline_depth = inline_depth;
    return value;
}

/* Runs one of several alternatives, and adds to `*has_written` whether it wrote. */
static flow_value run_branch(flow *f, const ambi_lang_node *node, bool *has_written) {
    bool before = f->has_written;
    f->conditions++;
    flow_value value = run_list(f, node);
    f->conditions--;
    *has_written |= f->has_written;
    f->has_written = before;
    return value;
}

/* `otherwise` may be null. */
static flow_value choose(flow *f, const ambi_lang_node *condition, const ambi_lang_node *then,
                         const ambi_lang_node *otherwise) {
    bool has_written = false;
    (void)ambi_lang_flow_value(f, condition);
    flow_value yes = run_branch(f, then, &has_written), no = run_branch(f, otherwise, &has_written);
    f->has_written = has_written;
    return otherwise ? ambi_lang_flow_join(f, yes, no) : any_number(f);
}

static void run_if(flow *f, const ambi_lang_node *node) {
    bool has_written = false;
    int conditions = f->conditions;
    for (const ambi_lang_node *arm = node->arms; arm; arm = arm->next) {
        (void)ambi_lang_flow_value(f, arm->condition);
        (void)run_branch(f, arm->then, &has_written);
        f->conditions = conditions + 1;
    }
    (void)run_branch(f, node->otherwise, &has_written);
    f->conditions = conditions;
    f->has_written = has_written;
}

static void run_loop(flow *f, const ambi_lang_node *node) {
    bool is_loop = node->kind == NODE_LOOP, repeats = is_loop && !runs_at_most_once(node);
    bool tests_last = is_loop && (node->flags & FLAG_TESTS_LAST);
    bool enters = tests_last || (is_loop && (!node->condition || (has_known_trips(node) && node->trips > 0)));
    unsigned caught = (is_loop ? JUMP_BREAK | JUMP_CONTINUE : JUMP_BREAK) & ~f->jumps;
    f->loops += repeats;
    if (!tests_last) (void)run_list(f, node->condition);
    f->conditions += !enters;
    (void)run_list(f, node->body);
    (void)run_list(f, tests_last ? node->condition : node->step);
    f->conditions -= !enters;
    f->loops -= repeats;
    f->jumps &= ~caught;
}

static void run_jump(flow *f, const ambi_lang_node *node) {
    if (node->value) ambi_lang_flow_return(f, node->value->type, ambi_lang_flow_value(f, node->value));
    f->has_gotos |= node->kind == NODE_GOTO;
    f->jumps |= node->kind == NODE_BREAK ? JUMP_BREAK : node->kind == NODE_CONTINUE ? JUMP_CONTINUE : JUMP_ANYWHERE;
}

static flow_value constant_value(const flow *f, const ambi_lang_node *node) {
    if (is_data_pointer(node->type) && node->bits == 0) return (flow_value){0};
    return is_integer(node->type) ? ambi_lang_flow_number(f, 0, (int64_t)node->bits, 0) : any_number(f);
}

flow_value ambi_lang_flow_value(flow *f, const ambi_lang_node *node) {
    switch (node->kind) {
    case NODE_CONSTANT: return constant_value(f, node);
    case NODE_TEXT: return start_of(f->tables);
    case NODE_LOAD: return load(f, node->lvalue);
    case NODE_ADDRESS: return take_address(f, node);
    case NODE_CONVERT: return convert(f, node);
    case NODE_BINARY:
    case NODE_OFFSET:
    case NODE_ASSIGN:
    case NODE_UPDATE: return operate(f, node);
    case NODE_LOGICAL: return choose(f, node->left, node->right, NULL);
    case NODE_CHOICE: return choose(f, node->condition, node->then, node->otherwise);
    case NODE_CALL: return ambi_lang_flow_call(f, node);
    case NODE_SEQUENCE: return node->flags & FLAG_UNSEQUENCED ? run_unsequenced(f, node) : run_list(f, node->items);
    case NODE_STATEMENTS: return run_inline(f, node);
    case NODE_UNARY: (void)ambi_lang_flow_value(f, node->operand); break;
    case NODE_BLOCK: (void)run_list(f, node->items); break;
    case NODE_IF: run_if(f, node); break;
    case NODE_LOOP:
    case NODE_SWITCH: run_loop(f, node); break;
    default:
        if (node->kind >= NODE_GOTO) run_jump(f, node);
    }
    return any_number(f);
}

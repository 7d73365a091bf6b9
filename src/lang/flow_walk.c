/* Runs expressions and statements on abstract values. */
#include "flow.h"

enum { JUMP_BREAK = 1, JUMP_CONTINUE = 2, JUMP_ANYWHERE = 4 };

void ambi_c_flow_open_span(flow *f, flow_span *span, const lang_node *node) {
    *span = (flow_span){f->time, f->time, f->depth, node->token, f->spans};
    if (!f->spans) f->spans_start = f->time;
    int with_effects = 0;
    LANG_EACH_OPERAND(operand, node) with_effects |= operand->flags & FLAG_EFFECTS;
    if (with_effects) f->spans = span;
}

static flow_value address_of(flow *f, const lang_node *node) {
    switch (node->kind) {
    case NODE_VARIABLE:
        return start_of(node->symbol->kind == SYMBOL_STATIC ? f->tables
                                                            : ambi_c_flow_variable(f, f->frame, node->symbol));
    case NODE_MEMBER: return moved(f, address_of(f, node->a), node->member->offset);
    case NODE_DEREFERENCE: return ambi_c_flow_value(f, node->a);
    default:
        for (node = node->a; node->next; node = node->next) (void)ambi_c_flow_value(f, node);
        return address_of(f, node);
    }
}

/* Whether it is a variable that no other operand can change. */
static bool is_undisturbed(const flow *f, const lang_node *lvalue) {
    return lvalue->kind == NODE_VARIABLE && !lvalue->symbol->is_addressed && !f->inline_depth && !f->watches;
}

static void touch(flow *f, const lang_node *lvalue, flow_value address, uint32_t use) {
    if (is_undisturbed(f, lvalue)) return;
    flow_access access = {address, ambi_c_size(lvalue->type), lvalue->type, use};
    if (is_bit_field(lvalue)) access.size = (lvalue->member->shift + lvalue->member->width + 7) / 8;
    if (access.size > FLOW_ANY_SIZE) access.size = FLOW_ANY_SIZE;
    f->at = lvalue->token;
    ambi_c_flow_access(f, &access);
}

/* A bit-field's declared type may be wider than the bytes it has. */
static const lang_type *stored_type(const lang_node *lvalue) {
    return is_bit_field(lvalue) ? ambi_c_basic(TYPE_UCHAR) : lvalue->type;
}

static flow_value load(flow *f, const lang_node *lvalue) {
    if (is_undisturbed(f, lvalue) && is_floating(lvalue->type)) return any_number(f);
    flow_value address = address_of(f, lvalue);
    touch(f, lvalue, address, AMBI_USE_READ);
    flow_value value = ambi_c_flow_load(f, address, stored_type(lvalue));
    if (lvalue->kind == NODE_MEMBER && is_data_pointer(lvalue->type) && value.targets == &f->unknown->alone &&
        !value.source)
        value.source = lvalue->member;
    return value;
}

/* Indexing stays within a member array. It need not within a row: programs do run on into the next. */
static flow_value take_address(flow *f, const lang_node *lvalue) {
    flow_value address = address_of(f, lvalue);
    const lang_type *type = lvalue->type;
    bool has_bounds = address.low < address.high, is_member = lvalue->kind == NODE_MEMBER;
    if (is_array(type) && type->length > 1 && type->size < FLOW_ANY_SIZE / 2 &&
        (address.period ? is_member && (!has_bounds || address.stride) : is_member || !has_bounds)) {
        address.stride = address.period;
        address.low = address.at;
        address.high = address.at + (int32_t)type->size;
    }
    return address;
}

static flow_value convert(flow *f, const lang_node *node) {
    const lang_type *from = node->a->type, *to = node->type;
    flow_value value = ambi_c_flow_value(f, node->a);
    if (is_data_pointer(from) && is_data_pointer(to)) {
        if (ambi_c_size(from->target) != ambi_c_size(to->target)) value.low = value.high = value.stride = 0;
        return value;
    }
    if (is_data_pointer(from) && !is_void(to) && to->kind != TYPE_BOOL) ambi_c_flow_escape(f, value);
    if (!is_integer(from) || !is_integer(to) || to->kind == TYPE_BOOL) return any_number(f);
    /* Addresses wrap at 64 bits too. */
    bool keeps = to->size == 8 ||
                 (to->is_signed == from->is_signed ? to->size >= from->size : to->is_signed && to->size > from->size);
    return keeps ? value : any_number(f);
}

static flow_value combine(flow *f, int operation, const lang_type *type, flow_value a, flow_value b) {
    int64_t sign = operation == '-' ? -1 : 1;
    if (is_data_pointer(type)) return ambi_c_flow_add(a, b, sign * ambi_c_size(flat_type(type->target)));
    if (!is_integer(type) || type->kind < TYPE_INT || type->kind == TYPE_UINT || type->precision) return any_number(f);
    if (operation == '+' || operation == '-') return ambi_c_flow_add(a, b, sign);
    if (operation != '*') return any_number(f);
    if (!a.scale && !a.period) return ambi_c_flow_add(start_of(f->unknown), b, a.at);
    return !b.scale && !b.period ? ambi_c_flow_add(start_of(f->unknown), a, b.at) : any_number(f);
}

/* Evaluates both operands, the first for its address if it is assigned to. */
static flow_value operate(flow *f, const lang_node *node) {
    bool assigns = node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE;
    flow_span span;
    ambi_c_flow_open_span(f, &span, node);
    flow_value left = assigns ? address_of(f, node->a) : ambi_c_flow_value(f, node->a);
    span.end = f->time;
    flow_value right = ambi_c_flow_value(f, node->b);
    f->spans = span.outer;
    if (!assigns) {
        if (node->kind == NODE_BINARY && is_pointer(node->a->type)) return any_number(f);
        return combine(f, node->operation, node->type, left, right);
    }
    flow_value result = right;
    if (node->kind == NODE_UPDATE) {
        touch(f, node->a, left, AMBI_USE_READ);
        flow_value old = ambi_c_flow_load(f, left, node->type);
        right = is_pointer(node->type) ? combine(f, node->operation, node->type, old, right) : any_number(f);
        result = node->flags & FLAG_POSTFIX ? old : right;
    }
    touch(f, node->a, left, AMBI_USE_WRITE);
    ambi_c_flow_store(f, left, stored_type(node->a), right);
    return is_bit_field(node->a) ? any_number(f) : result;
}

static flow_value run_list(flow *f, const lang_node *node) {
    flow_value value = any_number(f);
    for (; node; node = node->next) value = ambi_c_flow_value(f, node);
    return value;
}

static flow_value run_unsequenced(flow *f, const lang_node *node) {
    flow_value value = any_number(f);
    flow_span span;
    ambi_c_flow_open_span(f, &span, node);
    for (node = node->a; node; node = node->next) {
        value = ambi_c_flow_value(f, node);
        span.end = f->time;
    }
    f->spans = span.outer;
    return value;
}

/* Compilers order a statement expression among other operands as they do a call. */
static flow_value run_inline(flow *f, const lang_node *node) {
    int depth = f->depth, inline_depth = f->inline_depth;
    if (f->spans) f->inline_depth = ++f->depth;
    (void)run_list(f, node->a);
    flow_value value = run_list(f, node->b);
    f->depth = depth;
    f->inline_depth = inline_depth;
    return value;
}

/* Runs one of several alternatives, and adds to `*has_written` whether it wrote. */
static flow_value run_branch(flow *f, const lang_node *node, bool *has_written) {
    bool before = f->has_written;
    f->conditions++;
    flow_value value = run_list(f, node);
    f->conditions--;
    *has_written |= f->has_written;
    f->has_written = before;
    return value;
}

static flow_value choose(flow *f, const lang_node *node) {
    bool has_written = false;
    (void)ambi_c_flow_value(f, node->a);
    flow_value yes = run_branch(f, node->b, &has_written), no = run_branch(f, node->c, &has_written);
    f->has_written = has_written;
    return node->kind == NODE_LOGICAL ? any_number(f) : ambi_c_flow_join(f, yes, no);
}

static void run_if(flow *f, const lang_node *node) {
    bool has_written = false;
    int conditions = f->conditions;
    for (const lang_node *arm = node->a; arm; arm = arm->next) {
        (void)ambi_c_flow_value(f, arm->a);
        (void)run_branch(f, arm->b, &has_written);
        f->conditions = conditions + 1;
    }
    (void)run_branch(f, node->b, &has_written);
    f->conditions = conditions;
    f->has_written = has_written;
}

static void run_loop(flow *f, const lang_node *node) {
    bool is_loop = node->kind == NODE_LOOP, repeats = is_loop && !runs_at_most_once(node);
    bool tests_last = is_loop && (node->flags & FLAG_POSTFIX);
    bool enters = tests_last || (is_loop && (!node->a || (has_known_trips(node) && node->trips > 0)));
    unsigned caught = (is_loop ? JUMP_BREAK | JUMP_CONTINUE : JUMP_BREAK) & ~f->jumps;
    f->loops += repeats;
    if (!tests_last) (void)run_list(f, node->a);
    f->conditions += !enters;
    (void)run_list(f, node->b);
    (void)run_list(f, tests_last ? node->a : node->c);
    f->conditions -= !enters;
    f->loops -= repeats;
    f->jumps &= ~caught;
}

static void run_jump(flow *f, const lang_node *node) {
    if (node->a) ambi_c_flow_return(f, node->a->type, ambi_c_flow_value(f, node->a));
    f->has_gotos |= node->kind == NODE_GOTO;
    f->jumps |= node->kind == NODE_BREAK ? JUMP_BREAK : node->kind == NODE_CONTINUE ? JUMP_CONTINUE : JUMP_ANYWHERE;
}

static flow_value constant_value(const flow *f, const lang_node *node) {
    if (is_data_pointer(node->type) && node->bits == 0) return (flow_value){0};
    return is_integer(node->type) ? ambi_c_flow_number(f, 0, (int64_t)node->bits, 0) : any_number(f);
}

flow_value ambi_c_flow_value(flow *f, const lang_node *node) {
    switch (node->kind) {
    case NODE_CONSTANT: return constant_value(f, node);
    case NODE_TEXT: return start_of(f->tables);
    case NODE_LOAD: return load(f, node->a);
    case NODE_ADDRESS: return take_address(f, node->a);
    case NODE_CONVERT: return convert(f, node);
    case NODE_BINARY:
    case NODE_OFFSET:
    case NODE_ASSIGN:
    case NODE_UPDATE: return operate(f, node);
    case NODE_LOGICAL:
    case NODE_CHOICE: return choose(f, node);
    case NODE_CALL: return ambi_c_flow_call(f, node);
    case NODE_SEQUENCE: return node->flags & FLAG_UNSEQUENCED ? run_unsequenced(f, node) : run_list(f, node->a);
    case NODE_STATEMENTS: return run_inline(f, node);
    case NODE_UNARY:
    case NODE_BLOCK: (void)run_list(f, node->a); break;
    case NODE_IF: run_if(f, node); break;
    case NODE_LOOP:
    case NODE_SWITCH: run_loop(f, node); break;
    default:
        if (node->kind >= NODE_GOTO) run_jump(f, node);
    }
    return any_number(f);
}

/* Follows calls: of the library by their signatures, and of shared functions by running them. */
#include "flow.h"

enum { MAX_CALL_DEPTH = 32 };

/* One copy of a function's variables. */
typedef struct flow_frame {
    const lang_symbol *symbol;
    flow_object **variables, *result;
    struct flow_frame *caller, *next_shared;
} flow_frame;

flow_object *ambi_c_flow_variable(flow *f, flow_frame *frame, const lang_symbol *variable) {
    /* A length in a type that was declared elsewhere belongs to no frame. */
    if (variable->number >= frame->symbol->function->local_count) return f->tables;
    flow_object **object = &frame->variables[variable->number];
    if (!*object)
        *object =
            ambi_c_flow_local(f, variable->type, variable->name ? variable->name->text : NULL, variable->is_addressed);
    return *object;
}

static flow_frame *new_frame(flow *f, const lang_symbol *symbol, flow_frame *caller) {
    flow_frame *frame = LANG_NEW(f->c->pool, flow_frame);
    frame->symbol = symbol;
    frame->caller = caller;
    frame->variables = ambi_c_allocate(f->c->pool, symbol->function->local_count * sizeof(flow_object *));
    frame->result = ambi_c_flow_local(f, symbol->type->target, NULL, false);
    return frame;
}

flow_frame *ambi_c_flow_shared_frame(flow *f, const lang_symbol *function) {
    flow_frame *frame = ambi_c_get(&f->frames, function, 0);
    if (frame) return frame;
    frame = new_frame(f, function, NULL);
    ambi_c_put(f->c->pool, &f->frames, function, 0, frame);
    *f->shared_end = frame;
    f->shared_end = &frame->next_shared;
    return frame;
}

static bool passes_pointers(const lang_type *type) {
    unsigned holds = ambi_c_holds(type->target);
    for (int64_t i = 0; i < type->length; i++) holds |= ambi_c_holds(type->parameters[i]);
    return holds & HOLDS_POINTER;
}

static bool deserves_copy(const flow *f, const lang_symbol *symbol) {
    const lang_function *function = symbol->function;
    if (!passes_pointers(symbol->type) || function->size + function->local_count > f->copy_budget) return false;
    if (f->depth >= MAX_CALL_DEPTH || f->height + function->body->height > LANG_MAX_DEPTH) return false;
    for (const flow_frame *frame = f->frame; frame; frame = frame->caller)
        if (frame->symbol == symbol) return false;
    return true;
}

static flow_frame *frame_for(flow *f, const lang_node *call, const lang_symbol *symbol) {
    flow_frame *frame = call->symbol ? ambi_c_get(&f->frames, f->frame, (uintptr_t)call) : NULL;
    if (frame) return frame;
    if (!call->symbol || !deserves_copy(f, symbol)) return ambi_c_flow_shared_frame(f, symbol);
    f->copy_budget -= symbol->function->size + symbol->function->local_count;
    frame = new_frame(f, symbol, f->frame);
    ambi_c_put(f->c->pool, &f->frames, f->frame, (uintptr_t)call, frame);
    return frame;
}

static void run_frame(flow *f, flow_frame *frame) {
    const lang_node *body = frame->symbol->function->body;
    flow_frame *caller = f->frame;
    unsigned jumps = f->jumps;
    f->frame = frame;
    f->height += body->height;
    (void)ambi_c_flow_value(f, body);
    f->height -= body->height;
    f->frame = caller;
    f->jumps = jumps;
}

void ambi_c_flow_run(flow *f) {
    for (flow_frame *frame = f->shared; frame; frame = frame->next_shared) {
        f->in_shared = frame != f->shared;
        run_frame(f, frame);
    }
}

void ambi_c_flow_return(flow *f, const lang_type *type, flow_value value) {
    if (!is_void(type)) ambi_c_flow_store(f, start_of(f->frame->result), type, value);
}

static flow_loan loan_of(const lang_function *function, const lang_type *type) {
    if (function->is_pure) return LOAN_READ;
    return is_pointer(type) && (innermost_type(type->target)->qualifiers & QUALIFIER_CONST) ? LOAN_WRITE_BEYOND
                                                                                            : LOAN_WRITE;
}

static flow_value call_function(flow *f, const lang_node *call, const lang_symbol *symbol,
                                const flow_value *arguments) {
    flow_frame *frame = frame_for(f, call, symbol);
    const lang_symbol *parameter = symbol->function->parameters;
    for (int i = 0; parameter; i++, parameter = parameter->next) {
        flow_value argument = arguments[i];
        /* Through a pointer of another type, an integer may change its sign. */
        if (!frame->caller && is_integer(parameter->type)) argument = any_number(f);
        ambi_c_flow_store(f, start_of(ambi_c_flow_variable(f, frame, parameter)), parameter->type, argument);
        if (!frame->caller && f->spans && (ambi_c_holds(parameter->type) & HOLDS_POINTER)) {
            flow_value copy = start_of(ambi_c_flow_variable(f, frame, parameter));
            ambi_c_flow_lend(f, is_record(parameter->type) ? copy : argument,
                             loan_of(symbol->function, parameter->type));
        }
    }
    if (frame->caller) run_frame(f, frame);
    if (!frame->caller && is_integer(call->type)) return any_number(f);
    return ambi_c_flow_load(f, start_of(frame->result), symbol->type->target);
}

static flow_value call_any(flow *f, const lang_node *call, const flow_value *arguments) {
    flow_value result = {0};
    ambi_c_spend(f->c, f->c->kernel->function_count);
    for (const lang_symbol *callee = f->c->kernel->functions; callee; callee = callee->next)
        if (callee->function && may_be_called_as(callee, call->a->type->target))
            result = ambi_c_flow_join(f, result, call_function(f, call, callee, arguments));
    return ambi_c_holds(call->type) & HOLDS_POINTER || is_record(call->type) ? result : any_number(f);
}

static flow_access library_access(const lang_node *call, int position, flow_value address) {
    const lang_builtin *builtin = call->symbol->builtin;
    const lang_node *last = last_of(call->b);
    int letter = builtin->role >= ROLE_PRINT ? 's' : builtin->signature[position + 1];
    flow_access access = {address, FLOW_ANY_SIZE, NULL,
                          letter == 'k' || letter == 's' ? AMBI_USE_READ : AMBI_USE_WRITE};
    if (builtin->role == ROLE_ATOMIC) access.use = AMBI_USE_ATOMIC;
    if (letter == 'R' || letter == 'I') {
        access.type = call->symbol->type->parameters[position]->target;
        access.size = access.type->size;
    } else if (letter != 's' && last->kind == NODE_CONSTANT && last->bits < FLOW_ANY_SIZE) {
        access.size = (int64_t)last->bits;
    }
    return access;
}

static flow_value call_library(flow *f, const lang_node *call, const flow_value *arguments) {
    const lang_builtin *builtin = call->symbol->builtin;
    if (builtin->role == ROLE_COPY) {
        flow_access to = library_access(call, 0, arguments[0]);
        flow_access from = library_access(call, 1, arguments[1]);
        ambi_c_flow_access(f, &from);
        ambi_c_flow_access(f, &to);
        ambi_c_flow_copy_bytes(f, &to, &from);
        return arguments[0];
    }
    bool fills = is_pointer(call->type);
    int position = 0;
    for (const lang_node *argument = call->b; argument; argument = argument->next, position++) {
        if (!is_data_pointer(argument->type)) continue;
        flow_access access = library_access(call, position, arguments[position]);
        ambi_c_flow_access(f, &access);
        /* A pointer that is cleared is null, and points nowhere. */
        const lang_node *byte = fills ? argument->next : NULL;
        if (!byte || byte->kind != NODE_CONSTANT || byte->bits) ambi_c_flow_touch_bytes(f, &access);
    }
    return fills ? arguments[0] : any_number(f);
}

flow_value ambi_c_flow_call(flow *f, const lang_node *call) {
    size_t count = 0;
    for (const lang_node *argument = call->b; argument; argument = argument->next) count++;
    flow_value *arguments = ambi_c_allocate(f->c->pool, count * sizeof *arguments), *next = arguments;
    flow_span span;
    ambi_c_flow_open_span(f, &span, call);
    if (!call->symbol) (void)ambi_c_flow_value(f, call->a);
    for (const lang_node *argument = call->b; argument; argument = argument->next) {
        span.end = f->time;
        *next++ = ambi_c_flow_value(f, argument);
    }
    f->spans = span.outer;

    f->depth++;
    f->at = call->token;
    flow_value result = !call->symbol           ? call_any(f, call, arguments)
                        : call->symbol->builtin ? call_library(f, call, arguments)
                                                : call_function(f, call, call->symbol, arguments);
    f->depth--;
    return result;
}

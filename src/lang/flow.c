/* Sets up the arguments, runs the kernel until its values settle, and draws the facts. */
#include "flow.h"

#include <stdio.h>

enum { MAX_FINE_PASSES = 16, BASE_COPY_BUDGET = 20000, NAME_BYTES = 256 };

typedef struct arguments {
    flow *f;
    ambi_pointer_fact *facts;
    flow_object **objects;
    uint32_t count;
    uint32_t parameter;  /* The current one, */
    flow_object *holder; /* and its variable. */
    char name[NAME_BYTES];
} arguments;

static void add_pointer(arguments *list, const lang_type *type, int64_t offset) {
    flow *f = list->f;
    const char *name = ambi_c_copy_text(f->c->pool, list->name, strlen(list->name));
    flow_object *object = ambi_c_flow_object(f, OBJECT_ARGUMENT, name);
    int64_t size = is_void(type->target) ? 0 : ambi_c_size(type->target);
    object->element_size = size <= UINT32_MAX ? (uint32_t)size : 0;
    list->objects[list->count] = object;
    list->facts[list->count++] = (ambi_pointer_fact){name, list->parameter, (uint32_t)offset, object->element_size, 0};
    ambi_c_flow_store(f, moved(f, start_of(list->holder), offset), type, start_of(object));
}

static void add_pointers(arguments *list, const lang_type *type, int64_t offset) {
    size_t length = strlen(list->name);
    ambi_c_spend(list->f->c, 1);
    if (!(ambi_c_holds(type) & HOLDS_POINTER)) return;
    if (is_pointer(type)) add_pointer(list, type, offset);
    for (int64_t i = 0; is_array(type) && type->size > 0 && i < type->length; i++) {
        (void)snprintf(list->name + length, NAME_BYTES - length, "[%d]", (int)i);
        add_pointers(list, type->target, offset + i * ambi_c_size(type->target));
    }
    const lang_member *member = is_record(type) && !type->record->is_union ? type->record->members : NULL;
    for (; member; member = member->next) {
        (void)snprintf(list->name + length, NAME_BYTES - length, member->name ? ".%s" : "%s",
                       member->name ? member->name->text : "");
        add_pointers(list, member->type, offset + member->offset);
    }
    list->name[length] = 0;
}

/* What a partial result points to, if anything, is unknown. */
static flow_value partial_result(flow *f) {
    flow_object *partial = ambi_c_flow_object(f, OBJECT_LOCAL, NULL);
    partial->is_private = true;
    return start_of(partial);
}

static void pass_arguments(flow *f, arguments *list) {
    const lang_kernel *kernel = f->c->kernel;
    struct flow_frame *frame = ambi_c_flow_shared_frame(f, kernel->functions);
    uint32_t rank = kernel->descriptor->rank, position = 0;
    for (const lang_symbol *symbol = kernel->body->parameters; symbol; symbol = symbol->next, position++) {
        list->holder = ambi_c_flow_variable(f, frame, symbol);
        list->parameter = position - rank;
        if (symbol->accumulator) {
            ambi_c_flow_store(f, start_of(list->holder), symbol->type, partial_result(f));
            const lang_symbol *combine = kernel->accumulators[list->parameter].combine;
            if (!combine) continue;
            (void)ambi_c_flow_shared_frame(f, kernel->accumulators[list->parameter].identity);
            for (const lang_symbol *operand = combine->function->parameters; operand; operand = operand->next) {
                flow_object *variable = ambi_c_flow_variable(f, ambi_c_flow_shared_frame(f, combine), operand);
                ambi_c_flow_store(f, start_of(variable), operand->type,
                                  is_record(operand->type) ? partial_result(f) : any_number(f));
            }
        } else if (is_integer(symbol->type)) {
            bool is_index = position == 0 && rank == 1;
            ambi_c_flow_store(f, start_of(list->holder), symbol->type, ambi_c_flow_number(f, is_index, 0, !is_index));
        } else {
            (void)snprintf(list->name, NAME_BYTES, "%s", symbol_name(symbol));
            add_pointers(list, symbol->type, 0);
        }
    }
}

static void allocate_facts(flow *f, arguments *list) {
    size_t most = 0;
    for (const lang_symbol *symbol = f->c->kernel->body->parameters; symbol; symbol = symbol->next)
        if (ambi_c_holds(symbol->type) & HOLDS_POINTER) most += (size_t)ambi_c_size(symbol->type) / LANG_POINTER_BYTES;
    list->facts = ambi_c_allocate(f->c->pool, most * sizeof *list->facts);
    list->objects = ambi_c_allocate(f->c->pool, most * sizeof(flow_object *));
}

static bool uses_function_pointers(const lang_kernel *kernel) {
    for (const lang_symbol *function = kernel->functions; function; function = function->next)
        if (function->is_addressed) return true;
    return kernel->signatures != NULL;
}

static void settle(flow *f, const arguments *list) {
    do {
        f->is_coarse = ++f->pass > MAX_FINE_PASSES;
        f->is_unsettled = f->has_written = f->writes_early = false;
        for (uint32_t i = 0; i < list->count; i++) {
            list->objects[i]->use &= ~(uint32_t)AMBI_USE_ALWAYS;
            list->objects[i]->order = (struct flow_order){0};
            if (f->is_coarse) ambi_c_flow_escape(f, start_of(list->objects[i]));
        }
        bool loaded_pointers = f->loads_pointers;
        ambi_c_flow_run(f);
        f->is_unsettled |= f->loads_pointers != loaded_pointers && uses_function_pointers(f->c->kernel);
    } while (f->is_unsettled);
}

static void draw_facts(const flow *f, const arguments *list, ambi_facts *facts) {
    uint32_t indirect = f->unknown->use & AMBI_USE_ANY;
    for (uint32_t i = 0; i < list->count; i++) {
        const flow_object *object = list->objects[i];
        uint32_t lost = object->is_escaped ? indirect : 0, use = object->use | lost;
        if ((use & AMBI_USE_ANY) && !lost && !object->leaves_own_index) use |= AMBI_USE_OWN_INDEX;
        bool is_one_number = use & AMBI_USE_OWN_INDEX && !object->order.is_split;
        if (is_one_number || (!lost && !object->order.is_tangled && !f->has_gotos)) use |= AMBI_USE_SIMPLE;
        list->facts[i].use = use;
    }
    facts->pointers = list->facts;
    facts->pointer_count = list->count;
    if (indirect & (AMBI_USE_READ | AMBI_USE_ATOMIC)) facts->flags |= AMBI_FACT_INDIRECT_READS;
    if (indirect & (AMBI_USE_WRITE | AMBI_USE_ATOMIC)) facts->flags |= AMBI_FACT_INDIRECT_WRITES;
    if (!f->has_written || !(f->writes_early || f->shared_touches || f->has_gotos))
        facts->flags |= AMBI_FACT_WRITES_LAST;
}

/* A function pointer means something only to the kernel that made it. */
static void check_function_pointers(const flow *f) {
    lang_parser *c = f->c;
    if (!uses_function_pointers(c->kernel)) return;
    for (const lang_symbol *symbol = c->kernel->body->parameters; symbol; symbol = symbol->next)
        if (ambi_c_holds(symbol->accumulator ? symbol->type->target : symbol->type) & HOLDS_FUNCTION)
            ambi_c_refuse_at(c, symbol->token,
                             "the parameter '%s' holds a function pointer, and the host's code is not on the GPU; pass "
                             "an enum, and pick a shared function in the kernel",
                             symbol_name(symbol));
    if (f->foreign_function_at)
        ambi_c_refuse_at(c, f->foreign_function_at,
                         "a function pointer is kept in the memory behind '%s', where it would not mean the same on a "
                         "GPU; keep an enum, and pick a shared function in the kernel",
                         f->foreign_function_in ? f->foreign_function_in : "an argument");
}

void ambi_c_follow_pointers(lang_parser *c) {
    flow f = {
        .c = c, .shared_end = &f.shared, .copy_budget = BASE_COPY_BUDGET + (int64_t)c->kernel->node_count, .pass = 1};
    f.unknown = ambi_c_flow_object(&f, OBJECT_UNKNOWN, NULL);
    f.tables = ambi_c_flow_object(&f, OBJECT_TABLES, NULL);
    arguments list = {.f = &f};
    allocate_facts(&f, &list);
    pass_arguments(&f, &list);
    settle(&f, &list);
    check_function_pointers(&f);
    draw_facts(&f, &list, &c->kernel->facts);
}

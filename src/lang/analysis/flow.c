/* Drives the points-to analysis: sets up the arguments, iterates to a fixed point, and derives the facts. */
#include "flow.h"

enum { MAX_FINE_PASSES = 16, BASE_COPY_BUDGET = 20000 };

/* An object for each of the facts' pointers. */
typedef struct arguments {
    flow_object **objects;
    uint32_t count;
} arguments;

/* Points each pointer in the parameter, whose variable is `holder`, to an object of its own. */
static void add_pointers(flow *f, arguments *list, uint32_t parameter, const flow_object *holder) {
    const ambi_facts *facts = &f->c->kernel->facts;
    const ambi_lang_type *type = ambi_lang_pointer_type(f->c, ambi_lang_basic_type(TYPE_VOID));
    while (list->count < facts->pointer_count && facts->pointers[list->count].parameter == parameter) {
        const ambi_pointer_fact *pointer = &facts->pointers[list->count];
        flow_object *object = list->objects[list->count] = ambi_lang_flow_object(f, OBJECT_ARGUMENT, pointer->name);
        object->fact = list->count++;
        object->element_size = pointer->element_size;
        ambi_lang_flow_store(f, moved(f, start_of(holder), pointer->offset), type, start_of(object));
    }
}

/* An object that stands for an accumulator's partial result. Any pointer in it is unknown. */
static flow_value partial_result(flow *f) {
    flow_object *partial = ambi_lang_flow_object(f, OBJECT_LOCAL, NULL);
    partial->is_private = true;
    return start_of(partial);
}

static void pass_arguments(flow *f, arguments *list) {
    const ambi_lang_kernel *kernel = f->c->kernel;
    struct flow_frame *frame = ambi_lang_flow_shared_frame(f, kernel->functions);
    uint32_t rank = kernel->descriptor->rank, position = 0;
    for (const ambi_lang_symbol *symbol = kernel->body->parameters; symbol; symbol = symbol->next, position++) {
        const flow_object *holder = ambi_lang_flow_variable(f, frame, symbol);
        uint32_t parameter = position - rank;
        if (symbol->accumulator) {
            ambi_lang_flow_store(f, start_of(holder), symbol->type, partial_result(f));
            const ambi_lang_symbol *combine = kernel->accumulators[parameter].combine;
            if (!combine) continue;
            (void)ambi_lang_flow_shared_frame(f, kernel->accumulators[parameter].identity);
            for (const ambi_lang_symbol *operand = combine->definition->parameters; operand; operand = operand->next) {
                flow_object *variable = ambi_lang_flow_variable(f, ambi_lang_flow_shared_frame(f, combine), operand);
                ambi_lang_flow_store(f, start_of(variable), operand->type,
                                     is_record(operand->type) ? partial_result(f) : any_number(f));
            }
        } else if (is_integer(symbol->type)) {
            bool is_index = position == 0 && rank == 1;
            ambi_lang_flow_store(f, start_of(holder), symbol->type, ambi_lang_flow_number(f, is_index, 0, !is_index));
        } else {
            add_pointers(f, list, parameter, holder);
        }
    }
}

static bool uses_function_pointers(const ambi_lang_kernel *kernel) {
    for (const ambi_lang_symbol *function = kernel->functions; function; function = function->next)
        if (function->is_addressed) return true;
    return kernel->signatures != NULL;
}

static void reach_fixed_point(flow *f, const arguments *list) {
    do {
        f->is_widened = ++f->pass > MAX_FINE_PASSES;
        f->needs_another_pass = f->has_written = f->writes_early = false;
        f->spare_sources = f->sources;
        f->sources = NULL;
        for (uint32_t i = 0; i < list->count; i++) {
            list->objects[i]->use &= ~(uint32_t)AMBI_USE_ALWAYS;
            list->objects[i]->order = (struct flow_order){0};
            if (f->is_widened) ambi_lang_flow_escape(f, start_of(list->objects[i]));
        }
        bool loaded_pointers = f->loads_pointers;
        ambi_lang_flow_run(f);
        f->needs_another_pass |= f->loads_pointers != loaded_pointers && uses_function_pointers(f->c->kernel);
    } while (f->needs_another_pass);
}

static void derive_facts(const flow *f, const arguments *list, ambi_facts *facts) {
    uint32_t indirect = f->unknown->use & AMBI_USE_ANY;
    for (uint32_t i = 0; i < list->count; i++) {
        const flow_object *object = list->objects[i];
        uint32_t lost = object->is_escaped ? indirect : 0, use = object->use | lost;
        if ((use & AMBI_USE_ANY) && !lost && !object->leaves_own_index) use |= AMBI_USE_OWN_INDEX;
        bool is_one_number = use & AMBI_USE_OWN_INDEX && !object->order.has_partial_access;
        if (is_one_number || (!lost && !object->order.is_order_sensitive && !f->has_gotos)) use |= AMBI_USE_SIMPLE;
        ambi_pointer_fact *pointer = &f->c->kernel->pointers[i];
        if (!lost && !object->has_irregular_access) use |= pointer->use & AMBI_USE_AFFINE;
        pointer->use = use;
        if (object->is_compared || object->is_escaped) facts->flags |= AMBI_FACT_MIXES_POINTERS;
    }
    if (indirect & (AMBI_USE_READ | AMBI_USE_ATOMIC)) facts->flags |= AMBI_FACT_INDIRECT_READS;
    if (indirect & (AMBI_USE_WRITE | AMBI_USE_ATOMIC)) facts->flags |= AMBI_FACT_INDIRECT_WRITES;
    if (!f->has_written || !(f->writes_early || f->shared_touches || f->has_gotos))
        facts->flags |= AMBI_FACT_WRITES_LAST;
}

/* On a GPU a function pointer is a number that only this kernel understands, so none may enter or leave it. */
static void check_function_pointers(const flow *f) {
    ambi_lang_context *c = f->c;
    if (!uses_function_pointers(c->kernel)) return;
    for (const ambi_lang_symbol *symbol = c->kernel->body->parameters; symbol; symbol = symbol->next)
        if (ambi_lang_holds(symbol->accumulator ? symbol->type->target : symbol->type) & HOLDS_FUNCTION)
            ambi_lang_refuse_at(
                c, symbol->token,
                "the parameter '%s' holds a function pointer, and the host's code is not on the GPU; pass "
                "an enum, and pick a shared function in the kernel",
                symbol_name(symbol));
    if (f->foreign_function_at)
        ambi_lang_refuse_at(
            c, f->foreign_function_at,
            "a function pointer is kept in the memory behind '%s', where it would not mean the same on a "
            "GPU; keep an enum, and pick a shared function in the kernel",
            f->foreign_function_in ? f->foreign_function_in : "an argument");
}

void ambi_lang_analyze_pointers(ambi_lang_context *c) {
    flow f = {
        .c = c, .shared_end = &f.shared, .copy_budget = BASE_COPY_BUDGET + (int64_t)c->kernel->node_count, .pass = 1};
    f.unknown = ambi_lang_flow_object(&f, OBJECT_UNKNOWN, NULL);
    f.tables = ambi_lang_flow_object(&f, OBJECT_TABLES, NULL);
    arguments list = {.objects = ambi_lang_allocate(c->pool, c->kernel->facts.pointer_count * sizeof(flow_object *))};
    pass_arguments(&f, &list);
    reach_fixed_point(&f, &list);
    check_function_pointers(&f);
    derive_facts(&f, &list, &c->kernel->facts);
    ambi_lang_flow_mark_sources(&f, c->kernel->pointers, list.objects, list.count);
    ambi_lang_flow_find_scatters(&f, list.objects, list.count);
}

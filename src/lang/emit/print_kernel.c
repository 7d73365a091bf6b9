/* Prints a kernel as a whole: its functions, the calls through pointers, and the names that a backend relies on. */
#include "printer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void print_heading(ambi_lang_printer *p, const ambi_lang_symbol *symbol) {
    if (symbol->definition->template_parameter)
        ambi_lang_emit(p, "template <class %s> ", symbol->definition->template_parameter);
    ambi_lang_emit(p, "%s %t %n(", symbol->definition->printed_name ? "AMBI_INLINE" : "AMBI_FUNCTION",
                   symbol->type->target, symbol);
    for (const ambi_lang_symbol *parameter = symbol->definition->parameters; parameter; parameter = parameter->next)
        ambi_lang_emit(p, parameter->next ? "%t %n, " : "%t %n", parameter->type, parameter);
    ambi_lang_emit(p, ")");
}

static void print_local(ambi_lang_printer *p, const ambi_lang_function *function, const ambi_lang_symbol *local) {
    ambi_lang_emit(p, "\n  ");
    if (p->kernel->facts.large_local_bytes && is_large_local(function, local)) {
        ambi_lang_emit(p, "AMBI_LARGE_LOCAL(%n, %t);", local, local->type);
        return;
    }
    uint32_t alignment = variable_alignment(local);
    if (alignment > ambi_lang_natural_alignment(local->type)) ambi_lang_emit(p, "alignas(%u) ", alignment);
    ambi_lang_emit(p, "%t %n;", local->type, local);
}

/* C++ forbids a jump past an initialiser, so all variables are declared at the top, without one. */
static void print_function(ambi_lang_printer *p, const ambi_lang_symbol *symbol) {
    print_heading(p, symbol);
    ambi_lang_emit(p, " {");
    if (p->kernel->facts.large_local_bytes && symbol->definition->printed_name)
        ambi_lang_emit(p, "\n  AMBI_LARGE_LOCALS");
    for (const ambi_lang_symbol *local = symbol->definition->locals; local; local = local->next)
        if (local->is_reached) print_local(p, symbol->definition, local);
    p->indent = 1;
    ambi_lang_emit_statement(p, symbol->definition->body);
    const ambi_lang_node *last = last_of(symbol->definition->body->items);
    /* C may run off the end of a function whose result is not used. */
    if (!is_void(symbol->type->target) && !(last && last->kind == NODE_RETURN)) ambi_lang_emit(p, "\n  return {};");
    ambi_lang_emit(p, "\n}\n");
}

static void print_erased(ambi_lang_printer *p, const ambi_lang_type *type) {
    ambi_lang_emit(p, is_data_pointer(type) ? "void *" : "%t ", type);
}

/* A switch over the functions that the pointer may hold, which lets the compiler inline them and size the stack. */
static void print_dispatcher(ambi_lang_printer *p, const ambi_lang_type *type, uint32_t number) {
    ambi_lang_emit(p, "AMBI_FUNCTION ");
    print_erased(p, type->target);
    ambi_lang_emit(p, "ambi_call%u(ambi_function function", number);
    for (int64_t i = 0; i < type->length; i++) {
        ambi_lang_emit(p, ", ");
        print_erased(p, type->parameters[i]);
        ambi_lang_emit(p, "a%d", i);
    }
    ambi_lang_emit(p, ") {\n  switch (function) {\n");
    for (const ambi_lang_symbol *callee = p->kernel->functions; callee; callee = callee->next) {
        if (!may_be_called_as(callee, type)) continue;
        ambi_lang_emit(p, "  case %u: return %n(", function_address(callee), callee);
        for (int64_t i = 0; i < type->length; i++)
            ambi_lang_emit(p, i ? ", (%t)a%d" : "(%t)a%d", callee->type->parameters[i], i);
        ambi_lang_emit(p, ");\n");
    }
    ambi_lang_emit(p, "  }\n  ambi_trap();\n  return%s;\n}\n", is_void(type->target) ? "" : " {}");
}

static void print_identity(ambi_lang_printer *p, ambi_parameter_kind kind, const ambi_lang_type *type) {
    ambi_lang_node constant = {.kind = NODE_CONSTANT, .type = type};
    uint64_t largest = type->kind == TYPE_BOOL ? 1 : UINT64_MAX >> (64 - 8 * real_type(type)->size + type->is_signed);
    if (!is_integer(type))
        constant.real = constant.imaginary = kind == AMBI_PARAMETER_SUM   ? -0.0
                                             : kind == AMBI_PARAMETER_MIN ? INFINITY
                                                                          : -INFINITY;
    else if (kind != AMBI_PARAMETER_SUM)
        constant.bits = kind == AMBI_PARAMETER_MIN ? largest : type->is_signed ? ~largest : 0;
    ambi_lang_emit_constant(p, &constant);
}

static void print_accumulator(ambi_lang_printer *p, uint32_t number, ambi_parameter_kind kind) {
    const ambi_lang_accumulator *accumulator = &p->kernel->accumulators[number];
    const ambi_lang_type *type = accumulator->type;
    ambi_lang_emit(p, "AMBI_INLINE %t ambi_identity%u() { return ", type, number);
    if (kind == AMBI_PARAMETER_COMBINE)
        ambi_lang_emit(p, "%n()", accumulator->identity);
    else
        print_identity(p, kind, type);
    ambi_lang_emit(p, "; }\nAMBI_INLINE %t ambi_combine%u(%t a, %t b) { return ", type, number, type, type);
    if (kind == AMBI_PARAMETER_COMBINE)
        ambi_lang_emit(p, "%n(a, b)", accumulator->combine);
    else if (kind != AMBI_PARAMETER_SUM)
        ambi_lang_emit(p, kind == AMBI_PARAMETER_MIN ? "ambi_min(a, b)" : "ambi_max(a, b)");
    else if (is_integer(type)) /* Partial sums may overflow where the serial loop's do not. */
        ambi_lang_emit(p, "(%t)((%s)a + (%s)b)", type, type->size > 4 ? "unsigned long" : "unsigned",
                       type->size > 4 ? "unsigned long" : "unsigned");
    else
        ambi_lang_emit(p, "a + b");
    ambi_lang_emit(p, "; }\n");
}

static void print_interface(ambi_lang_printer *p) {
    const ambi_kernel *descriptor = p->kernel->descriptor;
    const ambi_lang_symbol *parameter = p->kernel->body->parameters;
    for (uint32_t i = 0; i < descriptor->rank; i++, parameter = parameter->next)
        ambi_lang_emit(p, "using ambi_index%u = %t;\n", i, parameter->type);
    for (uint32_t i = 0; parameter; i++, parameter = parameter->next) {
        ambi_lang_emit(p, "using ambi_parameter%u = %t;\n", i,
                       parameter->accumulator ? parameter->type->target : parameter->type);
        if (parameter->accumulator) print_accumulator(p, i, (ambi_parameter_kind)parameter->accumulator->kind);
    }
}

/* A variant's own parameters come in pairs: a promoted element, and whether it has been written. */
static void print_elements(ambi_lang_printer *p) {
    const ambi_lang_symbol *parameter = p->kernel->variant->definition->parameters;
    for (const ambi_lang_symbol *plain = p->kernel->body->parameters; plain; plain = plain->next)
        parameter = parameter->next;
    for (uint32_t i = 0; parameter; i++, parameter = parameter->next->next)
        ambi_lang_emit(p, "using ambi_element%u = %t;\n", i, parameter->type->target);
}

/* Made from src/math: what serves either type, and each type's constants. */
extern const unsigned char ambi_math_primitives_text[], ambi_math_functions_text[];
extern const unsigned char ambi_math_float_text[], ambi_math_double_text[];

/* The functions of ambi/math.h come with the kernels that call them, so no dialect needs to have them. */
static void print_math(ambi_lang_printer *p, const char *space, const char *types, const unsigned char *constants) {
    if (!strstr(p->code.bytes, space)) return;
    ambi_lang_emit(p, "namespace %s {\n%s\n%s%s%s}\n", space, types, (const char *)ambi_math_primitives_text,
                   (const char *)constants, (const char *)ambi_math_functions_text);
    ambi_lang_emit(p, "#undef DOUBLE_TABLE\n#undef K\n#undef LANE\n#undef POLYNOMIAL\n#undef UNROLLED\n");
}

static void print_kernel(void *argument) {
    ambi_lang_printer *p = argument;
    const ambi_lang_kernel *kernel = p->kernel;
    p->out = &p->code;
    for (const ambi_lang_symbol *table = kernel->tables; table; table = table->next)
        if (table->is_reached) ambi_lang_emit_table(p, table);
    for (const ambi_lang_symbol *symbol = kernel->functions->next; symbol; symbol = symbol->next) {
        if (!symbol->definition) continue;
        print_heading(p, symbol);
        ambi_lang_emit(p, ";\n");
    }
    uint32_t number = 0;
    for (const ambi_lang_link *link = kernel->signatures; link; link = link->next)
        print_dispatcher(p, link->item, number++);
    for (const ambi_lang_symbol *symbol = kernel->functions; symbol; symbol = symbol->next)
        if (symbol->definition) print_function(p, symbol);
    print_interface(p);
    if (kernel->variant && !kernel->variant->definition->template_parameter) print_elements(p);

    p->out = &p->head;
    print_math(p, AMBI_LANG_MATH_FLOAT, "using scalar = float;\nusing scalar_word = unsigned;", ambi_math_float_text);
    print_math(p, AMBI_LANG_MATH_DOUBLE, "using scalar = double;\nusing scalar_word = unsigned long;",
               ambi_math_double_text);
    if (kernel->facts.large_local_bytes)
        ambi_lang_emit(p, "#ifndef AMBI_LARGE_LOCALS\n#define AMBI_LARGE_LOCALS\n"
                          "#define AMBI_LARGE_LOCAL(name, ...) alignas(64) __VA_ARGS__ name\n#endif\n");
    if (strstr(p->code.bytes, "AMBI_PROMOTED"))
        ambi_lang_emit(p, "#ifndef AMBI_PROMOTED\n#define AMBI_PROMOTED\n#endif\n");
    if (strstr(p->code.bytes, "AMBI_NARROWED"))
        ambi_lang_emit(p, "#ifndef AMBI_NARROWED\n#define AMBI_NARROWED\n#endif\n");
    ambi_lang_emit_records(p);
    ambi_lang_emit(p, "%s", p->code.bytes);
}

char *ambi_lang_emit_kernel(const ambi_lang_kernel *kernel) {
    ambi_lang_refusal refusal;
    ambi_lang_printer p = {.kernel = kernel, .pool = {.refusal = &refusal}};
    bool is_printed = ambi_lang_attempt(&p.pool, print_kernel, &p);
    ambi_lang_release(&p.pool);
    free(p.code.bytes);
    if (is_printed) return p.head.bytes;
    free(p.head.bytes);
    return NULL;
}

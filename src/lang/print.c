/* Prints a kernel as a whole: its functions, the calls through pointers, and the names that a backend relies on. */
#include "printer.h"

#include <math.h>
#include <stdlib.h>

static void print_heading(lang_printer *p, const lang_symbol *symbol) {
    if (symbol == p->kernel->functions)
        ambi_c_print(p, "AMBI_INLINE void ambi_body(");
    else
        ambi_c_print(p, "AMBI_FUNCTION %t %n(", symbol->type->target, symbol);
    for (const lang_symbol *parameter = symbol->function->parameters; parameter; parameter = parameter->next)
        ambi_c_print(p, parameter->next ? "%t %n, " : "%t %n", parameter->type, parameter);
    ambi_c_print(p, ")");
}

/* With its variables declared first and bare, C++ allows every jump that C does. */
static void print_function(lang_printer *p, const lang_symbol *symbol) {
    print_heading(p, symbol);
    ambi_c_print(p, " {");
    for (const lang_symbol *local = symbol->function->locals; local; local = local->next) {
        if (!local->is_reached) continue;
        ambi_c_print(p, "\n  ");
        uint32_t alignment = variable_alignment(local);
        if (alignment > ambi_c_natural_alignment(local->type)) ambi_c_print(p, "alignas(%u) ", alignment);
        ambi_c_print(p, "%t %n;", local->type, local);
    }
    p->indent = 1;
    ambi_c_print_statement(p, symbol->function->body);
    const lang_node *last = last_of(symbol->function->body->a);
    /* C may run off the end of a function whose result is not used. */
    if (!is_void(symbol->type->target) && !(last && last->kind == NODE_RETURN)) ambi_c_print(p, "\n  return {};");
    ambi_c_print(p, "\n}\n");
}

static void print_erased(lang_printer *p, const lang_type *type) {
    ambi_c_print(p, is_data_pointer(type) ? "void *" : "%t ", type);
}

/* A switch over the functions that the pointer may hold, which lets the compiler inline them and size the stack. */
static void print_dispatcher(lang_printer *p, const lang_type *type, uint32_t number) {
    ambi_c_print(p, "AMBI_FUNCTION ");
    print_erased(p, type->target);
    ambi_c_print(p, "ambi_call%u(ambi_function function", number);
    for (int64_t i = 0; i < type->length; i++) {
        ambi_c_print(p, ", ");
        print_erased(p, type->parameters[i]);
        ambi_c_print(p, "a%d", i);
    }
    ambi_c_print(p, ") {\n  switch (function) {\n");
    for (const lang_symbol *callee = p->kernel->functions; callee; callee = callee->next) {
        if (!may_be_called_as(callee, type)) continue;
        ambi_c_print(p, "  case %u: return %n(", function_address(callee), callee);
        for (int64_t i = 0; i < type->length; i++)
            ambi_c_print(p, i ? ", (%t)a%d" : "(%t)a%d", callee->type->parameters[i], i);
        ambi_c_print(p, ");\n");
    }
    ambi_c_print(p, "  }\n  ambi_trap();\n  return%s;\n}\n", is_void(type->target) ? "" : " {}");
}

static void print_identity(lang_printer *p, ambi_parameter_kind kind, const lang_type *type) {
    lang_node constant = {.kind = NODE_CONSTANT, .type = type};
    uint64_t largest = type->kind == TYPE_BOOL ? 1 : UINT64_MAX >> (64 - 8 * real_type(type)->size + type->is_signed);
    if (!is_integer(type))
        constant.part[0] = constant.part[1] = kind == AMBI_PARAMETER_SUM   ? -0.0
                                              : kind == AMBI_PARAMETER_MIN ? INFINITY
                                                                           : -INFINITY;
    else if (kind != AMBI_PARAMETER_SUM)
        constant.bits = kind == AMBI_PARAMETER_MIN ? largest : type->is_signed ? ~largest : 0;
    ambi_c_print_constant(p, &constant);
}

static void print_accumulator(lang_printer *p, uint32_t number, ambi_parameter_kind kind) {
    const lang_accumulator *accumulator = &p->kernel->accumulators[number];
    const lang_type *type = accumulator->type;
    ambi_c_print(p, "AMBI_INLINE %t ambi_identity%u() { return ", type, number);
    if (kind == AMBI_PARAMETER_COMBINE)
        ambi_c_print(p, "%n()", accumulator->identity);
    else
        print_identity(p, kind, type);
    ambi_c_print(p, "; }\nAMBI_INLINE %t ambi_combine%u(%t a, %t b) { return ", type, number, type, type);
    if (kind == AMBI_PARAMETER_COMBINE)
        ambi_c_print(p, "%n(a, b)", accumulator->combine);
    else if (kind != AMBI_PARAMETER_SUM)
        ambi_c_print(p, kind == AMBI_PARAMETER_MIN ? "ambi_min(a, b)" : "ambi_max(a, b)");
    else if (is_integer(type)) /* Partial sums may overflow where the serial loop's do not. */
        ambi_c_print(p, "(%t)((%s)a + (%s)b)", type, type->size > 4 ? "unsigned long" : "unsigned",
                     type->size > 4 ? "unsigned long" : "unsigned");
    else
        ambi_c_print(p, "a + b");
    ambi_c_print(p, "; }\n");
}

static void print_interface(lang_printer *p) {
    const ambi_kernel *descriptor = p->kernel->descriptor;
    const lang_symbol *parameter = p->kernel->body->parameters;
    for (uint32_t i = 0; i < descriptor->rank; i++, parameter = parameter->next)
        ambi_c_print(p, "using ambi_index%u = %t;\n", i, parameter->type);
    for (uint32_t i = 0; parameter; i++, parameter = parameter->next) {
        ambi_c_print(p, "using ambi_parameter%u = %t;\n", i,
                     parameter->accumulator ? parameter->type->target : parameter->type);
        if (parameter->accumulator) print_accumulator(p, i, (ambi_parameter_kind)parameter->accumulator->kind);
    }
}

static void print_kernel(void *argument) {
    lang_printer *p = argument;
    const lang_kernel *kernel = p->kernel;
    p->out = &p->code;
    for (const lang_symbol *table = kernel->tables; table; table = table->next)
        if (table->is_reached) ambi_c_print_table(p, table);
    for (const lang_symbol *symbol = kernel->functions->next; symbol; symbol = symbol->next) {
        if (!symbol->function) continue;
        print_heading(p, symbol);
        ambi_c_print(p, ";\n");
    }
    uint32_t number = 0;
    for (const lang_link *link = kernel->signatures; link; link = link->next) print_dispatcher(p, link->item, number++);
    for (const lang_symbol *symbol = kernel->functions; symbol; symbol = symbol->next)
        if (symbol->function) print_function(p, symbol);
    print_interface(p);

    p->out = &p->head;
    ambi_c_print_records(p);
    ambi_c_print(p, "%s", p->code.bytes);
}

char *ambi_lang_print(const lang_kernel *kernel) {
    lang_refusal refusal;
    lang_printer p = {.kernel = kernel, .pool = {.refusal = &refusal}};
    bool is_printed = ambi_c_attempt(&p.pool, print_kernel, &p);
    ambi_c_release(&p.pool);
    free(p.code.bytes);
    if (is_printed) return p.head.bytes;
    free(p.head.bytes);
    return NULL;
}

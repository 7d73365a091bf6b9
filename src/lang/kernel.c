/* Checks a kernel: its indices and parameters, its body, and then the passes over all that it reaches. */
#include "parser.h"

#include <fenv.h>
#include <stdlib.h>

enum { BASE_BUDGET = 8 << 20, BUDGET_PER_TOKEN = 64 };

static const char *declaration_text(const ambi_kernel *descriptor, uint32_t i) {
    return i < descriptor->rank ? descriptor->indices[i].declaration
                                : descriptor->parameters[i - descriptor->rank].declaration;
}

static void lex_part(lang_parser *c, const char *text) {
    ambi_text part = c->kernel->descriptor->body;
    part.text = text;
    part.pack_after = part.pack_before;
    ambi_c_lex(c->pool, &c->kernel->lexicon, &part);
}

/* The texts follow each other in the order in which they are parsed. */
static void lex_kernel(lang_parser *c) {
    const ambi_kernel *descriptor = c->kernel->descriptor;
    if (descriptor->rank < 1 || descriptor->rank > AMBI_MAX_RANK || descriptor->parameter_count > AMBI_MAX_PARAMETERS)
        ambi_c_fail(c->pool, descriptor->body.file ? descriptor->body.file : "", descriptor->body.line,
                    "a kernel takes 1 to %d indices and at most %d parameters; group parameters in a struct",
                    AMBI_MAX_RANK, AMBI_MAX_PARAMETERS);
    for (uint32_t i = 0; i < descriptor->parameter_count; i++) {
        if (descriptor->parameters[i].kind != AMBI_PARAMETER_COMBINE) continue;
        lex_part(c, descriptor->parameters[i].identity);
        lex_part(c, descriptor->parameters[i].combine);
    }
    for (uint32_t i = 0; i < descriptor->rank + descriptor->parameter_count; i++)
        lex_part(c, declaration_text(descriptor, i));
    ambi_c_lex(c->pool, &c->kernel->lexicon, &descriptor->body);
}

static void end_part(lang_parser *c) {
    ambi_c_expect(c, TOKEN_END);
    c->token++;
}

static lang_symbol *parse_function_name(lang_parser *c) {
    const lang_node *node = ambi_c_value(c, ambi_c_expression(c));
    if (node->kind != NODE_FUNCTION || !node->symbol->function)
        ambi_c_refuse(
            c, "AMBI_COMBINE takes the names of two functions that are defined inside AMBI_SHARED(...), not '%s'",
            node->kind == NODE_FUNCTION ? symbol_name(node->symbol) : "an expression");
    end_part(c);
    ambi_c_reach_function(c, node->symbol);
    return node->symbol;
}

static bool has_signature(lang_parser *c, const lang_symbol *function, const lang_type *type, int64_t count) {
    bool matches = function->type->length == count && ambi_c_compatible(c, function->type->target, type);
    for (int64_t i = 0; matches && i < count; i++) matches = ambi_c_compatible(c, function->type->parameters[i], type);
    return matches;
}

static void declare_accumulator(lang_parser *c, lang_symbol *symbol, const ambi_parameter *parameter) {
    lang_accumulator *accumulator = &c->kernel->accumulators[parameter - c->kernel->descriptor->parameters];
    const lang_type *type = accumulator->type = ambi_c_unqualified(c, symbol->type);
    const char *name = symbol_name(symbol);
    if (parameter->kind == AMBI_PARAMETER_COMBINE) {
        if (!has_signature(c, accumulator->identity, type, 0) || !has_signature(c, accumulator->combine, type, 2))
            ambi_c_refuse(c, "the accumulator '%s', of type T, needs `T %s(void)` and `T %s(T, T)`", name,
                          parameter->identity, parameter->combine);
    } else if (parameter->kind == AMBI_PARAMETER_SUM ? !is_arithmetic(type) || type->kind == TYPE_BOOL
                                                     : !is_real(type)) {
        ambi_c_refuse(c, "the accumulator '%s' must be %s; for other types use AMBI_COMBINE", name,
                      parameter->kind == AMBI_PARAMETER_SUM ? "a number, and not a bool" : "a real number");
    }
    symbol->accumulator = parameter;
    symbol->type = ambi_c_pointer(c, type);
}

static void check_parameter(lang_parser *c, lang_symbol *symbol, const ambi_parameter *parameter) {
    const lang_type *type = symbol->type, *unsupported = ambi_c_unsupported(type);
    const char *name = symbol_name(symbol);
    if (unsupported) ambi_c_refuse_type(c, symbol->token, unsupported, name);
    ambi_c_require_complete(c, type);
    if (is_function_pointer(type))
        ambi_c_refuse(c,
                      "the parameter '%s' is a function pointer, and the host's code is not on the GPU; pass an "
                      "enum, and pick a shared function in the kernel",
                      name);
    if (c->lengths.first)
        ambi_c_refuse(c, "the parameter '%s' has a variable-length type; pass a plain pointer, and cast it in the body",
                      name);
    int64_t size = ambi_c_size(type) * (parameter->is_array ? parameter->count : 1);
    uint32_t alignment = ambi_c_alignment(type);
    if ((parameter->size && parameter->size != size) || (parameter->alignment && parameter->alignment != alignment))
        ambi_c_refuse(c,
                      "the parameter '%s' has %u bytes aligned to %u on the host, but would have %lld aligned to %u "
                      "on a GPU; remove the pragma or compiler flag that changes its layout",
                      name, parameter->size, parameter->alignment, (long long)size, alignment);
    if (size > AMBI_MAX_PARAMETER_BYTES)
        ambi_c_refuse(c, "the parameter '%s' has more than %d bytes; pass it in device memory", name,
                      AMBI_MAX_PARAMETER_BYTES);
    if (parameter->kind != AMBI_PARAMETER_VALUE) declare_accumulator(c, symbol, parameter);
}

static void parse_parameters(lang_parser *c, lang_symbol **end) {
    const ambi_kernel *descriptor = c->kernel->descriptor;
    for (uint32_t i = 0; i < descriptor->rank + descriptor->parameter_count; i++) {
        lang_symbol *symbol = *end = ambi_c_parameter(c);
        end = &symbol->next;
        if (i >= descriptor->rank)
            check_parameter(c, symbol, &descriptor->parameters[i - descriptor->rank]);
        else if (!is_integer(symbol->type))
            ambi_c_refuse(c, "the index '%s' must be an integer of up to 64 bits", symbol_name(symbol));
        ambi_c_declare(c, symbol);
        end_part(c);
    }
}

static void parse_kernel(lang_parser *c, lang_origin *origin) {
    lang_kernel *kernel = c->kernel;
    const lang_token *first = kernel->lexicon.tokens;
    c->previous = first;
    ambi_c_load(c, first, first + kernel->lexicon.count);

    c->token = c->previous = first;
    c->origin = origin;
    lang_symbol *body =
        ambi_c_symbol(c, SYMBOL_FUNCTION, NULL, ambi_c_derived(c, TYPE_FUNCTION, ambi_c_basic(TYPE_VOID)));
    ambi_c_begin_function(c, body);
    ambi_c_reach_function(c, body);
    kernel->body = body->function;
    for (uint32_t i = 0; i < kernel->descriptor->parameter_count; i++) {
        if (kernel->descriptor->parameters[i].kind != AMBI_PARAMETER_COMBINE) continue;
        kernel->accumulators[i].identity = parse_function_name(c);
        kernel->accumulators[i].combine = parse_function_name(c);
    }
    c->scope++;
    parse_parameters(c, &body->function->parameters);
    body->function->body = ambi_c_function_body(c);
    ambi_c_expect(c, TOKEN_END);
    ambi_c_leave_scope(c);
}

static void check_kernel(void *argument) {
    lang_kernel *kernel = argument;
    lang_parser c = {.kernel = kernel,
                     .pool = &kernel->pool,
                     .host = kernel->descriptor->host,
                     .functions_end = &kernel->functions,
                     .tables_end = &kernel->tables};
    lang_origin origin = {0};
    lex_kernel(&c);
    c.budget = BASE_BUDGET + BUDGET_PER_TOKEN * (int64_t)(kernel->lexicon.count + kernel->lexicon.outer->count);
    parse_kernel(&c, &origin);
    ambi_c_reach_all(&c);
    ambi_c_estimate(&c);
    ambi_c_check_accumulators(&c);
    ambi_c_follow_pointers(&c);
    ambi_c_list_reached(&c, &origin);
    uint32_t tables = 0;
    for (lang_symbol *table = kernel->tables; table; table = table->next)
        if (table->is_reached) table->number = tables++;
}

lang_kernel *ambi_lang_check(const lang_unit *unit, const ambi_kernel *descriptor, lang_refusal *refusal) {
    lang_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        ambi_c_note_out_of_memory(refusal);
        return NULL;
    }
    kernel->pool.refusal = refusal;
    kernel->lexicon.outer = &unit->lexicon;
    kernel->descriptor = descriptor;

    /* Constants fold as they did for the host's compiler, whatever rounding and traps the program has chosen. */
    fenv_t environment;
    (void)fegetenv(&environment);
    (void)fesetenv(FE_DFL_ENV);
    bool is_accepted = ambi_c_attempt(&kernel->pool, check_kernel, kernel);
    (void)fesetenv(&environment);
    if (is_accepted) return kernel;
    ambi_lang_kernel_free(kernel);
    return NULL;
}

void ambi_lang_kernel_free(lang_kernel *kernel) {
    if (!kernel) return;
    free(kernel->lexicon.tokens);
    ambi_c_release(&kernel->pool);
    free(kernel);
}

const ambi_facts *ambi_lang_facts(const lang_kernel *kernel) { return &kernel->facts; }

const lang_extent *ambi_lang_reached(const lang_kernel *kernel, size_t *count) {
    *count = kernel->extent_count;
    return kernel->extents;
}

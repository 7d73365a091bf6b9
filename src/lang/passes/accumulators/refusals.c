/* Words the refusals. Each shows a statement that is accepted in place of the one at fault. */
#include "accumulators.h"

#include <stdio.h>

typedef struct example {
    char text[AMBI_LANG_MESSAGE_BYTES];
} example;

static const char *type_name(const ambi_lang_type *type) {
    return type->kind == TYPE_BOOL ? "_Bool" : ambi_lang_basic_type(type->kind)->name;
}

/* With `casts`, it suits an x of any arithmetic type. */
static example usual_fold(const checker *k, const ambi_lang_symbol *accumulator, bool casts) {
    const ambi_parameter *parameter = accumulator->accumulator;
    const char *name = symbol_name(accumulator);
    char x[64] = "x";
    if (casts) snprintf(x, sizeof x, "(%s)x", type_name(k->clause ? k->clause->type : accumulator->type->target));
    const char *function = parameter->kind == AMBI_PARAMETER_COMBINE ? parameter->combine
                           : parameter->kind == AMBI_PARAMETER_MIN   ? "ambi_min"
                                                                     : "ambi_max";
    const char *star = k->clause || parameter->is_array ? "" : "*";
    example made;
    if (parameter->kind == AMBI_PARAMETER_SUM)
        snprintf(made.text, sizeof made.text, "`%s%s%s += %s;`", star, name, parameter->is_array ? "[k]" : "", x);
    else
        snprintf(made.text, sizeof made.text, "`%s%s = %s(%s%s, %s);`", star, name, function, star, name, x);
    return made;
}

static const char *noun(uint32_t kind) { return kind == AMBI_PARAMETER_MIN ? "minimum" : "maximum"; }

void ambi_lang_refuse_use(const checker *k, const ambi_lang_node *at, const ambi_lang_symbol *accumulator) {
    ambi_lang_context *c = k->c;
    const char *name = symbol_name(accumulator);
    example usual = usual_fold(k, accumulator, false);
    if (accumulator->accumulator->kind == AMBI_PARAMETER_SUM)
        ambi_lang_refuse_at(c, at->token,
                            "the accumulator '%s' holds a partial sum, so it may only be added to, in a statement such "
                            "as %s; for a product use AMBI_COMBINE, and for a shared counter use ambi_atomic_add on %s",
                            name, usual.text, k->clause ? "a variable that is no accumulator" : "device memory");
    ambi_lang_refuse_at(c, at->token,
                        "the accumulator '%s' holds a partial result, so it may only be folded into, in a statement "
                        "such as %s%s",
                        name, usual.text,
                        is_extreme(accumulator->accumulator->kind) ? "; to keep its position too, use AMBI_COMBINE"
                                                                   : "");
}

_Noreturn static void refuse_type(const fold *f, const ambi_lang_token *at) {
    ambi_lang_context *c = f->checker->c;
    const ambi_lang_type *own = f->place->type, *other = f->flawed_type;
    const char *name = symbol_name(f->accumulator);
    example cast = usual_fold(f->checker, f->accumulator, true);
    if (f->kind == AMBI_PARAMETER_SUM && is_integer(own) && !is_integer(other))
        ambi_lang_refuse_at(c, at,
                            "adding a floating value to the integer accumulator '%s' would round partial sums; make "
                            "the accumulator a double, or cast the value, as in %s",
                            name, cast.text);
    if (is_extreme(f->kind) && is_integer(own) && is_integer(other) && other->size >= own->size &&
        other->kind != TYPE_BOOL)
        ambi_lang_refuse_at(c, at,
                            "the accumulator '%s' is %s, but is converted to the %s type %s, which orders its partial "
                            "results otherwise; cast the other value instead, as in %s",
                            name, own->is_signed ? "signed" : "unsigned", other->is_signed ? "signed" : "unsigned",
                            type_name(other), cast.text);
    ambi_lang_refuse_at(c, at,
                        "the accumulator '%s' does not survive a trip through %s; keep to its own type, as in %s", name,
                        type_name(other), cast.text);
}

_Noreturn static void refuse_extreme(const fold *f, const ambi_lang_token *at) {
    ambi_lang_context *c = f->checker->c;
    const char *name = symbol_name(f->accumulator);
    example usual = usual_fold(f->checker, f->accumulator, f->flaw == FLAW_UNLIKE_CASTS || f->flaw == FLAW_ROUNDED_TIE);
    bool is_minimum = f->kind == AMBI_PARAMETER_MIN;
    if (f->flaw == FLAW_DIRECTION)
        ambi_lang_refuse_at(c, at, "the accumulator '%s' is a %s, but this keeps the %s value; use %s, or write %s",
                            name, noun(f->kind), is_minimum ? "greater" : "lesser",
                            is_minimum ? "AMBI_MAX" : "AMBI_MIN", usual.text);
    if (f->flaw == FLAW_UNLIKE_CASTS)
        ambi_lang_refuse_at(c, at,
                            "the value that is compared with the accumulator '%s' differs by a cast from the one that "
                            "is stored, so this is no %s; cast both alike, or write %s",
                            name, noun(f->kind), usual.text);
    if (f->flaw == FLAW_EFFECTS)
        ambi_lang_refuse_at(c, at,
                            "the value for the accumulator '%s' has side effects, and is evaluated twice; put it in a "
                            "variable, or write %s",
                            name, usual.text);
    ambi_lang_refuse_at(c, at,
                        "the accumulator '%s' starts as the largest %s, which rounds up to a %s that is out of its "
                        "range; store only a value that is strictly less, or write %s",
                        name, type_name(f->place->type), type_name(f->flawed_type), usual.text);
}

/* Release 1.0.0 ran some forms that are right for most data, and a program that it built must go on running. Each
 * iteration then starts afresh on every device, so they still agree. */
static bool is_excused(const checker *k, const ambi_lang_symbol *accumulator) {
    ambi_lang_kernel *kernel = k->c->kernel;
    if (kernel->descriptor->release[0] != 1 || kernel->descriptor->release[1] != 0) return false;
    kernel->excused = symbol_name(accumulator);
    kernel->facts.flags |= AMBI_FACT_COMPARES_ACCUMULATOR;
    return true;
}

void ambi_lang_refuse_fold(const fold *f, const ambi_lang_node *at, bool has_shape) {
    ambi_lang_context *c = f->checker->c;
    const bool once_ran = f->flaw == FLAW_UNLIKE_CASTS || f->flaw == FLAW_ROUNDED_TIE;
    if (has_shape && once_ran && is_excused(f->checker, f->accumulator)) return;
    if (has_shape && f->flaw == FLAW_TYPE) refuse_type(f, at->token);
    if (has_shape) refuse_extreme(f, at->token);
    if (!f->unread_function) ambi_lang_refuse_use(f->checker, at, f->accumulator);
    example usual = usual_fold(f->checker, f->accumulator, false);
    ambi_lang_refuse_at(c, at->token,
                        "the accumulator '%s' holds a partial result, and is passed to '%s', whose body is not a "
                        "single fold of its kind; write %s",
                        symbol_name(f->accumulator), symbol_name(f->unread_function), usual.text);
}

void ambi_lang_refuse_nan(const checker *k, const ambi_lang_node *at, const ambi_lang_symbol *accumulator) {
    ambi_lang_context *c = k->c;
    if (is_excused(k, accumulator)) return;
    example usual = usual_fold(k, accumulator, false);
    ambi_lang_refuse_at(c, at->token,
                        "a comparison stores its value in the accumulator '%s' if that value is NaN, which would lose "
                        "the other values that the same iteration folds in; swap the arguments of a macro such as %s, "
                        "or write %s",
                        symbol_name(accumulator), accumulator->accumulator->kind == AMBI_PARAMETER_MIN ? "MIN" : "MAX",
                        usual.text);
}

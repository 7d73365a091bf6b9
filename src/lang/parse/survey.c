/* Finds which of a file's external definitions the kernels of other files could use, so that ambicc embeds only those.
 *
 * Each function is parsed once, and a refusal then passes to all that lead to it. A function that passes here may still
 * be refused as part of a kernel. */
#include "lang/tree/walk.h"
#include "parser.h"

#include <string.h>

typedef struct surveyor {
    ambi_lang_parser parser;
    ambi_lang_origin *root;
    ambi_lang_map callers;
    ambi_lang_map refusals; /* By name. All that are here have file scope. */
    ambi_lang_link *to_spread;
    const ambi_lang_token *exported; /* The one that is being loaded. */
    ambi_lang_symbol *function;      /* The one that is being parsed. */
} surveyor;

static void load_export(void *argument) {
    surveyor *s = argument;
    ambi_lang_parser *p = &s->parser;
    p->c->at = s->exported;
    ambi_lang_origin *user = ambi_lang_enter_file(p, s->root->home);
    ambi_lang_load_declarations(p, s->exported, s->exported + 1);
    ambi_lang_repeat_failure(p->c, s->exported->name, false);
    ambi_lang_enter_origin(p, user);
    ambi_lang_symbol *symbol = ambi_lang_declared(p, s->exported->name, false);
    if (!symbol) ambi_lang_refuse_undefined(p, s->exported);
    p->c->function = symbol;
    if (symbol->kind == SYMBOL_FUNCTION) ambi_lang_add_function(p->c, symbol);
    if (symbol->kind == SYMBOL_STATIC) (void)ambi_lang_reach_table(p, symbol, s->exported);
}

static void parse_function(void *argument) {
    surveyor *s = argument;
    ambi_lang_reach_function(&s->parser, s->function);
}

/* The limits hold for each kernel, and so here for each function. Notes a refusal under `name`. */
static bool passes(surveyor *s, void (*work)(void *), const ambi_lang_name *name) {
    ambi_lang_parser *p = &s->parser;
    ambi_lang_pool *pool = p->c->pool;
    p->c->budget = p->c->kernel->budget;
    p->table_bytes = p->local_bytes = 0;
    p->has_partial_results = false;
    if (ambi_lang_attempt_parse(p, work, s)) return true;
    const ambi_lang_refusal *why = pool->refusal;
    ambi_lang_refused *refused = AMBI_LANG_NEW(pool, ambi_lang_refused);
    refused->reason = ambi_lang_copy_text(pool, why->message, strlen(why->message));
    refused->place = (ambi_lang_place){ambi_lang_copy_text(pool, why->file, strlen(why->file)), why->line};
    ambi_lang_put(pool, &s->refusals, name, 0, refused);
    return false;
}

static void spread_refusals(surveyor *s) {
    ambi_lang_pool *pool = s->parser.c->pool;
    while (s->to_spread) {
        const ambi_lang_symbol *callee = s->to_spread->item;
        s->to_spread = s->to_spread->next;
        for (const ambi_lang_link *link = ambi_lang_get(&s->callers, callee, 0); link; link = link->next) {
            const ambi_lang_symbol *caller = link->item;
            if (ambi_lang_get(&s->refusals, caller->name, 0)) continue;
            ambi_lang_put(pool, &s->refusals, caller->name, 0, ambi_lang_get(&s->refusals, callee->name, 0));
            ambi_lang_push(pool, &s->to_spread, link->item);
        }
    }
}

static bool note_arithmetic(void *data, ambi_lang_cursor *at) {
    ambi_lang_survey *survey = data;
    const ambi_lang_symbol *callee = at->node->kind == NODE_CALL ? at->node->function : NULL;
    survey->has_floating |= is_floating(real_type(at->node->type));
    survey->calls_fma |= callee && callee->builtin && callee->builtin->role == ROLE_FMA;
    return true;
}

static bool is_wanted(const ambi_lang_token *exported) {
    return strcmp(exported->name->text, "main") != 0 && strncmp(exported->name->text, "ambi_", 5) != 0;
}

/* A mutable object needs no reason: the file that declares it has one. */
static void conclude(surveyor *s, const ambi_lang_token *exported, ambi_lang_survey *survey) {
    ambi_lang_parser *p = &s->parser;
    const ambi_lang_refused *why = ambi_lang_get(&s->refusals, exported->name, 0);
    ambi_lang_enter_origin(p, why ? ambi_lang_enter_file(p, s->root->home) : s->root);
    const ambi_lang_symbol *symbol = ambi_lang_declared(p, exported->name, false);
    if (!why || (symbol && symbol->is_mutable)) return;
    ambi_lang_refused *refused = AMBI_LANG_NEW(p->c->pool, ambi_lang_refused);
    *refused = (ambi_lang_refused){exported->name->text, why->reason, why->place, survey->refused};
    survey->refused = refused;
}

/* An AMBI_DECLARE_KERNEL is a typedef of this name here. Its types are compared with the definition's at a launch. */
static bool launches_declared_kernel(const ambi_lang_token *token) {
    static const char ending[] = "_ambi_launcher_";
    const ambi_lang_name *name = token->kind == TOKEN_NAME ? token->name : NULL;
    return name && name->declarations && name->declarations->token != token && name->length >= sizeof ending &&
           strcmp(name->text + name->length - strlen(ending), ending) == 0;
}

static void keep_declared_kernels(surveyor *s) {
    for (s->exported = s->root->home->unit->lexicon.tokens; s->exported->kind != TOKEN_END; s->exported++) {
        if (!launches_declared_kernel(s->exported) || !passes(s, load_export, s->exported->name)) continue;
        ambi_lang_enter_origin(&s->parser, s->root);
        (void)ambi_lang_declared(&s->parser, s->exported->name, false);
    }
}

void ambi_lang_survey_file(ambi_lang_context *context, ambi_lang_file file, const ambi_lang_linker *linker,
                           ambi_lang_survey *survey) {
    surveyor s = {0};
    s.root = ambi_lang_start_parser(&s.parser, context, file, linker);
    s.parser.callers = &s.callers;
    const ambi_lang_token *const *exports = file.unit->exports, *const *end = exports + file.unit->export_count;
    for (const ambi_lang_token *const *each = exports; each < end; each++)
        if (is_wanted(s.exported = *each)) (void)passes(&s, load_export, s.exported->name);
    for (s.function = context->kernel->functions; s.function; s.function = s.function->next)
        if (!passes(&s, parse_function, s.function->name)) ambi_lang_push(context->pool, &s.to_spread, s.function);
    spread_refusals(&s);

    for (const ambi_lang_token *const *each = exports; each < end; each++)
        if (is_wanted(*each)) conclude(&s, *each, survey);
    keep_declared_kernels(&s);
    ambi_lang_list_reached(&s.parser, s.root);
    for (const ambi_lang_symbol *each = context->kernel->functions; each; each = each->next)
        if (each->definition && each->definition->origin->is_reached && each->definition->body)
            (void)ambi_lang_walk(each->definition->body, note_arithmetic, NULL, survey);
}

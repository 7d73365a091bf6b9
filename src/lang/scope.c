/* Scopes, and the loading of top-level declarations as kernels come to need them.
 *
 * Before a body is parsed, every declaration that its identifiers might name is parsed, in source order and without
 * recursion. One that fails keeps its refusal, which counts only if the name is then really used. */
#include "parser.h"

#include <stdlib.h>
#include <string.h>

/* One name in one name space. */
typedef struct binding {
    lang_symbol *symbol;
    lang_link *origins;
    const lang_origin *last_user, *failed;
    bool is_loaded, is_reached;
} binding;

static binding *binding_of(lang_parser *c, const lang_name *name, bool is_tag) {
    binding *found = ambi_c_get(&c->bindings, name, is_tag);
    if (found) return found;
    found = LANG_NEW(c->pool, binding);
    ambi_c_put(c->pool, &c->bindings, name, is_tag, found);
    return found;
}

lang_symbol *ambi_c_symbol(lang_parser *c, lang_symbol_kind kind, const lang_token *name, const lang_type *type) {
    lang_symbol *symbol = LANG_NEW(c->pool, lang_symbol);
    symbol->kind = kind;
    symbol->name = name ? name->name : NULL;
    symbol->token = name ? name : c->previous;
    symbol->type = type;
    return symbol;
}

lang_symbol *ambi_c_local(lang_parser *c, const lang_token *name, const lang_type *type) {
    lang_symbol *symbol = ambi_c_symbol(c, SYMBOL_LOCAL, name, type);
    lang_function *function = c->function->function;
    symbol->number = function->local_count++;
    *function->locals_end = symbol;
    function->locals_end = &symbol->next;
    return symbol;
}

void ambi_c_declare(lang_parser *c, lang_symbol *symbol) {
    if (!symbol->name) return;
    binding *entry = binding_of(c, symbol->name, symbol->kind == SYMBOL_TAG);
    symbol->scope = c->scope;
    symbol->shadowed = entry->symbol;
    entry->symbol = symbol;
    if (c->scope == 0) return;
    symbol->next_in_scope = c->declared;
    c->declared = symbol;
}

void ambi_c_leave_scope(lang_parser *c) {
    for (; c->declared && c->declared->scope == c->scope; c->declared = c->declared->next_in_scope)
        binding_of(c, c->declared->name, c->declared->kind == SYMBOL_TAG)->symbol = c->declared->shadowed;
    c->scope--;
}

lang_symbol *ambi_c_declared(lang_parser *c, const lang_name *name, bool is_tag) {
    binding *entry = binding_of(c, name, is_tag);
    bool is_local = entry->symbol && entry->symbol->scope > 0;
    if (!is_local && entry->origins && entry->last_user != c->origin) {
        entry->last_user = c->origin;
        ambi_c_link(c->pool, &c->origin->uses, entry);
    }
    return entry->symbol;
}

void ambi_c_repeat_failure(lang_parser *c, const lang_name *name, bool is_tag) {
    const lang_origin *failed = binding_of(c, name, is_tag)->failed;
    if (failed) ambi_c_fail(c->pool, failed->file, failed->line, "%s", failed->failure);
}

lang_symbol *ambi_c_lookup(lang_parser *c, const lang_name *name) {
    lang_symbol *symbol = ambi_c_declared(c, name, false);
    if (symbol && symbol->scope > 0) return symbol;
    ambi_c_repeat_failure(c, name, false);
    if (symbol && (symbol->kind != SYMBOL_FUNCTION || symbol->function)) return symbol;
    /* The program's own definition wins even if it comes later. */
    for (const lang_link *link = binding_of(c, name, false)->origins; link; link = link->next) {
        ambi_c_spend(c, 1);
        if (((lang_origin *)link->item)->declaration->body) return symbol;
    }
    lang_symbol *library = ambi_c_library(c, name->text);
    return library ? library : symbol;
}

static const char *advice_for(const lang_name *name) {
    static const struct {
        const char *names, *advice;
    } known[] = {
        {"malloc calloc realloc free aligned_alloc alloca __builtin_alloca ",
         "use a local array of constant size, or pass memory from ambi_alloc"},
        {"rand random drand48 rand_r srand ", "use the generator in ambi/random.h"},
        {"fprintf __fprintf_chk sprintf snprintf stderr stdout fputs fflush ", "use printf"},
        {"exit abort ", "use assert, or report through an accumulator"},
        {"__errno_location ", "errno does not exist on a GPU; test the result"},
        {"__builtin_va_list va_list __builtin_va_start ", "give the function fixed parameters"},
        {"omp_get_thread_num omp_get_num_threads ", "use the kernel's index"},
    };
    for (size_t i = 0; i < LANG_COUNT(known); i++)
        if (ambi_c_is_among(name->text, name->length, known[i].names)) return known[i].advice;
    if (strncmp(name->text, "__atomic_", 9) == 0 || strncmp(name->text, "__sync_", 7) == 0)
        return "use ambi_atomic_add and its kin";
    return strncmp(name->text, "__", 2) == 0 ? "write it in plain C" : NULL;
}

void ambi_c_refuse_undefined(lang_parser *c, const lang_token *token) {
    const char *advice = advice_for(token->name);
    if (advice) ambi_c_refuse_at(c, token, "'%s' is not available in a kernel; %s", token->name->text, advice);
    ambi_c_refuse_at(c, token,
                     "'%s' is not defined in the shared text; define it inside AMBI_SHARED(...), or pass its value "
                     "as a parameter",
                     token->name->text);
}

/* The C library's and ambi's own declarations give way to the built-ins, and to advice at the call. A program's own do
 * not. */
static bool is_superseded(lang_parser *c, const lang_name *name, const lang_mention *mention) {
    if (!mention->is_system && strncmp(name->text, "ambi_", 5) != 0) return false;
    if (strncmp(name->text, "__", 2) != 0 && advice_for(name)) return true;
    return strncmp(name->text, "__tg_", 5) == 0 || ambi_c_library(c, name->text);
}

typedef struct batch {
    lang_link *origins, **end;
    size_t count;
} batch;

static void add_origin(lang_parser *c, batch *found, lang_origin *origin) {
    ambi_c_link(c->pool, found->end, origin);
    found->end = &(*found->end)->next;
    found->count++;
}

static void add_declarations(lang_parser *c, batch *found, const lang_name *name, bool is_tag) {
    const lang_mention *mention = is_tag ? name->tags : name->declarations;
    binding *entry = mention ? binding_of(c, name, is_tag) : NULL;
    if (!entry || entry->is_loaded) return;
    entry->is_loaded = true;
    for (; mention; mention = mention->next) {
        if (!is_tag && is_superseded(c, name, mention)) continue;
        lang_origin *origin = ambi_c_get(&c->origins, mention->declaration, 0);
        if (!origin) {
            origin = LANG_NEW(c->pool, lang_origin);
            origin->declaration = mention->declaration;
            ambi_c_put(c->pool, &c->origins, mention->declaration, 0, origin);
            add_origin(c, found, origin);
        }
        ambi_c_link(c->pool, &entry->origins, origin);
        ambi_c_link(c->pool, &origin->declares, entry);
        if (origin->failure) entry->failed = origin;
    }
}

static void scan(lang_parser *c, batch *found, const lang_token *token, const lang_token *end) {
    for (; token < end; token++) {
        const lang_token *tag = is_tag_keyword(token) ? after_attributes(token + 1) : NULL;
        if (tag && tag->kind == TOKEN_NAME) add_declarations(c, found, tag->name, true);
        if (token->kind == TOKEN_NAME) add_declarations(c, found, token->name, false);
    }
}

static void parse_top_level(void *argument) {
    lang_parser *c = argument;
    lang_list none = {0};
    ambi_c_declaration(c, &none);
}

static void parse_origin(lang_parser *c, lang_origin *origin) {
    c->origin = origin;
    c->token = c->previous = origin->declaration->first;
    c->in_static = true;
    if (ambi_c_attempt(c->pool, parse_top_level, c)) return;
    const lang_refusal *refusal = c->pool->refusal;
    if (refusal->out_of_memory) ambi_c_out_of_memory(c->pool);
    origin->file = ambi_c_copy_text(c->pool, refusal->file, strlen(refusal->file));
    origin->line = refusal->line;
    origin->failure = ambi_c_copy_text(c->pool, refusal->message, strlen(refusal->message));
    for (const lang_link *link = origin->declares; link; link = link->next) ((binding *)link->item)->failed = origin;
    while (c->scope) ambi_c_leave_scope(c);
    c->depth = 0;
    c->selection = NULL;
}

static int compare_origins(const void *a, const void *b) {
    const lang_token *left = (*(lang_origin *const *)a)->declaration->first;
    const lang_token *right = (*(lang_origin *const *)b)->declaration->first;
    return (left > right) - (left < right);
}

static lang_origin **sorted_origins(lang_parser *c, const lang_link *list, size_t count) {
    lang_origin **origins = ambi_c_allocate(c->pool, count * sizeof(lang_origin *));
    for (size_t i = 0; list; list = list->next) origins[i++] = list->item;
    qsort(origins, count, sizeof(lang_origin *), compare_origins);
    return origins;
}

void ambi_c_load(lang_parser *c, const lang_token *first, const lang_token *end) {
    batch found = {.end = &found.origins};
    scan(c, &found, first, end);
    for (const lang_link *link = found.origins; link; link = link->next) {
        const lang_declaration *declaration = ((lang_origin *)link->item)->declaration;
        scan(c, &found, declaration->first, declaration->body ? declaration->body : declaration->end);
    }
    if (found.count == 0) return;
    ambi_c_begin_function(c, ambi_c_symbol(c, SYMBOL_FUNCTION, NULL, NULL));
    lang_origin **origins = sorted_origins(c, found.origins, found.count);
    for (size_t i = 0; i < found.count; i++) parse_origin(c, origins[i]);
}

static lang_extent extent_of(const lang_declaration *declaration) {
    const lang_token *first = declaration->first, *last = declaration->end - 1;
    int pack = first->source->pack;
    return (lang_extent){first->start, (size_t)(last->start - first->start) + last->length, first->source->file,
                         first->line, pack ? pack : 16};
}

void ambi_c_list_reached(lang_parser *c, lang_origin *root) {
    lang_link start = {root, NULL};
    batch found = {.end = &start.next};
    for (const lang_link *user = &start; user; user = user->next) {
        for (const lang_link *use = ((lang_origin *)user->item)->uses; use; use = use->next) {
            binding *entry = use->item;
            for (const lang_link *link = entry->is_reached ? NULL : entry->origins; link; link = link->next) {
                lang_origin *origin = link->item;
                if (origin->is_reached) continue;
                origin->is_reached = true;
                add_origin(c, &found, origin);
            }
            entry->is_reached = true;
        }
    }
    lang_origin **origins = sorted_origins(c, start.next, found.count);
    c->kernel->extents = ambi_c_allocate(c->pool, found.count * sizeof(lang_extent));
    c->kernel->extent_count = found.count;
    for (size_t i = 0; i < found.count; i++) c->kernel->extents[i] = extent_of(origins[i]->declaration);
}

/* Finds whether a kernel computes with scalars alone, which any compiler keeps in registers. */
#include "analysis.h"
#include "lang/tree/walk.h"

static bool is_part_of_local(const ambi_lang_node *lvalue) {
    while (lvalue->kind == NODE_MEMBER) lvalue = lvalue->whole;
    if (lvalue->kind == NODE_VARIABLE) return lvalue->variable->kind != SYMBOL_STATIC;
    return lvalue->kind != NODE_DEREFERENCE;
}

/* As in s.f[q]. No parameter's member may be assigned, so every iteration's copy of it has the same bytes. */
static bool only_reads_parameter(const ambi_lang_cursor *address) {
    const ambi_lang_node *root = address->node->lvalue;
    if (root->kind != NODE_MEMBER) return false;
    while (root->kind == NODE_MEMBER) root = root->whole;
    if (root->kind != NODE_VARIABLE || root->variable->block) return false;
    for (const ambi_lang_cursor *user = address->parent; user; user = user->parent) {
        uint8_t kind = user->node->kind;
        if (kind != NODE_OFFSET && kind != NODE_DEREFERENCE && kind != NODE_MEMBER && kind != NODE_ADDRESS)
            return kind == NODE_LOAD;
    }
    return false;
}

static bool is_scalar_itself(const ambi_lang_cursor *at) {
    const ambi_lang_node *node = at->node;
    switch (node->kind) {
    case NODE_VARIABLE:
    case NODE_DEREFERENCE:
    case NODE_MEMBER: return true;
    case NODE_ZERO: return false;
    case NODE_ADDRESS: return !is_part_of_local(node->lvalue) || only_reads_parameter(at);
    case NODE_ASSIGN:
    case NODE_UPDATE:
        if (node->target->kind != NODE_VARIABLE && is_part_of_local(node->target)) return false;
        if (!is_real(node->target->type) && !is_pointer(node->target->type)) return false;
        break;
    case NODE_CALL:
        if (!node->function || (node->function->builtin && passes_pointer(node))) return false;
        break;
    default: break;
    }
    return !node->type || !(is_record(node->type) || is_array(node->type) || is_complex(node->type));
}

static bool check(void *data, ambi_lang_cursor *at) {
    bool *is_scalar = data;
    *is_scalar = *is_scalar && is_scalar_itself(at);
    return *is_scalar;
}

void ambi_lang_find_scalars_only(ambi_lang_context *c) {
    bool is_scalar = !c->kernel->inner_loop_count;
    for (const ambi_lang_symbol *symbol = c->kernel->functions; symbol; symbol = symbol->next)
        if (symbol->definition) (void)ambi_lang_walk(symbol->definition->body, check, NULL, &is_scalar);
    if (is_scalar) c->kernel->facts.flags |= AMBI_FACT_SCALARS_ONLY;
}

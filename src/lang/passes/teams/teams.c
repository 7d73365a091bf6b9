/* The steps that make a team's body, in order, and what they tell the backend. */
#include "teams.h"

ambi_lang_node *ambi_lang_team_call(team_pass *t, const char *name, const ambi_lang_type *result, bool takes_team,
                                    ambi_lang_node *arguments) {
    ambi_lang_context *c = t->c;
    ambi_lang_builtin *builtin = AMBI_LANG_NEW(c->pool, ambi_lang_builtin);
    const char *spelling = ambi_lang_copy_text(c->pool, name, strlen(name));
    *builtin = (ambi_lang_builtin){spelling, spelling, "v", is_void(result) ? ROLE_COPY : ROLE_PURE, 1, false};
    ambi_lang_symbol *function = ambi_lang_new_symbol(c, SYMBOL_FUNCTION, NULL, NULL);
    function->builtin = builtin;
    if (takes_team) {
        ambi_lang_node *team = ambi_lang_read_variable(c, t->team);
        team->next = arguments;
        arguments = team;
    }
    return AMBI_LANG_NODE(c, NODE_CALL, .type = result, .arguments = arguments, .function = function);
}

static void refresh(team_pass *t) {
    ambi_lang_summarize_function(t->c, t->function);
    ambi_lang_survey_variables(t);
}

/* A parameter that must be the team's gives its value to a local, which takes its place. */
static void copy_parameters(team_pass *t) {
    ambi_lang_context *c = t->c;
    ambi_lang_list steps = {0};
    for (ambi_lang_symbol *parameter = t->function->parameters; parameter; parameter = parameter->next) {
        if (ambi_lang_team_variable(t, parameter)->home != HOME_TEAM) continue;
        ambi_lang_symbol *copy = ambi_lang_new_local(c, NULL, ambi_lang_unqualified(c, parameter->type));
        copy->alignment = variable_alignment(parameter);
        ambi_lang_rename_variable(t->function->body, parameter, copy);
        append(&steps, assignment(c, ambi_lang_variable(c, copy), ambi_lang_variable(c, parameter)));
    }
    append(&steps, t->function->body);
    t->function->body = block_of(c, steps.first);
}

/* Spreads whose trips must fall to the same threads agree on how. */
static void choose_mappings(team_pass *t) {
    TEAM_EACH_SPREAD(folding, t) {
        if (!folding->loop->inner->clause_count) continue;
        TEAM_EACH_SPREAD(other, t)
        other->is_chunked |=
            other == folding || ambi_lang_same_extents(folding, other) || ambi_lang_same_range(t, folding, other);
        AMBI_LANG_EACH_CLAUSE (clause, folding->loop->inner)
            if (ambi_lang_size(clause->type) > t->teams->accumulator_bytes)
                t->teams->accumulator_bytes = (uint32_t)ambi_lang_size(clause->type);
    }
}

/* The parameters that the value depends on, as far as a few steps show. */
static uint64_t parameters_in(team_pass *t, const ambi_lang_node *node, int steps) {
    const ambi_lang_node *value = steps ? ambi_lang_sole_value(t, node) : NULL;
    uint64_t found = value ? parameters_in(t, value, steps - 1) : 0;
    uint32_t position = 0, rank = t->c->kernel->descriptor->rank;
    for (const ambi_lang_symbol *each = t->function->parameters; each && node->kind == NODE_VARIABLE; each = each->next)
        if (position++ >= rank && each == node->variable) found |= UINT64_C(1) << (position - 1 - rank);
    AMBI_LANG_EACH_CHILD (child, node) found |= parameters_in(t, child, steps);
    return found;
}

static void describe_trips(team_pass *t) {
    bool is_known = true;
    TEAM_EACH_SPREAD(spread, t) {
        uint64_t most = 1;
        for (const team_axis *axis = spread->axes; axis < spread->axes + spread->axis_count; axis++) {
            t->teams->bounds |=
                (parameters_in(t, axis->begin, 3) | parameters_in(t, axis->end, 3)) & t->teams->integers;
            if (__builtin_mul_overflow(most, axis->most, &most)) most = UINT64_MAX;
        }
        is_known &= most != 0;
        if (most < t->teams->trips || (most == t->teams->trips && !spread->is_chunked)) continue;
        t->teams->trips = most;
        t->teams->flags = (t->teams->flags & ~(uint32_t)AMBI_TEAMS_FOLD) | (spread->is_chunked ? AMBI_TEAMS_FOLD : 0);
    }
    if (!is_known) t->teams->trips = 0;
}

/* Whether the first spread's trips, which are not constant, are those of every spread that an iteration runs. */
static bool has_one_length(team_pass *t) {
    const team_spread *first = t->spreads;
    if (first->trips || first->is_repeated || (first->next && (!first->is_straight || t->has_gotos))) return false;
    for (const team_spread *other = first->next; other; other = other->next)
        if (!ambi_lang_same_range(t, first, other)) return false;
    return true;
}

static bool needs_memory(team_pass *t) {
    for (const ambi_lang_symbol *each = t->function->parameters; each; each = each->next)
        if (each->accumulator) return true;
    for (const ambi_lang_symbol *each = t->function->locals; each; each = each->next)
        if (each->is_reached && ambi_lang_team_variable(t, each)->home == HOME_TEAM) return true;
    return false;
}

static bool find_scatter(void *teams, ambi_lang_cursor *at) {
    const ambi_lang_node *node = at->node;
    if (node->kind != NODE_CALL) return true;
    const ambi_lang_symbol *callee = node->function;
    if (!callee || (callee->builtin ? node->flags & FLAG_SCATTERS : !callee->definition->is_pure))
        ((ambi_teams *)teams)->flags |= AMBI_TEAMS_SCATTER;
    return true;
}

static void describe_scatters(team_pass *t) {
    if (!t->c->kernel->facts.scatters) return;
    TEAM_EACH_SPREAD(spread, t)(void) ambi_lang_walk(spread->loop, find_scatter, NULL, t->teams);
}

static void add_team_parameter(team_pass *t) {
    ambi_lang_type *type = ambi_lang_copy_type(t->c, ambi_lang_basic_type(TYPE_INT));
    type->name = t->function->template_parameter = "ambi_team_type";
    t->team = ambi_lang_new_parameter(t->c, t->c->function, NULL, ambi_lang_pointer_type(t->c, type));
}

void ambi_lang_make_teams(ambi_lang_context *c, const ambi_variant *variant, ambi_teams *teams) {
    team_pass pass = {.c = c, .variant = variant, .teams = teams, .function = c->function->definition}, *t = &pass;
    ambi_lang_inline_inner_loops(t);
    refresh(t);
    ambi_lang_propagate_constants(t);
    refresh(t);
    ambi_lang_find_spreads(t);
    if (!t->spreads) ambi_lang_refuse(c, "no inner loop can be spread");
    refresh(t);
    copy_parameters(t);
    refresh(t);
    choose_mappings(t);
    describe_trips(t);
    describe_scatters(t);
    ambi_lang_promote_rows(t);
    refresh(t);
    ambi_lang_arrange_arrays(t);
    refresh(t);

    bool may_defer = has_one_length(t) && !needs_memory(t);
    add_team_parameter(t);
    may_defer &= !ambi_lang_guard_outer_code(t);
    TEAM_EACH_SPREAD(spread, t) ambi_lang_lower_spread(t, spread, may_defer && spread == t->spreads);
    ambi_lang_place_variables(t);
    teams->flags |= AMBI_TEAMS_SPREAD | (may_defer ? AMBI_TEAMS_DEFER : 0);
}

/* The variants of a kernel with inner loops: a guess from the trips and the range, and then the guess's rivals. */
#include "variants.h"

#include <stdlib.h>
#include <strings.h>

/* Measured on an H100. */
enum {
    ALONE_TRIPS = 16,     /* Up to this many are quickest with no team, */
    QUARTER_TRIPS = 128,  /* and up to this many with a quarter of a warp. */
    TRIPS_A_THREAD = 32,  /* A longer fold gets a thread for each so many, */
    BYTES_A_THREAD = 256, /* and shared locals a thread for each so many bytes, lest they limit the threads that run. */
    USUAL_TEAM = 4 * WARP,  /* For loops that fold nothing. */
    LARGE_LAUNCH = 1 << 24, /* In trips. */
    THREADS_TO_FILL = 1024  /* A processor. */
};

enum { MOST_STACK_BYTES = 1024 }; /* What CUDA reserves in any case. */

static const variant general, elastic = {.team = 1, .flags = VARIANT_ELASTIC};

/* The least power of two that is `threads` or more, if a team can be so large. */
static uint32_t team_of(uint64_t threads) {
    return threads >= AMBI_SHAPE_LARGEST_TEAM ? AMBI_SHAPE_LARGEST_TEAM : threads ? 1U << bit_length(threads - 1) : 1;
}

/* What teams need to have private copies in this launch, or 0 if they cannot. */
static uint32_t flags_for_copies(const ambi_launch *launch, const ambi_teams *teams) {
    if (!(teams->flags & AMBI_TEAMS_SCATTER) || !launch->disjoint || !ambi_gpu_copied_elements(launch)) return 0;
    return VARIANT_PRIVATE | (ambi_gpu_has_guessed_extent(launch) ? VARIANT_CHECKED : 0);
}

uint64_t ambi_gpu_team_class(const ambi_launch *launch, const prospects *known) {
    const uint32_t copies = flags_for_copies(launch, &known->teams);
    uint64_t key = 0;
    for (uint64_t left = known->teams.bounds; left; left &= left - 1)
        key = key * 67 + bit_length(ambi_gpu_integer_bits(launch, __builtin_ctzll(left)));
    key = key * 4 + (copies & VARIANT_CHECKED ? 2 : copies != 0);
    return key * 16 + (launch->block ? bit_length(team_of((uint64_t)launch->block)) : 0);
}

static variant with_team(uint32_t team, uint32_t flags) {
    return team > 1 ? (variant){.team = team, .flags = flags} : general;
}

/* `teams` is as a team of BLOCK has it. `room` is the threads that each iteration must have for the range to fill the
 * device. */
static uint32_t guess_team(const ambi_teams *teams, uint64_t room) {
    uint64_t trips = teams->trips, threads = WARP;
    if (!trips)
        threads = room > 2 ? WARP : WARP / 4;
    else if (teams->flags & AMBI_TEAMS_FOLD && trips > QUARTER_TRIPS)
        threads = trips / TRIPS_A_THREAD > WARP ? trips / TRIPS_A_THREAD : WARP;
    else if (teams->flags & AMBI_TEAMS_FOLD)
        threads = trips > ALONE_TRIPS ? WARP / 4 : 1;
    else
        threads = trips < USUAL_TEAM ? trips : USUAL_TEAM;
    uint64_t useful = !trips ? BLOCK : teams->flags & AMBI_TEAMS_FOLD && trips > WARP ? (trips + 7) / 8 : trips;
    uint64_t bytes = teams->shared_bytes + teams->scratch_bytes, in_registers = (uint64_t)teams->register_bytes * BLOCK;
    uint64_t wanted = divide_up(bytes > in_registers ? bytes : in_registers, BYTES_A_THREAD);
    if (wanted < room) wanted = room;
    if (threads < wanted && threads < useful) threads = wanted < useful ? wanted : useful;
    if (teams->scratch_bytes && threads < WARP) threads = WARP;
    return threads > 1 && threads < WARP ? WARP / 4 : team_of(threads);
}

static variant guess(const ambi_teams *teams, uint64_t room, uint32_t flags) {
    if (!(teams->flags & AMBI_TEAMS_SPREAD)) return general;
    if (teams->trips || !(teams->flags & AMBI_TEAMS_DEFER)) return with_team(guess_team(teams, room), flags);
    variant way = elastic;
    way.flags |= flags;
    return way;
}

/* Returns whether the program or AMBI_SHAPE has chosen. */
static bool force(const ambi_launch *launch, uint32_t flags, bool has_nest, prospects *found) {
    const char *name = ambi_gpu_services->variable("AMBI_SHAPE");
    if (!(found->teams.flags & AMBI_TEAMS_SPREAD)) return true;
    if (name && strncasecmp(name, "team", 4) == 0)
        found->guess = with_team((uint32_t)strtoul(name + 4, NULL, 10),
                                 flags | (has_nest ? ambi_gpu_named_variant(name).flags & VARIANT_INNERMOST : 0));
    else if (name && strcasecmp(name, "plain") == 0)
        found->guess = general;
    else if (name && strcasecmp(name, "elastic") == 0 && found->teams.flags & AMBI_TEAMS_DEFER)
        found->guess = (variant){.team = elastic.team, .flags = elastic.flags | flags};
    else if (launch->block)
        found->guess = with_team(team_of((uint64_t)launch->block), found->team_flags);
    found->is_forced_with_constants = name && found->guess.team > 1 && ambi_gpu_named_variant(name).fixed;
    return name || launch->block;
}

static bool leaves_room_for_copies(const ambi_teams *teams) {
    return teams->shared_bytes + teams->scratch_bytes <= ambi_gpu_team_room(VARIANT_PRIVATE);
}

static uint32_t choose_copies(const ambi_launch *launch, const ambi_teams *teams, uint64_t processors) {
    const uint32_t flags = flags_for_copies(launch, teams);
    const uint64_t count = (uint64_t)launch->span.count;
    uint64_t operations = 0;
    if (!flags && teams->flags & AMBI_TEAMS_SCATTER) ambi_gpu_explain_no_copies(launch);
    if (!flags) return 0;
    if (!leaves_room_for_copies(teams)) {
        ambi_gpu_services->note_reason(launch->kernel, "no private copies: a team's locals take over %u bytes",
                                       ambi_gpu_team_room(VARIANT_PRIVATE));
        return 0;
    }
    const bool is_repaid = !teams->trips || __builtin_mul_overflow(count, teams->trips, &operations) ||
                           ambi_gpu_repays_copies(launch, operations, count < processors ? count : processors);
    return is_repaid || ambi_gpu_services->variable("AMBI_SHAPE") ? flags : 0;
}

/* Brings the trips and the nests to what they are with the launch's `bounds`. */
static ambi_status survey_sizes(const ambi_launch *launch, uint32_t flags, uint64_t bounds, ambi_teams *teams) {
    const uint32_t nests = AMBI_TEAMS_NEST | AMBI_TEAMS_FOLDS_NEST;
    variant probe = with_team(BLOCK, flags);
    ambi_teams sized;
    if (!(teams->bounds = bounds)) return AMBI_OK;
    ambi_gpu_fix_arguments(launch, bounds, &probe);
    AMBI_TRY(ambi_gpu_survey_teams(launch->kernel, &probe, &sized));
    teams->trips = sized.trips;
    teams->flags &= sized.flags | ~nests;
    return AMBI_OK;
}

/* `inner` is as `outer`, but for VARIANT_INNERMOST. Its flags are 0 if there is no such choice. */
static ambi_status survey_levels(const ambi_kernel *kernel, uint32_t flags, ambi_teams *outer, ambi_teams *inner) {
    *inner = (ambi_teams){0};
    AMBI_TRY(ambi_gpu_survey_teams(kernel, &(variant){.team = BLOCK, .flags = flags}, outer));
    if (!(outer->flags & AMBI_TEAMS_NEST)) return AMBI_OK;
    return ambi_gpu_survey_teams(kernel, &(variant){.team = BLOCK, .flags = flags | VARIANT_INNERMOST}, inner);
}

/* The inner of two folds most likely runs along memory. The outer's trips then run one after another, so the inner must
 * be the longer, or else the range must fill the device with a warp an iteration. */
static bool prefers_innermost(const ambi_teams *outer, const ambi_teams *inner, uint64_t room) {
    return outer->flags & AMBI_TEAMS_FOLDS_NEST && outer->trips && inner->trips &&
           (inner->trips > outer->trips || (room <= WARP && guess_team(inner, room) <= WARP));
}

static void choose_level(const ambi_teams *inner, uint64_t room, prospects *found) {
    const variant innermost = guess(inner, room, found->team_flags | VARIANT_INNERMOST);
    found->other_level = innermost;
    if (!prefers_innermost(&found->teams, inner, room)) return;
    found->other_level = found->guess;
    found->guess = innermost;
    found->team_flags |= VARIANT_INNERMOST;
    found->teams.trips = inner->trips;
}

ambi_status ambi_gpu_find_team_prospects(const ambi_launch *launch, uint64_t processors, prospects *found) {
    const uint64_t room = divide_up(THREADS_TO_FILL * processors, (uint64_t)launch->span.count);
    uint32_t flags = launch->disjoint ? 0 : VARIANT_OVERLAPS;
    ambi_teams inner;
    AMBI_TRY(survey_levels(launch->kernel, flags, &found->teams, &inner));
    if (!(found->teams.flags & AMBI_TEAMS_SPREAD))
        ambi_gpu_services->note_reason(launch->kernel, "not in teams: no AMBI_FOR can be shared out, as when each "
                                                       "folds into an accumulator that it does not name");
    AMBI_TRY(survey_sizes(launch, flags, found->teams.bounds | inner.bounds, &found->teams));
    const bool has_levels = inner.flags && found->teams.flags & AMBI_TEAMS_NEST;
    if (has_levels) AMBI_TRY(survey_sizes(launch, flags | VARIANT_INNERMOST, found->teams.bounds, &inner));
    found->team_flags = flags |= choose_copies(launch, &found->teams, processors);
    found->guess = guess(&found->teams, room, flags);
    if (has_levels) choose_level(&inner, room, found);
    /* No one size beats elastic teams by much, and one that suited today's data could be a hundred times slower on the
     * next. */
    found->has_no_rivals = force(launch, flags, inner.flags != 0, found) || found->guess.flags & VARIANT_ELASTIC;
    found->integers = found->teams.integers;
    found->depends_on_data = !found->teams.trips;
    return AMBI_OK;
}

bool ambi_gpu_guess_constants(const ambi_launch *launch, const prospects *known, variant *way) {
    ambi_teams teams;
    *way = known->guess;
    if (way->team < 2 || !known->teams.bounds || known->teams.trips < LARGE_LAUNCH / (uint64_t)launch->span.count)
        return false;
    ambi_gpu_fix_arguments(launch, known->teams.bounds, way);
    if (ambi_gpu_survey_teams(launch->kernel, way, &teams) != AMBI_OK) return false;
    return teams.flags & AMBI_TEAMS_KEEP_ROWS || (teams.flags & AMBI_TEAMS_FOLD && teams.trips <= QUARTER_TRIPS);
}

/* With no team, a team's arrays lie on the stack. That is reserved for every thread that could be resident, for good.
 */
static uint64_t bytes_when_alone(const ambi_teams *teams) {
    const uint64_t holders = teams->trips && teams->trips < BLOCK ? teams->trips : BLOCK;
    return teams->shared_bytes + teams->scratch_bytes + teams->register_bytes * holders;
}

void ambi_gpu_list_team_rivals(const prospects *known, const variant *best, const variant *constants,
                               variant_list *rivals) {
    const uint32_t team = best->team ? best->team : 1, sizes[] = {team, team / 2, team * 2, team / 4, team * 4};
    /* The best may be a fallback, so the class says whether the arrays overlap. */
    const uint32_t kept = VARIANT_INNERMOST | VARIANT_PRIVATE | VARIANT_CHECKED;
    const uint32_t flags = best->team ? (best->flags & kept) | constants->flags : known->team_flags;
    const bool has_trips = known->teams.trips && !((flags ^ known->team_flags) & VARIANT_INNERMOST);
    rivals->count = 0;
    if (known->other_level.team > 1) {
        variant way = *constants;
        way.team = known->other_level.team;
        way.flags = known->other_level.flags;
        add_variant(rivals, way);
    }
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        variant way = *constants;
        way.team = sizes[s];
        way.flags = flags;
        if (!way.team || way.team > AMBI_SHAPE_LARGEST_TEAM) continue;
        if (has_trips && way.team / 2 >= known->teams.trips) continue;
        if (way.team == 2 && known->teams.flags & AMBI_TEAMS_FOLD) continue; /* Its lanes do not fit in registers. */
        if (way.team == 1 && bytes_when_alone(&known->teams) > MOST_STACK_BYTES) continue;
        add_variant(rivals, way.team == 1 ? general : way);
    }
    /* Copies leave room for fewer threads, which a loop that seldom scatters may need more. */
    variant without_copies = *best;
    without_copies.flags &= ~(uint32_t)(VARIANT_PRIVATE | VARIANT_CHECKED);
    if (best->flags & VARIANT_PRIVATE) add_variant(rivals, without_copies);
}

ambi_status ambi_gpu_list_guesses(const ambi_kernel *kernel, const ambi_facts *facts, variant_list *guesses) {
    static const uint64_t lengths[] = {ALONE_TRIPS, QUARTER_TRIPS, 1 << 10, 1 << 13, 1 << 15};
    ambi_teams teams, inner, overlapping;
    AMBI_TRY(survey_levels(kernel, 0, &teams, &inner));
    AMBI_TRY(ambi_gpu_survey_teams(kernel, &(variant){.team = BLOCK, .flags = VARIANT_OVERLAPS}, &overlapping));
    guesses->count = 0;
    add_variant(guesses, guess(&teams, 1, 0));
    add_variant(guesses, guess(&overlapping, 1, VARIANT_OVERLAPS));
    const bool may_copy =
        teams.flags & AMBI_TEAMS_SCATTER && leaves_room_for_copies(&teams) && ambi_gpu_may_have_copies(kernel, facts);
    if (may_copy) add_variant(guesses, guess(&teams, 1, VARIANT_PRIVATE));
    for (size_t l = 0; teams.bounds && l < sizeof lengths / sizeof *lengths; l++) {
        teams.trips = lengths[l];
        add_variant(guesses, guess(&teams, 1, 0));
        if (may_copy) add_variant(guesses, guess(&teams, 1, VARIANT_PRIVATE));
    }
    for (size_t l = 1; inner.flags & AMBI_TEAMS_FOLDS_NEST && l < sizeof lengths / sizeof *lengths; l++) {
        if (inner.bounds) inner.trips = lengths[l];
        add_variant(guesses, guess(&inner, 1, VARIANT_INNERMOST));
    }
    return AMBI_OK;
}

/* The sizes nearest to the guess come first. */
void ambi_gpu_list_fallbacks(const variant *wanted, variant_list *fallbacks) {
    const uint32_t team = wanted->team ? wanted->team : 1;
    fallbacks->count = 0;
    const uint32_t overlaps = wanted->flags & VARIANT_OVERLAPS;
    const uint32_t passes[] = {wanted->flags & ~(uint32_t)VARIANT_ELASTIC, overlaps, overlaps | VARIANT_INNERMOST,
                               overlaps ^ VARIANT_OVERLAPS};
    for (size_t pass = 0; pass < sizeof passes / sizeof *passes; pass++) {
        const uint32_t flags = passes[pass];
        for (uint32_t factor = 1; factor <= AMBI_SHAPE_LARGEST_TEAM; factor *= 2) {
            if (team / factor > 1) add_variant(fallbacks, with_team(team / factor, flags));
            if (team * factor > 1) add_variant(fallbacks, with_team(team_of((uint64_t)team * factor), flags));
        }
        add_variant(fallbacks, (variant){.team = elastic.team, .flags = elastic.flags | flags});
    }
    add_variant(fallbacks, general);
}

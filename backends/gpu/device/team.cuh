// Teams: the threads that run one iteration of a kernel together. This is the part of the dialect that a team's body
// calls; ambi/plugin/source.h says what each call means, and docs/inner-loops.md gives the order of folding.
#define AMBI_CLOSURE [&]() __attribute__((always_inline))
#define AMBI_METHOD __device__ __forceinline__

enum {
    AMBI_TEAM_WARP = 32,
    AMBI_TEAM_SHORT = 16,       // Up to this many trips fold one by one.
    AMBI_TEAM_LEAST_ROUNDS = 8, // A chunk has at least this many trips a lane,
    AMBI_TEAM_MOST_CHUNKS = 32  // and a loop has at most this many chunks.
};

template <class A> static __device__ constexpr A ambi_team_most(A a, A b) { return a > b ? a : b; }

// A team of up to 32 threads is part of a warp, and a larger one is a block. If `longest` is not 0, the team leaves to
// another any iteration whose inner loops have more trips than that. Each trip in flight takes registers.
template <int threads, int longest = 0, int in_flight = (threads < 8 || threads >= 32 ? 8 : 4)> struct ambi_team {
    static constexpr int most_batch = in_flight;
    static constexpr int size = threads, width = threads < AMBI_TEAM_WARP ? threads : AMBI_TEAM_WARP, limit = longest;
    static constexpr bool is_short = longest != 0 && longest <= AMBI_TEAM_SHORT;
    char *shared, *scratch;
    unsigned *stage;        // A block's: AMBI_TEAM_STAGE_WORDS, through which its warps pass values.
    unsigned long deferred; // The trips of the iteration that it has just left, else 0.

    static AMBI_METHOD int rank() { return threadIdx.x & (size - 1); }
    static AMBI_METHOD int lane() { return threadIdx.x & (width - 1); }
    static AMBI_METHOD unsigned mask() { return ~0u >> (32 - width) << (threadIdx.x & 31 & -width); }
};

AMBI_TEMPLATE(class Team) bool ambi_team_leads(Team *) { return Team::rank() == 0; }
AMBI_TEMPLATE(class Team) char *ambi_team_shared(Team *team, int offset) { return team->shared + offset; }
AMBI_TEMPLATE(class Team) char *ambi_team_scratch(Team *team, int offset) { return team->scratch + offset; }

AMBI_TEMPLATE(class Team) void ambi_team_barrier(Team *) {
    if constexpr (Team::size > AMBI_TEAM_WARP)
        __syncthreads();
    else if constexpr (Team::size > 1)
        __syncwarp(Team::mask());
}

AMBI_TEMPLATE(class Team, class T) void ambi_team_clear(Team *, T *variable) {
    constexpr int bytes = sizeof(T), quads = bytes / sizeof(ambi_quad);
    for (int q = Team::rank(); q < quads; q += Team::size) ((ambi_quad *)variable)[q] = {};
    for (int b = quads * sizeof(ambi_quad) + Team::rank(); b < bytes; b += Team::size) ((char *)variable)[b] = 0;
}

AMBI_TEMPLATE(class Team, class Count) bool ambi_team_defers(Team *team, Count trips) {
    if (Team::limit == 0 || trips <= Team::limit) return false;
    team->deferred = trips;
    return true;
}

// The value that another lane of the team's warp has: lane `other`, or with `is_xor` this lane's number ^ `other`.
AMBI_TEMPLATE(class Team, bool is_xor, class T) void ambi_team_shuffle(T *value, int other) {
    if constexpr (Team::size > 1) {
        ambi_words<T> words(*value);
#pragma unroll
        for (int w = 0; w < words.count; w++)
            words.word[w] = is_xor ? __shfl_xor_sync(Team::mask(), words.word[w], other)
                                   : __shfl_sync(Team::mask(), words.word[w], other, Team::width);
        memcpy((void *)value, words.word, sizeof(T));
    }
}

// The stage's first words are for this alone. `is_free` says that a barrier has passed since they were last read.
AMBI_TEMPLATE(class Team, class T) void ambi_team_broadcast(Team *team, T *value, bool is_free = false) {
    if constexpr (Team::size <= AMBI_TEAM_WARP) {
        ambi_team_shuffle<Team, false>(value, 0);
    } else {
        ambi_words<T> words(*value);
        if (!is_free) __syncthreads();
        if (Team::rank() == 0) words.write(team->stage, 1);
        __syncthreads();
        words.read(team->stage, 1);
        memcpy((void *)value, words.word, sizeof(T));
    }
}

// ---- Accumulators ----

// A clause of an inner loop. `Rule` has the identity and the merge. With `is_afresh` each trip starts from the
// identity.
template <class Rule, int elements, bool afresh> struct ambi_team_clause : Rule {
    static constexpr int count = elements;
    static constexpr bool is_afresh = afresh;
    typename Rule::type *variable;
};

template <class T> struct ambi_team_adding {
    using type = T;
    static constexpr bool commutes = true;
    AMBI_METHOD T identity() const { return -T{}; }
    AMBI_METHOD T merge(T a, T b) const {
        if constexpr (__is_class(T) || ambi_traits<T>::is_real)
            return a + b;
        else // Partial sums may overflow where the serial loop's do not.
            return T((unsigned long)a + (unsigned long)b);
    }
};

template <class T, bool is_max> struct ambi_team_choosing {
    using type = T;
    static constexpr bool commutes = true;
    T extreme;
    AMBI_METHOD T identity() const { return extreme; }
    AMBI_METHOD T merge(T a, T b) const { return is_max ? ambi_max(a, b) : ambi_min(a, b); }
};

template <class T> struct ambi_team_combining {
    using type = T;
    static constexpr bool commutes = false;
    T (*start)(), (*combine)(T, T);
    AMBI_METHOD T identity() const { return start(); }
    AMBI_METHOD T merge(T a, T b) const { return combine(a, b); }
};

AMBI_TEMPLATE(int count, class T) auto ambi_team_sum(T *variable) {
    return ambi_team_clause<ambi_team_adding<T>, count, false>{{}, variable};
}
AMBI_TEMPLATE(class T) auto ambi_team_min(T *variable, T identity) {
    return ambi_team_clause<ambi_team_choosing<T, false>, 1, true>{{identity}, variable};
}
AMBI_TEMPLATE(class T) auto ambi_team_max(T *variable, T identity) {
    return ambi_team_clause<ambi_team_choosing<T, true>, 1, true>{{identity}, variable};
}
AMBI_TEMPLATE(class T) auto ambi_team_combine(T *variable, T (*identity)(), T (*combine)(T, T)) {
    return ambi_team_clause<ambi_team_combining<T>, 1, false>{{identity, combine}, variable};
}

// One thread's share of a clause's 32 lanes: its own, and those that are a multiple of the team's size above it.
template <class Team, class Clause> struct ambi_team_fold {
    using T = typename Clause::type;
    static constexpr int count = Clause::count, lanes = Team::is_short && Team::size == 1 ? 1 : 32 / Team::width;
    static constexpr bool is_serial = Team::is_short && Team::size == 1;
    const Clause clause;
    // The folding of a long array is a loop, lest it take minutes to compile. It works on `done`, a copy, so that
    // `part` can still be in registers.
    T old[count], part[lanes][count], done[lanes][count], total[lanes][count];

#define AMBI_TEAM_EACH_ELEMENT _Pragma("unroll") for (int e = 0; e < count; e++)
#define AMBI_TEAM_EACH_FOLDED _Pragma("unroll(count <= 4 ? count : 1)") for (int e = 0; e < count; e++)
#define AMBI_TEAM_EACH_LANE _Pragma("unroll(lanes <= 8 ? lanes : 1)") for (int s = 0; s < lanes; s++)

    AMBI_METHOD ambi_team_fold(Clause given) : clause(given) {
        AMBI_TEAM_EACH_ELEMENT old[e] = clause.variable[e];
        AMBI_TEAM_EACH_LANE AMBI_TEAM_EACH_FOLDED total[s][e] = clause.identity();
    }
    AMBI_METHOD void begin_chunk() { AMBI_TEAM_EACH_LANE AMBI_TEAM_EACH_ELEMENT part[s][e] = clause.identity(); }

    AMBI_METHOD void before_trip(int s) {
        AMBI_TEAM_EACH_ELEMENT clause.variable[e] = Clause::is_afresh || is_serial ? clause.identity() : part[s][e];
    }
    AMBI_METHOD void after_trip(int s) {
        AMBI_TEAM_EACH_ELEMENT {
            if (is_serial)
                old[e] = clause.merge(old[e], clause.variable[e]);
            else
                part[s][e] = Clause::is_afresh ? clause.merge(part[s][e], clause.variable[e]) : clause.variable[e];
        }
    }

    // In a block, the first `chunks` warps have one each, and the first warp keeps the totals.
    AMBI_METHOD void end_chunks(Team *team, bool is_short, int chunks) {
        AMBI_TEAM_EACH_LANE AMBI_TEAM_EACH_ELEMENT done[s][e] = part[s][e];
        if (is_short) return;
        if constexpr (Team::size <= AMBI_TEAM_WARP) {
            AMBI_TEAM_EACH_LANE AMBI_TEAM_EACH_FOLDED total[s][e] = clause.merge(total[s][e], done[s][e]);
        } else {
            AMBI_TEAM_EACH_FOLDED gather(team->stage + AMBI_TEAM_VALUE_WORDS, chunks, e);
        }
    }
    AMBI_METHOD void gather(unsigned *stage, int chunks, int e) {
        using words = ambi_words<T>;
        constexpr int room = (AMBI_TEAM_STAGE_WORDS - AMBI_TEAM_VALUE_WORDS) / (32 * words::count);
        constexpr int warps = room < Team::size / 32 ? room : Team::size / 32;
#pragma unroll 1
        for (int first = 0; first < Team::size / 32; first += warps) {
            const unsigned place = Team::rank() - 32 * first;
            __syncthreads();
            if (place < 32 * warps) words(done[0][e]).write(stage + place, 32 * warps);
            __syncthreads();
            if (Team::rank() >= 32) continue;
#pragma unroll(words::count <= 2 ? warps : 1)
            for (int w = 0; w < warps; w++) {
                words other;
                other.read(stage + 32 * w + Team::lane(), 32 * warps);
                if (first + w < chunks) total[0][e] = clause.merge(total[0][e], other.get());
            }
        }
    }

    // Each lane has at most one trip.
    AMBI_METHOD void fold_in_turn(int trips, int e) {
        AMBI_TEAM_EACH_LANE {
#pragma unroll 1
            for (int k = 0; k < Team::width && s * Team::width + k < trips; k++) {
                T value = done[s][e];
                ambi_team_shuffle<Team, false>(&value, k);
                old[e] = clause.merge(old[e], value);
            }
        }
    }
    AMBI_METHOD void fold_by_halves(int e) {
#pragma unroll
        for (int half = lanes / 2; half > 0; half /= 2)
#pragma unroll(lanes <= 8 ? lanes : 1)
            for (int s = 0; s < half; s++) total[s][e] = clause.merge(total[s][e], total[s + half][e]);
        T mine = total[0][e];
#pragma unroll
        for (int half = Team::width / 2; half > 0; half /= 2) {
            T other = mine;
            ambi_team_shuffle<Team, true>(&other, half);
            if (Clause::commutes || Team::lane() < half) mine = clause.merge(mine, other);
        }
        if (!Clause::commutes) ambi_team_shuffle<Team, false>(&mine, 0);
        old[e] = clause.merge(old[e], mine);
    }
    AMBI_METHOD void end(Team *team, bool is_short, int trips, bool &is_stage_free) {
        if constexpr (!is_serial) { // Without these braces, NVRTC keeps a loop that has a pragma.
            AMBI_TEAM_EACH_FOLDED {
                if (Team::rank() < 32) is_short ? fold_in_turn(trips, e) : fold_by_halves(e);
                if (Team::size > AMBI_TEAM_WARP) ambi_team_broadcast(team, &old[e], is_stage_free);
                is_stage_free = false;
            }
        }
        AMBI_TEAM_EACH_ELEMENT clause.variable[e] = old[e];
    }
};

// ---- Loops ----

// The variables through which the closures learn which trip to run, and the closures.
template <class Count, class Loads, class Body> struct ambi_team_trip {
    Count *first;
    int *offset, *slot, *place;
    Loads &loads;
    Body &body;
};

// Runs `batch` of this thread's trips, from its m-th of a step: all their loads, and then each. With `is_cut`, only
// those before `left`; the others load what the batch's first trip does, so that no branch parts the loads.
AMBI_TEMPLATE(int gap, int lanes, int batch, bool is_cut, class Trip, class Count, class... Folds)
void ambi_team_batch(const Trip &trip, Count base, int rank, int left, int slot, int m, Folds &...folds) {
    *trip.first = base + rank;
#pragma unroll
    for (int u = 0; u < batch; u++) {
        const int offset = (m + u) * gap;
        *trip.offset = !is_cut || rank + offset < left ? offset : m * gap - rank;
        *trip.place = u;
        trip.loads();
    }
#pragma unroll
    for (int u = 0; u < batch; u++) {
        *trip.offset = (m + u) * gap;
        *trip.place = u;
        *trip.slot = slot + m + u;
        if (is_cut && rank + *trip.offset >= left) continue;
        (folds.before_trip((m + u) % lanes), ...);
        trip.body();
        (folds.after_trip((m + u) % lanes), ...);
    }
}

// Runs trips base + rank, base + rank + gap and so on, below base + count. A step gives each of `lanes` a trip or more.
// If `fixed` is not 0, it is the count, and the steps are unrolled.
AMBI_TEMPLATE(int gap, int lanes, int batch, int fixed, class Trip, class Count, class... Folds)
void ambi_team_walk(const Trip &trip, Count base, Count count, int rank, int slot, Folds &...folds) {
    constexpr int step = ambi_team_most(batch, lanes), batches = step <= 8 || fixed ? step / batch : 1;
    if constexpr (fixed != 0) {
#pragma unroll
        for (int m = 0; m < fixed / (batch * gap) * batch; m += batch)
            ambi_team_batch<gap, lanes, batch, false>(trip, base, rank, 0, slot, m, folds...);
        constexpr int done = fixed / (batch * gap) * batch, rest = (fixed + gap - 1) / gap - done;
        if constexpr (rest > 0) ambi_team_batch<gap, lanes, rest, true>(trip, base, rank, fixed, slot, done, folds...);
    } else {
#pragma unroll 1
        for (; batch > 1 && count >= step * gap; count -= step * gap, base += step * gap)
#pragma unroll(batches)
            for (int m = 0; m < step; m += batch)
                ambi_team_batch<gap, lanes, batch, false>(trip, base, rank, 0, 0, m, folds...);
#pragma unroll 1
        for (; count > 0; count -= step * gap, base += step * gap) {
            const int left = count < step * gap ? (int)count : step * gap;
#pragma unroll(batches)
            for (int m = 0; m < step; m += batch)
                if (m * gap < left) ambi_team_batch<gap, lanes, batch, true>(trip, base, rank, left, 0, m, folds...);
            if (batch > 1 || count <= step * gap) break;
        }
    }
}

template <class Count> static __device__ constexpr Count ambi_team_chunk(Count trips) {
    return 32 * ambi_team_most<Count>(AMBI_TEAM_LEAST_ROUNDS, (trips - 1) / (32 * AMBI_TEAM_MOST_CHUNKS) + 1);
}

// In each pass a warp takes a chunk, and a smaller team is a warp by itself.
AMBI_TEMPLATE(int batch, class Team, class Trip, class Count, class... Folds)
void ambi_team_passes(Team *team, const Trip &trip, Count trips, Folds &...folds) {
    constexpr int warps = Team::size / Team::width, lanes = sizeof...(Folds) ? 32 / Team::width : 1;
    const Count size = ambi_team_chunk(trips), before = Team::rank() / Team::width * size;
#pragma unroll 1
    for (Count left = trips;; left -= warps * size) {
        const bool is_last = warps == AMBI_TEAM_MOST_CHUNKS || left <= warps * size;
        const Count count = before >= left ? 0 : left - before < size ? left - before : size;
        (folds.begin_chunk(), ...);
        ambi_team_walk<Team::width, lanes, batch, 0>(trip, trips - left + before, count, Team::lane(), 0, folds...);
        (folds.end_chunks(team, trips <= AMBI_TEAM_SHORT, is_last && warps > 1 ? int((left - 1) / size) + 1 : warps),
         ...);
        if (is_last) break;
    }
}

AMBI_TEMPLATE(int batch, int trips, class Team, class Trip, class... Folds)
void ambi_team_unrolled_passes(Team *team, const Trip &trip, Folds &...folds) {
    constexpr int warps = Team::size / Team::width, lanes = sizeof...(Folds) ? 32 / Team::width : 1;
    constexpr int size = ambi_team_chunk(trips), whole = trips / size, rest = trips % size;
    constexpr int chunks = whole + (rest > 0);
    const int warp = Team::rank() / Team::width;
#pragma unroll
    for (int first = 0; first < chunks; first += warps) {
        const unsigned base = (first + warp) * size, slot = first / warps * (size / Team::width);
        (folds.begin_chunk(), ...);
        if (first + warps <= whole || (first < whole && first + warp < whole))
            ambi_team_walk<Team::width, lanes, batch, size>(trip, base, 0u, Team::lane(), slot, folds...);
        else if (rest && first + warp == whole)
            ambi_team_walk<Team::width, lanes, batch, rest>(trip, base, 0u, Team::lane(), slot, folds...);
        (folds.end_chunks(team, trips <= AMBI_TEAM_SHORT, chunks - first < warps ? chunks - first : warps), ...);
    }
}

AMBI_TEMPLATE(bool is_chunked, int batch, int fixed, class Team, class Trip, class Count, class... Folds)
void ambi_team_run(Team *team, const Trip &trip, Count trips, Folds... folds) {
    constexpr bool is_alone = Team::is_short && Team::size == 1;
    if constexpr (is_alone || (sizeof...(Folds) == 0 && (!is_chunked || Team::size <= AMBI_TEAM_WARP)))
        ambi_team_walk<Team::size, 1, batch, fixed>(trip, Count(0), trips, Team::rank(), 0, folds...);
    else if constexpr (fixed != 0)
        ambi_team_unrolled_passes<batch, fixed>(team, trip, folds...);
    else
        ambi_team_passes<batch>(team, trip, trips, folds...);
    [[maybe_unused]] bool is_stage_free = trips > AMBI_TEAM_SHORT;
    (folds.end(team, trips <= AMBI_TEAM_SHORT, (int)trips, is_stage_free), ...);
}

AMBI_TEMPLATE(bool is_chunked, int batch, int fixed, class Team, class Count, class Loads, class Body, class... Clauses)
void ambi_team_for(Team *team, Count trips, Count *first, int *offset, int *slot, int *place, Loads loads, Body body,
                   Clauses... clauses) {
    const ambi_team_trip<Count, Loads, Body> trip = {first, offset, slot, place, loads, body};
    if (trips != 0)
        ambi_team_run<is_chunked, (batch < Team::most_batch ? batch : Team::most_batch), fixed>(
            team, trip, trips, ambi_team_fold<Team, Clauses>(clauses)...);
}

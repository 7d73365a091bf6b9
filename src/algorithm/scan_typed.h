/* The scan for one type, NUMBER. scan.c includes this once for each. */
#define TYPED(name) AMBI_JOIN_(name##_, NUMBER)

/* clang-format off */
AMBI_SHARED(
    /* Scans a whole group, and returns its total. `to` may be `from`. */
    static inline NUMBER TYPED(scan_group)(NUMBER *to, const NUMBER *from, bool inclusive, NUMBER span, NUMBER tile,
                                           NUMBER group) {
        NUMBER sums[GROUP / RUN][RUN + 1], run = 0;
        for (int r = 0; r < GROUP / RUN; r++) {
            NUMBER sum = 0;
            sums[r][0] = 0;
            for (int k = 0; k < RUN; k++) sums[r][k + 1] = sum += from[r * RUN + k];
        }
        for (int r = 0; r < GROUP / RUN; r++) {
            const NUMBER *own = sums[r] + inclusive;
            for (int k = 0; k < RUN; k++) to[r * RUN + k] = span + (tile + (group + (run + own[k])));
            run += sums[r][RUN];
        }
        return run;
    }

    static inline NUMBER TYPED(group_total)(const NUMBER *from) {
        NUMBER group = 0;
        for (int r = 0; r < GROUP / RUN; r++) {
            NUMBER run = 0;
            for (int k = 0; k < RUN; k++) run += from[r * RUN + k];
            group += run;
        }
        return group;
    }

    /* The last tile has no total, since nothing comes after it. */
    typedef struct TYPED(tile) { NUMBER total, carry, span_carry; } TYPED(tile);
)

AMBI_KERNEL(TYPED(scan_totals), (size_t t), (TYPED(tile) *tiles, const NUMBER *from), {
    NUMBER total = 0;
    for (size_t g = 0; g < TILE; g += GROUP) total += TYPED(group_total)(from + t * TILE + g);
    tiles[t].total = total;
})

AMBI_KERNEL(TYPED(scan_carries), (int once), (TYPED(tile) *tiles, size_t first, size_t end), {
    for (size_t t = first; t < end; t++) {
        const NUMBER sum = t ? tiles[t - 1].carry + tiles[t - 1].total : 0, span = t ? tiles[t - 1].span_carry : 0;
        tiles[t].carry = t % SPAN_TILES ? sum : 0;
        tiles[t].span_carry = t % SPAN_TILES ? span : span + sum;
    }
})

/* Scans tile t, and meanwhile totals the one `slab` tiles on. */
AMBI_KERNEL(TYPED(scan_tiles), (size_t t),
            (NUMBER *to, const NUMBER *from, size_t count, bool inclusive, TYPED(tile) *tiles, size_t slab), {
    const NUMBER span = tiles[t].span_carry, tile = tiles[t].carry;
    const bool looks_ahead = (t + slab + 1) * TILE < count;
    const size_t end = ambi_min((t + 1) * TILE, count);
    size_t at = t * TILE;
    NUMBER group = 0, ahead = 0;
    for (; end - at >= GROUP; at += GROUP) {
        if (looks_ahead) ahead += TYPED(group_total)(from + at + slab * TILE);
        group += TYPED(scan_group)(to + at, from + at, inclusive, span, tile, group);
    }
    if (looks_ahead) tiles[t + slab].total = ahead;
    if (at == end) return;

    NUMBER padded[GROUP] = {0};
    for (size_t i = at; i < end; i++) padded[i - at] = from[i];
    TYPED(scan_group)(padded, padded, inclusive, span, tile, group);
    for (size_t i = at; i < end; i++) to[i] = padded[i - at];
})
/* clang-format on */

static ambi_status TYPED(scan)(ambi_stream *stream, const scan_request *r) {
    const size_t count = ambi_divide_up(r->count, TILE);
    const size_t slab = ambi_device_threads(stream) * CACHED_BYTES / (TILE * sizeof(NUMBER));
    void *tiles = NULL;
    AMBI_TRY(ambi_scratch(stream, count * sizeof(TYPED(tile)), &tiles));
    ambi_status status = ambi_for_each(stream, ambi_min(slab, count - 1), TYPED(scan_totals), tiles, r->from);
    for (size_t first = 0; first < count && status == AMBI_OK; first += slab) {
        const size_t end = ambi_min(first + slab, count);
        ambi_for_each(stream, 1, TYPED(scan_carries), tiles, first, end);
        status = ambi_for_each(stream, ambi_range1((int64_t)first, (int64_t)end), TYPED(scan_tiles), r->to, r->from,
                               r->count, r->inclusive, tiles, slab);
    }
    ambi_scratch_free(stream, tiles);
    return status;
}

#undef TYPED
#undef NUMBER

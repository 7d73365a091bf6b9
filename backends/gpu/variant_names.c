/* A variant's name, as the profile shows it and AMBI_SHAPE takes it. */
#include "variants.h"

#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

static const char *const shapes[SHAPE_KINDS] = {
    [SHAPE_FLAT] = "flat", [SHAPE_WIDE] = "wide", [SHAPE_TILED] = "tiled", [SHAPE_FOLDS] = "folds"};

/* A precision of 0 prints nothing for the number 0. */
void ambi_gpu_name_variant(const variant *way, char *name, size_t bytes) {
    const char *constants = way->fixed ? "-constants" : "";
    const char *copies = way->flags & VARIANT_CHECKED   ? "-private-checked"
                         : way->flags & VARIANT_PRIVATE ? "-private"
                                                        : "";
    if (way->flags & VARIANT_ELASTIC)
        snprintf(name, bytes, "elastic%s", copies);
    else if (way->team)
        snprintf(name, bytes, "team%u%s%s%s", way->team, way->flags & VARIANT_INNERMOST ? "-innermost" : "", constants,
                 copies);
    else if (way->flags & VARIANT_CHECKED)
        snprintf(name, bytes, "private-checked");
    else if (!way->shape)
        snprintf(name, bytes, "its general variant");
    else
        snprintf(name, bytes, "%s%.0u%s%.0u%s%.0u%s%.0u%s%s", shapes[way->shape], way->items, way->rows ? "-rows" : "",
                 way->rows, way->block ? "-block" : "", way->block, way->resident ? "-resident" : "", way->resident,
                 way->flags & VARIANT_SHARED ? "-shared" : "", constants);
}

static uint16_t number_after(const char *name, const char *word) {
    const char *found = strcasestr(name, word);
    return found ? (uint16_t)strtoul(found + strlen(word), NULL, 10) : 0;
}

/* The core has checked the words. */
variant ambi_gpu_named_variant(const char *name) {
    variant way = {.rows = number_after(name, "-rows"),
                   .block = number_after(name, "-block"),
                   .flags = strcasestr(name, "-shared") ? VARIANT_SHARED : 0,
                   .fixed = strcasestr(name, "-constants") ? UINT64_MAX : 0};
    for (shape_kind kind = SHAPE_FLAT; kind < SHAPE_KINDS; kind++)
        if (strncasecmp(name, shapes[kind], strlen(shapes[kind])) == 0) way.shape = (uint8_t)kind;
    if (!way.shape && strcasestr(name, "-innermost")) way.flags |= VARIANT_INNERMOST;
    if (way.shape) way.items = (uint8_t)number_after(name, shapes[way.shape]);
    if (way.shape == SHAPE_FOLDS) way.resident = number_after(name, "-resident");
    return way;
}

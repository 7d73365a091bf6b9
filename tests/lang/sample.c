/* Takes a kernel through the front end without the macros. */
#include "sample.h"

#include <stdlib.h>
#include <string.h>

static char *cut(char **rest, char separator) {
    char *part = *rest + strspn(*rest, " "), *end = strchr(part, separator);
    *rest = end ? end + 1 : part + strlen(part);
    if (end) *end = 0;
    return part;
}

static ambi_parameter parameter_from(const char *text) {
    static const char marks[] = "+<>&#";
    const char *mark = *text ? strchr(marks, *text) : NULL;
    if (!mark) return (ambi_parameter){.declaration = text};
    bool is_array = *mark == '#';
    return (ambi_parameter){.declaration = text + 1,
                            .kind = AMBI_PARAMETER_SUM + (uint32_t)(is_array ? 0 : mark - marks),
                            .count = is_array ? SAMPLE_SUM_N_COUNT : 1,
                            .is_array = is_array,
                            .identity = "none",
                            .combine = "merge"};
}

sample *sample_open(const char *text, size_t length) {
    sample *s = calloc(1, sizeof *s);
    char *rest = calloc(length + 1, 1);
    if (!s || !rest) abort();
    s->copy = memcpy(rest, text, length);
    s->shared = (ambi_text){cut(&rest, '@'), "shared.h", 1, 16, 16};
    char *indices = cut(&rest, '@'), *parameters = cut(&rest, '@');
    ambi_kernel *kernel = &s->descriptor;
    *kernel = (ambi_kernel){
        .name = "sample", .body = {rest, "kernel.c", 100, 16, 16}, .indices = s->indices, .parameters = s->parameters};
    while (*indices && kernel->rank < AMBI_MAX_RANK) s->indices[kernel->rank++].declaration = cut(&indices, ';');
    while (*parameters && kernel->parameter_count < AMBI_MAX_PARAMETERS)
        s->parameters[kernel->parameter_count++] = parameter_from(cut(&parameters, ';'));
    return s;
}

bool sample_check(sample *s) {
    ambi_lang_kernel_free(s->kernel);
    ambi_lang_unit_free(s->unit);
    s->unit = ambi_lang_read(&s->shared, 1, &s->refusal);
    s->kernel = s->unit ? ambi_lang_check(s->unit, &s->descriptor, &s->refusal) : NULL;
    return s->kernel != NULL;
}

void sample_close(sample *s) {
    ambi_lang_kernel_free(s->kernel);
    ambi_lang_unit_free(s->unit);
    free(s->copy);
    free(s);
}

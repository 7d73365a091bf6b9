/* Finds the records that ambi/detail/scan.h leaves under AMBI_SCANNING_, and takes each kernel through the front end:
 *
 *     ambi_scanned_("name" "base file" ("index"...) ("KIND" "declaration" ...)...) { body }
 *
 * To the front end that is one more function, which nothing calls. The records that embedded.h and text.h leave, of the
 * file's name and flags, are declarations that nothing uses. */
#include "scan.h"

#include "lang/lang.h"
#include "lang/parse/lexer.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define RECORD "ambi_scanned_"
enum { NO_PACKING = 16 };

typedef struct extents {
    ambi_lang_extent *at;
    size_t count;
} extents;

static bool is_spelled(const ambi_lang_token *token, const char *text) {
    return token->length == strlen(text) && strncmp(token->start, text, token->length) == 0;
}

/* The text that the # operator quoted. Moves past the token, unless it is no string. */
static const char *take_string(const ambi_lang_token **cursor) {
    const ambi_lang_token *token = *cursor;
    if (token->kind != TOKEN_STRING) return "";
    char *text = allocate(token->length, 1), *to = text;
    for (const char *at = token->start + 1; at < token->start + token->length - 1; at++)
        *to++ = *(*at == '\\' ? ++at : at);
    ++*cursor;
    return text;
}

static uint32_t read_flags(const ambi_lang_token *list) {
    uint32_t flags = 0;
    for (const ambi_lang_token *token = list + 1; token < list + list->span; token++) {
        if (is_spelled(token, "AMBI_HOST_UNSIGNED_CHAR")) flags |= AMBI_HOST_UNSIGNED_CHAR;
        if (is_spelled(token, "AMBI_HOST_FP_CONTRACT")) flags |= AMBI_HOST_FP_CONTRACT;
        if (is_spelled(token, "AMBI_HOST_FAST_MATH")) flags |= AMBI_HOST_FAST_MATH;
        if (is_spelled(token, "AMBI_HOST_SAME_MATH")) flags |= AMBI_HOST_SAME_MATH;
        if (is_spelled(token, "AMBI_HOST_CLANG")) flags |= AMBI_HOST_CLANG;
    }
    return flags;
}

/* The other files are not known yet, but the C library is: this command has it too. */
static bool may_be_elsewhere(const char *name, bool is_system) {
    return !starts_with(name, "ambi_") && !starts_with(name, "__") && !(is_system && dlsym(RTLD_DEFAULT, name));
}

static const ambi_lang_linker later = {.may_find = may_be_elsewhere};

/* Has the front end work out a constant condition. */
static bool is_true(const ambi_lang_unit *unit, uint32_t host, const char *condition) {
    const ambi_kernel probe = {
        .host = host,
        .rank = 1,
        .parameter_count = 1,
        .name = "",
        .body = {format_text("{ typedef char ambi_type_[%s ? 1 : -1]; }", condition), "", 1, NO_PACKING, NO_PACKING},
        .indices = &(ambi_index){.declaration = "int ambi_index_"},
        .parameters = &(ambi_parameter){.declaration = "int ambi_value_"}};
    ambi_lang_kernel *checked = ambi_lang_check(unit, &probe, &(ambi_lang_refusal){0});
    bool is_accepted = checked != NULL;
    ambi_lang_kernel_free(checked);
    return is_accepted;
}

/* AMBI_SUM_N's count may be any constant expression. */
static uint32_t evaluate_count(const ambi_lang_unit *unit, uint32_t host, const char *expression) {
    uint32_t least = 1, most = AMBI_MAX_SUM_N_BYTES;
    while (least < most) {
        uint32_t middle = (least + most) / 2;
        if (is_true(unit, host, format_text("%s <= %u", expression, middle)))
            most = middle;
        else
            least = middle + 1;
    }
    return least;
}

static ambi_parameter read_parameter(const ambi_lang_unit *unit, uint32_t host, const ambi_lang_token *token) {
    static const char *const kinds[] = {[AMBI_PARAMETER_VALUE] = "AMBI_A_VALUE_",
                                        [AMBI_PARAMETER_SUM] = "AMBI_A_SUM_",
                                        [AMBI_PARAMETER_MIN] = "AMBI_A_MIN_",
                                        [AMBI_PARAMETER_MAX] = "AMBI_A_MAX_",
                                        [AMBI_PARAMETER_COMBINE] = "AMBI_A_COMBINE_"};
    ambi_parameter parameter = {0};
    const char *kind = take_string(&token);
    while (parameter.kind < AMBI_PARAMETER_COMBINE && strcmp(kinds[parameter.kind], kind) != 0) parameter.kind++;
    parameter.declaration = take_string(&token);
    if (parameter.kind == AMBI_PARAMETER_VALUE) return parameter;
    const char *count = take_string(&token);
    parameter.is_array = *take_string(&token) == '1';
    parameter.count = parameter.is_array ? evaluate_count(unit, host, count) : 1;
    if (parameter.kind != AMBI_PARAMETER_COMBINE) return parameter;
    parameter.identity = take_string(&token);
    parameter.combine = take_string(&token);
    return parameter;
}

/* All of the descriptor but its body. `record` is the bracket that opens it. */
static ambi_kernel read_record(const ambi_lang_unit *unit, uint32_t host, const ambi_lang_token *record,
                               scanned_kernel *found) {
    ambi_index *indices = allocate(AMBI_MAX_RANK, sizeof *indices);
    ambi_parameter *parameters = allocate(AMBI_MAX_PARAMETERS, sizeof *parameters);
    ambi_kernel kernel = {.size = sizeof kernel,
                          .version = AMBI_KERNEL_VERSION,
                          .order_version = AMBI_ORDER_VERSION,
                          .host = host,
                          .indices = indices,
                          .parameters = parameters};
    const ambi_lang_token *token = record + 1;
    kernel.name = found->name = take_string(&token);
    found->base_file = format_text("%.*s", (int)token->length, token->start);
    token = token_after(token);
    if (token->kind != '(') return kernel;
    for (const ambi_lang_token *index = token + 1; index->kind == TOKEN_STRING && kernel.rank < AMBI_MAX_RANK;)
        indices[kernel.rank++].declaration = take_string(&index);
    for (token = token_after(token); token->kind == '(' && kernel.parameter_count < AMBI_MAX_PARAMETERS;
         token = token_after(token))
        parameters[kernel.parameter_count++] = read_parameter(unit, kernel.host, token + 1);
    return kernel;
}

static void write_placed(FILE *out, const char *file, int line, const char *start, size_t length) {
    fprintf(out, "# %d \"", line);
    for (const unsigned char *at = (const unsigned char *)file; *at; at++)
        fprintf(out, *at == '"' || *at == '\\' ? "\\%c" : *at < ' ' ? "\\%03o" : "%c", *at);
    fputs("\"\n", out);
    fwrite(start, 1, length, out);
    fputc('\n', out);
}

static const char *body_text(const ambi_lang_token *brace) {
    const ambi_lang_token *last = brace + brace->span;
    draft body;
    write_placed(draft_open(&body), brace->source->file, brace->line, brace->start,
                 (size_t)(last->start + last->length - brace->start));
    return draft_close(&body);
}

static const char *word_refusal(const ambi_kernel *kernel, const ambi_lang_refusal *why) {
    if (why->out_of_memory) die("out of memory");
    const char *error =
        format_text("%s:%d: error: kernel %s is refused: %s\n", why->file, why->line, kernel->name, why->message);
    if (strstr(why->message, "AMBI_SHARED"))
        error = format_text("%s%s:%d: note: ambicc shares what C files define, but nothing that only the C "
                            "library or ambi does\n",
                            error, why->file, why->line);
    if (why->line == kernel->body.line && strcmp(why->file, kernel->body.file) == 0) return error;
    return format_text("%s%s:%d: note: kernel %s is defined here\n", error, kernel->body.file, kernel->body.line,
                       kernel->name);
}

static void add_reached(extents *all, const ambi_lang_kernel *checked) {
    size_t count = 0;
    const ambi_lang_extent *reached = ambi_lang_reached(checked, &count);
    for (size_t e = 0; e < count; e++) {
        all->at = grow(all->at, all->count, sizeof *all->at);
        all->at[all->count] = reached[e];
        all->at[all->count++].file = format_text("%s", reached[e].file);
    }
}

static scanned_kernel check_kernel(const ambi_lang_unit *unit, const ambi_lang_token *name, uint32_t host,
                                   extents *reached) {
    scanned_kernel found = {.body = ""};
    ambi_kernel kernel = read_record(unit, host, name + 1, &found);
    const ambi_lang_token *brace = token_after(name + 1);
    if (brace->kind != '{') {
        found.refusal = format_text("%s:%d: error: kernel %s has no body; give it one in braces\n", name->source->file,
                                    name->line, kernel.name);
        return found;
    }
    found.body = body_text(brace);
    kernel.body = (ambi_text){found.body, name->source->file, name->line, NO_PACKING, NO_PACKING};
    if (brace->source->pack > 0) kernel.body.pack_before = kernel.body.pack_after = (int16_t)brace->source->pack;

    ambi_lang_refusal why = {0};
    ambi_lang_kernel *checked = ambi_lang_check_linked((ambi_lang_file){unit, host, NULL}, &kernel, &later, &why);
    if (checked) {
        add_reached(reached, checked);
        found.cost = ambi_lang_facts(checked)->cost;
        found.flags = ambi_lang_facts(checked)->flags;
    } else {
        found.refusal = word_refusal(&kernel, &why);
    }
    ambi_lang_kernel_free(checked);
    return found;
}

static int by_start(const void *left, const void *right) {
    const ambi_lang_extent *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

/* Sorts them. */
static void write_reached(FILE *out, extents reached) {
    if (reached.count) qsort(reached.at, reached.count, sizeof *reached.at, by_start);
    for (size_t e = 0; e < reached.count; e++) {
        const ambi_lang_extent *each = &reached.at[e];
        if (e && each->start == each[-1].start) continue;
        bool is_packed = each->pack && each->pack != NO_PACKING;
        if (is_packed) fprintf(out, each->pack > 0 ? "#pragma pack(%d)\n" : "#pragma pack(unknown%d)\n", each->pack);
        write_placed(out, each->file, each->line, each->start, each->length);
        if (is_packed) fputs("#pragma pack()\n", out);
    }
}

static void write_refused(FILE *out, const ambi_lang_refused *refused) {
    for (; refused; refused = refused->next) {
        char *reason = format_text("%s", refused->reason);
        for (char *at = reason; (at = strpbrk(at, "\"\\"));) *at = *at == '"' ? '\'' : '/';
        const char *record = format_text("int " AMBI_LANG_REFUSED "%s = \"%s\";", refused->name, reason);
        write_placed(out, refused->place.file, refused->place.line, record, strlen(record));
    }
}

/* Whether one of these is a function outside the marks that AMBI_SHARED leaves. */
static bool has_unshared_function(const ambi_lang_token *token, extents reached) {
    if (!reached.count) return false;
    qsort(reached.at, reached.count, sizeof *reached.at, by_start);
    bool is_shared = false;
    for (const ambi_lang_extent *each = reached.at; each < reached.at + reached.count; each++) {
        for (; token->kind != TOKEN_END && token->start < each->start; token++) {
            if (is_spelled(token, "ambi_shared_begin_")) is_shared = true;
            if (is_spelled(token, "ambi_shared_end_")) is_shared = false;
        }
        if (!is_shared && each->start[each->length - 1] == '}') return true;
    }
    return false;
}

/* Integer code has the same bits under any options. */
static void add_exports(const ambi_lang_unit *unit, uint32_t host, extents *reached, FILE *out, scan *found) {
    const ambi_lang_survey survey = ambi_lang_survey_exports((ambi_lang_file){unit, host, NULL}, &later);
    if (!survey.all) die("out of memory");
    extents exported = {0};
    add_reached(&exported, survey.all);
    add_reached(reached, survey.all);
    found->exports_unshared |= survey.has_floating && has_unshared_function(unit->lexicon.tokens, exported);
    found->exports_fma |= survey.calls_fma;
    write_refused(out, survey.refused);
    ambi_lang_kernel_free(survey.all);
}

static void read_file_records(const ambi_lang_unit *unit, scanned_file *file) {
    for (const ambi_lang_token *token = unit->lexicon.tokens; token->kind != TOKEN_END; token++) {
        if (token[1].kind != '(') continue;
        if (is_spelled(token, RECORD "flags_")) file->host |= read_flags(token + 1);
        if (is_spelled(token, RECORD "file_"))
            file->base_file = format_text("%.*s", (int)token[2].length, token[2].start);
    }
}

/* Null for a file past the limits that has no kernel. Other files' kernels then find nothing in it. */
static ambi_lang_unit *read_unit(const char *text, const char *path) {
    ambi_lang_refusal why = {0};
    ambi_lang_unit *unit = ambi_lang_read(&(ambi_text){text, path, 1, NO_PACKING, 0}, 1, &why);
    if (!unit && why.out_of_memory) die("out of memory");
    if (unit || !strstr(text, RECORD "(")) return unit;
    fprintf(stderr, "%s:%d: error: after preprocessing, %s\n", why.file, why.line, why.message);
    exit(EXIT_FAILURE);
}

void scan_file(const char *text, const char *path, unsigned host, bool may_export, scan *found) {
    ambi_lang_unit *unit = read_unit(text, path);
    if (!unit) return;
    scanned_file file = {path, "\"\"", "", host};
    read_file_records(unit, &file);
    extents reached = {0};
    for (const ambi_lang_token *token = unit->lexicon.tokens; token->kind != TOKEN_END; token++) {
        if (token[1].kind != '(' || !is_spelled(token, RECORD)) continue;
        found->kernels = grow(found->kernels, found->kernel_count, sizeof *found->kernels);
        found->kernels[found->kernel_count++] = check_kernel(unit, token, file.host, &reached);
    }
    found->calls_unshared |= has_unshared_function(unit->lexicon.tokens, reached);

    draft embedded;
    FILE *out = draft_open(&embedded);
    if (may_export) add_exports(unit, file.host, &reached, out, found);
    write_reached(out, reached);
    file.text = draft_close(&embedded);
    found->files = grow(found->files, found->file_count, sizeof *found->files);
    found->files[found->file_count++] = file;
    ambi_lang_unit_free(unit);
}

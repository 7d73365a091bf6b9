/* Makes checked kernels: by parsing one and running the passes over its tree, or by rewriting a copy of another. */
#include "parse/parser.h"
#include "passes/passes.h"

#include <fenv.h>
#include <stdlib.h>

typedef struct job {
    ambi_lang_context context;
    void (*run)(void *job);

    /* For parsing: */
    ambi_lang_file file;
    const ambi_lang_linker *linker;
    ambi_lang_survey survey;

    /* For rewriting: */
    const ambi_lang_kernel *original;
    ambi_lang_rewriter *pass;
    void *data;
} job;

static void parse(void *argument) {
    job *j = argument;
    if (ambi_lang_parse_kernel(&j->context, j->file, j->linker))
        ambi_lang_run_passes(&j->context);
    else
        j->context.kernel->facts.cost = UINT32_MAX;
}

static void survey(void *argument) {
    job *j = argument;
    ambi_lang_survey_file(&j->context, j->file, j->linker, &j->survey);
}

static void rewrite(void *argument) {
    job *j = argument;
    ambi_lang_context *c = &j->context;
    c->budget = c->kernel->budget = j->original->budget;
    ambi_lang_copy_kernel(c, j->original);
    j->pass(c, j->data);
    ambi_lang_summarize(c);
}

static ambi_lang_kernel *build_kernel(job *j, const ambi_lang_lexicon *names, const ambi_kernel *descriptor,
                                      ambi_lang_refusal *refusal) {
    ambi_lang_kernel *kernel = calloc(1, sizeof *kernel);
    if (!kernel) {
        ambi_lang_note_out_of_memory(refusal);
        return NULL;
    }
    kernel->pool.refusal = refusal;
    kernel->lexicon.outer = names;
    kernel->descriptor = descriptor;
    kernel->functions_end = &kernel->functions;
    j->context = (ambi_lang_context){.kernel = kernel,
                                     .pool = &kernel->pool,
                                     .host = descriptor->host,
                                     .pass = j->original ? "rewriting" : "parsing"};

    /* Constants fold as they did for the host's compiler, whatever rounding and traps the program has chosen. */
    fenv_t environment;
    (void)fegetenv(&environment);
    (void)fesetenv(FE_DFL_ENV);
    bool is_accepted = ambi_lang_attempt(&kernel->pool, j->run, j);
    (void)fesetenv(&environment);
    if (is_accepted) return kernel;
    ambi_lang_kernel_free(kernel);
    return NULL;
}

ambi_lang_kernel *ambi_lang_check(const ambi_lang_unit *unit, const ambi_kernel *descriptor,
                                  ambi_lang_refusal *refusal) {
    return ambi_lang_check_linked((ambi_lang_file){unit, descriptor->host, NULL}, descriptor, NULL, refusal);
}

ambi_lang_kernel *ambi_lang_check_linked(ambi_lang_file file, const ambi_kernel *descriptor,
                                         const ambi_lang_linker *linker, ambi_lang_refusal *refusal) {
    return build_kernel(&(job){.run = parse, .file = file, .linker = linker}, &file.unit->lexicon, descriptor, refusal);
}

ambi_lang_survey ambi_lang_survey_exports(ambi_lang_file file, const ambi_lang_linker *linker) {
    job j = {.run = survey, .file = file, .linker = linker};
    const ambi_kernel descriptor = {.host = file.host, .name = ""};
    ambi_lang_refusal refusal;
    j.survey.all = build_kernel(&j, &file.unit->lexicon, &descriptor, &refusal);
    return j.survey;
}

ambi_lang_kernel *ambi_lang_rewrite(const ambi_lang_kernel *original, ambi_lang_rewriter *pass, void *data,
                                    ambi_lang_refusal *refusal) {
    job j = {.run = rewrite, .original = original, .pass = pass, .data = data};
    return build_kernel(&j, original->lexicon.outer, original->descriptor, refusal);
}

void ambi_lang_kernel_free(ambi_lang_kernel *kernel) {
    if (!kernel) return;
    free(kernel->lexicon.tokens);
    ambi_lang_release(&kernel->pool);
    free(kernel);
}

const ambi_facts *ambi_lang_facts(const ambi_lang_kernel *kernel) { return &kernel->facts; }

const char *ambi_lang_excused(const ambi_lang_kernel *kernel) { return kernel->excused; }

const ambi_lang_import *ambi_lang_imports(const ambi_lang_kernel *kernel) { return kernel->imports; }

const ambi_lang_extent *ambi_lang_reached(const ambi_lang_kernel *kernel, size_t *count) {
    *count = kernel->extent_count;
    return kernel->extents;
}

/* The `ambi` command: its help, and the choice of a subcommand. */
#include "commands.h"

#include <ambi/error.h>

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char command_name[] = "ambi";

static const char help[] = "Usage: ambi info [--json]\n"
                           "       ambi compile [--arch 80,90] [--algorithms] [--kernel NAME] [--source] PROGRAM...\n"
                           "       ambi --help | --version\n"
                           "\n"
                           "info     Lists the backends, the devices and the AMBI_ variables, marks the device that\n"
                           "         `auto` picks, and says why any is unusable.\n"
                           "           --json         print the same as one JSON object\n"
                           "compile  Compiles every kernel of PROGRAM and of the shared libraries that it links into\n"
                           "         the cache. It needs no GPU, and does not run PROGRAM.\n"
                           "           --arch LIST    these compute capabilities only, not all that NVRTC knows\n"
                           "           --algorithms   also ambi's own kernels for scans, sorts and compactions\n"
                           "           --kernel NAME  this kernel only; it may be given several times\n"
                           "           --source       print the CUDA C++ that NVRTC would get, and compile nothing\n"
                           "\n"
                           "The exit status is 0 on success, 1 on any failure, and 2 for a wrong command line.\n";

int usage_error(const char *format, ...) {
    va_list values;
    va_start(values, format);
    fputs("ambi: ", stderr);
    vfprintf(stderr, format, values);
    fputs("; try ambi --help\n", stderr);
    va_end(values);
    return EXIT_USAGE;
}

const char *without_call(const char *message) {
    const char *after_call = strstr(message, ": ");
    return after_call ? after_call + 2 : message;
}

const char *last_failure(void) { return format_text("%s", without_call(ambi_last_error()->message)); }

/* The subcommands word their own failures, whatever AMBI_ON_ERROR says. */
static void ignore(const ambi_error *error, void *context) { (void)error, (void)context; }

static int run(char **arguments) {
    for (char **each = arguments; *each && strcmp(*each, "--") != 0; each++) {
        if (strcmp(*each, "--help") == 0 || strcmp(*each, "-h") == 0) return fputs(help, stdout) < 0;
        if (strcmp(*each, "--version") == 0) return printf("ambi %s\n", ambi_version()) < 0;
    }
    if (!*arguments) return usage_error("name a command: info or compile");
    ambi_set_error_handler(ignore, NULL);
    if (strcmp(*arguments, "info") == 0) return run_info(arguments + 1);
    if (strcmp(*arguments, "compile") == 0) return run_compile(arguments + 1);
    return usage_error("there is no command \"%s\"", *arguments);
}

int main(int argc, char **argv) {
    int status = run(argv + (argc > 0));
    if (fflush(stdout) == 0 && !ferror(stdout)) return status;
    die("cannot write the output: %s", strerror(errno));
}

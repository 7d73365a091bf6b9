/* Finds the headers and the library from ambicc's own place, so that an installation may be moved. */
#include "layout.h"

#include "support.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static char *resolve(const char *path) {
    char *resolved = realpath(path, NULL);
    if (!resolved) die("error: cannot find %s: %s; move an installation as a whole", path, strerror(errno));
    return keep(resolved);
}

layout find_layout(void) {
    char *here = resolve("/proc/self/exe");
    *strrchr(here, '/') = '\0';

    /* The build leaves this file beside the command, with a folder on each of two lines. */
    char *uninstalled = read_file(format_text("%s/ambicc-uninstalled", here));
    layout found = {0};
    found.headers = strsep(&uninstalled, "\n");
    found.libraries = strsep(&uninstalled, "\n");
    if (found.libraries) return found;
    return (layout){resolve(format_text("%s/%s", here, BIN_TO_INCLUDE)),
                    resolve(format_text("%s/%s", here, BIN_TO_LIB))};
}

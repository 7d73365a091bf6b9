/* Who may read the cache's entries, and whose entries are loaded. An entry is code that runs on the user's data. */
#include "cache_access.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A folder that hands its group down is meant for that group. */
void ambi_cache_make_folder(const char *path) {
    char above[PATH_MAX + 4];
    struct stat made, parent;
    snprintf(above, sizeof above, "%s/..", path);
    if (mkdir(path, 0775) == 0 && stat(path, &made) == 0 && stat(above, &parent) == 0 && parent.st_mode & S_ISGID)
        chmod(path, (made.st_mode & 07777) | (parent.st_mode & S_IRWXG));
}

void ambi_cache_share(const char *folder, int entry) {
    struct stat about;
    if (stat(folder, &about) != 0) return;
    const bool for_all = about.st_mode & S_IXOTH;
    const bool for_group = about.st_mode & S_IXGRP && fchown(entry, (uid_t)-1, about.st_gid) == 0;
    fchmod(entry, S_IRUSR | S_IWUSR | (for_group || for_all ? S_IRGRP : 0) | (for_all ? S_IROTH : 0));
}

static bool is_own(const struct stat *about) { return about->st_uid == geteuid() || about->st_uid == 0; }

/* Whether a stranger made any step of the path, which it spoils, in a place like /tmp. One that was made there for a
 * group of the user's does not count. */
static bool passes_stranger(char *path) {
    struct stat below, above;
    for (char *slash; (slash = strrchr(path, '/'));) {
        if (lstat(path, &below) != 0) return true;
        *slash = '\0';
        if (stat(*path ? path : "/", &above) != 0) return true;
        if (above.st_mode & S_IWOTH && !is_own(&below) && below.st_gid != getegid() && !group_member(below.st_gid))
            return true;
    }
    return false;
}

/* Whether the folder's owner got it from someone else. A link on the way to it counts as a folder does. */
static bool was_granted(const char *folder) {
    char given[PATH_MAX + 2], resolved[PATH_MAX];
    snprintf(given, sizeof given, "%s%s", *folder == '/' ? "" : "./", folder);
    return realpath(folder, resolved) && !passes_stranger(resolved) && !passes_stranger(given);
}

/* The user relies on root, on the folder's owner, and on its group if that may write to it and others may not. */
bool ambi_cache_trusts(const char *folder, int entry) {
    struct stat file, holder;
    if (fstat(entry, &file) != 0 || !S_ISREG(file.st_mode) || file.st_mode & S_IWOTH) return false;
    if (is_own(&file) && !(file.st_mode & S_IWGRP)) return true;
    if (stat(folder, &holder) != 0) return false;
    const bool is_groups = (holder.st_mode & (S_IWGRP | S_IWOTH)) == S_IWGRP;
    if (file.st_mode & S_IWGRP && !(is_groups && file.st_gid == holder.st_gid)) return false;
    return (is_groups || file.st_uid == holder.st_uid) && was_granted(folder);
}

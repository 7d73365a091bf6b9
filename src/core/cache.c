/* The disk cache. Nothing waits for a lock: an entry is written under a name of its own and renamed into place, and one
 * that fails any check is a miss. An entry holds its whole key, so a collision of file names is a miss too. */
#include "cache.h"

#include "cache_access.h"
#include "error.h"
#include "process/variables.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define SUFFIX ".kernel"
enum { NAME_DIGITS = 16, DEFAULT_LIMIT = 256 << 20, MAX_ENTRY_BYTES = 1 << 30, HOUR = 3600, SLACK_PARTS = 16 };

/* The key and the data follow it. */
typedef struct header {
    char version[32];
    uint64_t key_bytes, data_bytes, checksum;
} header;

static const char version[32] = "ambi " PACKAGE_VERSION " cache 2";

/* Each step is one to one in the state and in the word, so a change within one word always shows. */
static uint64_t hash(uint64_t state, const void *data, size_t bytes) {
    for (size_t at = 0; at < bytes; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (bytes - at >= sizeof word)
            memcpy(&word, (const char *)data + at, sizeof word);
        else
            memcpy(&word, (const char *)data + at, bytes - at);
        state = (state ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        state ^= state >> 29;
    }
    return state + bytes;
}

/* Where an entry belongs. */
typedef struct place {
    char folder[PATH_MAX], path[PATH_MAX + 32];
    uint64_t key_hash;
} place;

static char cache_folder[PATH_MAX]; /* Empty if there is none. */

static void find_folder(void) {
    const char *chosen = ambi_setting_text(VARIABLE_CACHE_DIR), *xdg = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    int length = 0;
    if (chosen)
        length = snprintf(cache_folder, sizeof cache_folder, "%s", chosen);
    else if (xdg && *xdg == '/')
        length = snprintf(cache_folder, sizeof cache_folder, "%s/ambi", xdg);
    else if (home && *home == '/')
        length = snprintf(cache_folder, sizeof cache_folder, "%s/.cache/ambi", home);
    if (length <= 0 || length >= PATH_MAX) *cache_folder = '\0';
}

static bool find_place(const char *key, place *at) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_folder);
    if (!*cache_folder) return false;
    memcpy(at->folder, cache_folder, sizeof at->folder);
    at->key_hash = hash(hash(0, version, sizeof version), key, strlen(key));
    snprintf(at->path, sizeof at->path, "%s/%016" PRIx64 SUFFIX, at->folder, at->key_hash);
    return true;
}

static void *read_entry(FILE *file, const char *key, const place *at, size_t *bytes) {
    header head;
    struct stat about;
    size_t key_bytes = strlen(key);
    if (fstat(fileno(file), &about) != 0 || fread(&head, sizeof head, 1, file) != 1 ||
        memcmp(head.version, version, sizeof version) != 0 || head.key_bytes != key_bytes ||
        head.data_bytes > MAX_ENTRY_BYTES || (uint64_t)about.st_size != sizeof head + key_bytes + head.data_bytes)
        return NULL;

    char *buffer = malloc((key_bytes > head.data_bytes ? key_bytes : head.data_bytes) + 1);
    if (!buffer || fread(buffer, 1, key_bytes, file) != key_bytes || memcmp(buffer, key, key_bytes) != 0 ||
        fread(buffer, 1, head.data_bytes, file) != head.data_bytes ||
        hash(at->key_hash, buffer, head.data_bytes) != head.checksum) {
        free(buffer);
        return NULL;
    }
    /* Eviction goes by this time. Setting it at every load would make all of a job's ranks write to one disk. */
    if (time(NULL) - about.st_mtime > (time_t)24 * HOUR) futimens(fileno(file), NULL);
    *bytes = head.data_bytes;
    return buffer;
}

/* Null if there is no such entry, or if it is not to be trusted. */
static FILE *open_entry(const char *folder, const char *path) {
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0 && errno == EACCES && !atomic_flag_test_and_set(&warned))
        ambi_warn("the kernel cache %s cannot be read: %s", folder, strerror(errno));
    if (descriptor < 0) return NULL;
    const bool is_trusted = ambi_cache_trusts(folder, descriptor);
    FILE *file = is_trusted ? fdopen(descriptor, "rb") : NULL;
    if (!file) close(descriptor);
    if (!is_trusted && !atomic_flag_test_and_set(&warned))
        ambi_warn("%s is not loaded, since a stranger could have written it; set AMBI_CACHE_DIR to a folder that only "
                  "you or your group can write",
                  path);
    return file;
}

void *ambi_cache_load(const char *key, size_t *bytes) {
    place at;
    FILE *file = find_place(key, &at) ? open_entry(at.folder, at.path) : NULL;
    if (!file) return NULL;
    void *data = read_entry(file, key, &at, bytes);
    fclose(file);
    return data;
}

static void make_folders(char *path) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        ambi_cache_make_folder(path);
        *slash = '/';
    }
    ambi_cache_make_folder(path);
}

/* Process ids repeat between the nodes that share a folder, so the name has the time in it too. */
static bool write_entry(const place *at, const char *key, const void *data, size_t bytes) {
    static atomic_uint serial;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    char temporary[sizeof at->path + 64];
    snprintf(temporary, sizeof temporary, "%s.%ld-%u-%ld", at->path, (long)getpid(), atomic_fetch_add(&serial, 1),
             now.tv_nsec);
    const int descriptor = open(temporary, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (descriptor < 0) return false;
    ambi_cache_share(at->folder, descriptor);
    FILE *file = fdopen(descriptor, "wb");
    if (!file) close(descriptor);

    header head = {.key_bytes = strlen(key), .data_bytes = bytes, .checksum = hash(at->key_hash, data, bytes)};
    memcpy(head.version, version, sizeof version);
    bool written = file && fwrite(&head, sizeof head, 1, file) == 1 &&
                   fwrite(key, 1, head.key_bytes, file) == head.key_bytes && fwrite(data, 1, bytes, file) == bytes;
    if (file && fclose(file) == 0 && written && rename(temporary, at->path) == 0) return true;
    int cause = errno;
    unlink(temporary);
    errno = cause;
    return false;
}

typedef struct listing {
    char name[NAME_DIGITS + sizeof SUFFIX];
    struct timespec used;
    uint64_t bytes;
} listing;

static int newest_first(const void *left, const void *right) {
    const struct timespec *a = &((const listing *)left)->used, *b = &((const listing *)right)->used;
    if (a->tv_sec != b->tv_sec) return a->tv_sec < b->tv_sec ? 1 : -1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

/* The folder may be one that the user keeps other files in. */
static int is_ours(const struct dirent *entry) {
    return strspn(entry->d_name, "0123456789abcdef") == NAME_DIGITS &&
           strncmp(entry->d_name + NAME_DIGITS, SUFFIX, strlen(SUFFIX)) == 0;
}

/* Whether `name` is an entry. What a killed writer left behind is removed on the way. */
static bool list_entry(int folder, const char *name, listing *listed) {
    struct stat about;
    if (fstatat(folder, name, &about, AT_SYMLINK_NOFOLLOW) != 0) return false;
    if (strlen(name) >= sizeof listed->name) {
        if (time(NULL) - about.st_mtime > HOUR) unlinkat(folder, name, 0);
        return false;
    }
    memcpy(listed->name, name, sizeof listed->name);
    listed->used = about.st_mtim;
    listed->bytes = (uint64_t)about.st_size;
    return true;
}

/* Returns how many bytes may be stored before the next look. Looking costs as much as the folder is long, so a full one
 * is cut to a little under the limit. Other processes may be storing too, so the answer is never more than that little.
 */
static uint64_t evict(const char *path, uint64_t limit) {
    struct dirent **names = NULL;
    int found = scandir(path, &names, is_ours, NULL);
    if (found < 0) return 0;
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    listing *entries = calloc((size_t)found + 1, sizeof *entries);
    size_t count = 0;
    for (int n = 0; n < found; n++) {
        if (entries && folder >= 0) count += list_entry(folder, names[n]->d_name, &entries[count]);
        free(names[n]);
    }
    if (count) qsort(entries, count, sizeof *entries, newest_first);
    const uint64_t slack = limit / SLACK_PARTS;
    uint64_t total = 0;
    for (size_t e = 0; e < count; e++) total += entries[e].bytes;
    const uint64_t goal = total > limit ? limit - slack : limit;
    for (; total > goal && (count > 1 || total > limit); total -= entries[count].bytes)
        unlinkat(folder, entries[--count].name, 0);
    free(entries);
    if (folder >= 0) close(folder);
    free((void *)names);
    return limit - total < slack ? limit - total : slack;
}

static bool key_starts_with(const char *folder, const char *name, const char *start) {
    char path[PATH_MAX + NAME_MAX + 2];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = open_entry(folder, path);
    if (!file) return false;
    header head;
    bool matches = fread(&head, sizeof head, 1, file) == 1 && memcmp(head.version, version, sizeof version) == 0;
    while (matches && *start) matches = getc(file) == (unsigned char)*start++;
    fclose(file);
    return matches;
}

bool ambi_cache_has(const char *key_start) {
    place at;
    DIR *folder = find_place("", &at) ? opendir(at.folder) : NULL;
    if (!folder) return false;
    bool found = false;
    for (const struct dirent *each; !found && (each = readdir(folder));)
        found = is_ours(each) && key_starts_with(at.folder, each->d_name, key_start);
    closedir(folder);
    return found;
}

static uint64_t size_limit(void) {
    return ambi_setting_text(VARIABLE_CACHE_SIZE) ? ambi_setting_number(VARIABLE_CACHE_SIZE) : DEFAULT_LIMIT;
}

bool ambi_cache_claim(const char *key, int *claim) {
    place at;
    *claim = -1;
    if (!size_limit() || !find_place(key, &at)) return true;
    if (access(at.folder, F_OK) != 0) make_folders(at.folder);
    return ambi_cache_claim_byte(at.folder, at.key_hash, claim);
}

static atomic_uint stored;

unsigned ambi_cache_stored(void) { return atomic_load(&stored); }

bool ambi_cache_store(const char *key, const void *data, size_t bytes) {
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    static _Atomic int64_t room;
    const uint64_t limit = size_limit(), entry_bytes = sizeof(header) + strlen(key) + bytes;
    if (entry_bytes > limit) return false;

    place at;
    if (!find_place(key, &at)) {
        if (!atomic_flag_test_and_set(&warned))
            ambi_warn("kernels are compiled at every start, as there is no cache folder; set AMBI_CACHE_DIR");
        return false;
    }
    make_folders(at.folder);
    if (!write_entry(&at, key, data, bytes)) {
        if (!atomic_flag_test_and_set(&warned))
            ambi_warn("cannot cache kernels in %s: %s; set AMBI_CACHE_DIR", at.folder, strerror(errno));
        return false;
    }
    atomic_fetch_add(&stored, 1);
    if (atomic_fetch_sub(&room, (int64_t)entry_bytes) < (int64_t)entry_bytes)
        atomic_store(&room, (int64_t)evict(at.folder, limit));
    return true;
}

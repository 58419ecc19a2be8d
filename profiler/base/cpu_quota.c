#include "profiler/base/cpu_quota.h"

#include "profiler/base/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    NS_PER_US = 1000
};

/* Where the process is, in the hierarchy that has the controller `cpu`. */
struct place {
    bool is_version_1;
    char cgroup[PATH_MAX];
    char folder[PATH_MAX];
    size_t mount_length; /* of the start of FOLDER; higher cgroups cannot be seen */
};

static bool join(char path[PATH_MAX], const char *folder, const char *name)
{
    return snprintf(path, PATH_MAX, "%s/%s", folder, name) < PATH_MAX;
}

static void each_line(const char *folder, const char *name,
                      void (*visit)(char *line, struct place *place), struct place *place)
{
    char path[PATH_MAX];
    FILE *file = join(path, folder, name) ? fopen(path, "re") : NULL;
    if (!file)
        return;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        line[strcspn(line, "\n")] = '\0';
        visit(line, place);
    }
    free(line);
    fclose(file);
}

static bool lists_cpu(char *list)
{
    for (const char *item; (item = strsep(&list, ","));)
        if (strcmp(item, "cpu") == 0)
            return true;
    return false;
}

/* A line is ID:CONTROLLERS:PATH. That of version 2 lists no controllers, and has only those that no
 * hierarchy of version 1 has taken. */
static void take_cgroup(char *line, struct place *place)
{
    strsep(&line, ":");
    char *controllers = strsep(&line, ":");
    if (!line || place->is_version_1)
        return;
    bool is_version_2 = *controllers == '\0';
    place->is_version_1 = lists_cpu(controllers);
    if (place->is_version_1 || is_version_2)
        snprintf(place->cgroup, sizeof place->cgroup, "%s", line);
}

/* In mountinfo, a space or a backslash in a path is a backslash and three octal digits. */
static const char *unescape(char *path)
{
    char *to = path;
    for (const char *from = path; *from; to++) {
        bool is_escape = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        *to = (char)(is_escape ? (from[1] - '0') << 6 | (from[2] - '0') << 3 | (from[3] - '0')
                               : *from);
        from += is_escape ? 4 : 1;
    }
    *to = '\0';
    return path;
}

/* A line is ID PARENT DEVICE ROOT MOUNT_POINT ... - TYPE SOURCE OPTIONS. In a container, ROOT may
 * be the container's own cgroup. A later mount may hide an earlier one, so the last counts. */
static void take_mount(char *line, struct place *place)
{
    char *rest = strstr(line, place->is_version_1 ? " - cgroup " : " - cgroup2 ");
    if (!rest || (place->is_version_1 && !lists_cpu(strrchr(rest, ' ') + 1)))
        return;
    for (int skipped = 0; skipped < 3; skipped++)
        strsep(&line, " ");
    char *root = strsep(&line, " ");
    char *mount_point = strsep(&line, " ");
    if (!mount_point)
        return;
    size_t root_length = strcmp(unescape(root), "/") == 0 ? 0 : strlen(root);
    const char *below = place->cgroup + root_length;
    if (strncmp(place->cgroup, root, root_length) != 0 || (*below && *below != '/'))
        return;
    place->mount_length = strlen(unescape(mount_point));
    if (snprintf(place->folder, sizeof place->folder, "%s%s", mount_point,
                 strcmp(below, "/") == 0 ? "" : below) >= (int)sizeof place->folder)
        place->mount_length = 0;
}

static bool read_text(const char *folder, const char *name, char *text, size_t size)
{
    char path[PATH_MAX];
    return join(path, folder, name) && process_read_file(path, text, size);
}

/* Returns the word at INDEX as a number. "max", -1 and what is missing are 0. */
static uint64_t read_number(const char *folder, const char *name, int index)
{
    char text[64];
    if (!read_text(folder, name, text, sizeof text))
        return 0;
    char *word = text;
    while (index-- > 0)
        strsep(&word, " ");
    long long number = word ? strtoll(word, NULL, 10) : 0;
    return number > 0 ? (uint64_t)number : 0;
}

static uint64_t value_of(const char *text, const char *line_start)
{
    const char *line = strstr(text, line_start);
    return line ? strtoull(line + strlen(line_start), NULL, 10) : 0;
}

static bool read_statistics(const char *folder, struct throttling *totals)
{
    char text[1024] = "\n";
    if (!read_text(folder, "cpu.stat", text + 1, sizeof text - 1))
        return false;
    totals->periods = value_of(text, "\nnr_periods ");
    totals->throttled_periods = value_of(text, "\nnr_throttled ");
    /* Each version has one of these. */
    totals->throttled_ns =
        value_of(text, "\nthrottled_time ") + value_of(text, "\nthrottled_usec ") * NS_PER_US;
    return true;
}

static void add_if_limited(struct cpu_quota *quota, const struct place *place)
{
    const char *folder = place->folder;
    bool is_old = place->is_version_1;
    struct throttling totals = {
        .quota_us = read_number(folder, is_old ? "cpu.cfs_quota_us" : "cpu.max", 0)};
    if (!totals.quota_us)
        return;
    totals.period_us =
        is_old ? read_number(folder, "cpu.cfs_period_us", 0) : read_number(folder, "cpu.max", 1);
    if (!totals.period_us || !read_statistics(folder, &totals))
        return;
    struct limited_cgroup *cgroup = &quota->cgroups[quota->count++];
    snprintf(cgroup->folder, sizeof cgroup->folder, "%s", folder);
    cgroup->last = totals;
}

void cpu_quota_find(struct cpu_quota *quota, const char *process)
{
    quota->count = 0;
    struct place place = {0};
    each_line(process, "cgroup", take_cgroup, &place);
    /* A cgroup outside the process's namespace has a path that starts with two dots. */
    if (place.cgroup[0] == '/' && strncmp(place.cgroup, "/..", strlen("/..")) != 0)
        each_line(process, "mountinfo", take_mount, &place);
    while (place.mount_length && quota->count < LIMITED_CGROUP_LIMIT) {
        add_if_limited(quota, &place);
        char *last_name = strrchr(place.folder + place.mount_length, '/');
        if (!last_name)
            break;
        *last_name = '\0';
    }
}

static uint64_t rise(uint64_t before, uint64_t now)
{
    return now > before ? now - before : 0;
}

static bool is_tighter(struct throttling a, struct throttling b)
{
    if (a.throttled_ns != b.throttled_ns)
        return a.throttled_ns > b.throttled_ns;
    return !b.quota_us || a.quota_us * b.period_us < b.quota_us * a.period_us;
}

struct throttling cpu_quota_take(struct cpu_quota *quota)
{
    struct throttling tightest = {0};
    for (size_t i = 0; i < quota->count; i++) {
        struct throttling *totals = &quota->cgroups[i].last;
        struct throttling change = *totals;
        if (!read_statistics(quota->cgroups[i].folder, totals))
            continue;
        change.periods = rise(change.periods, totals->periods);
        change.throttled_periods = rise(change.throttled_periods, totals->throttled_periods);
        change.throttled_ns = rise(change.throttled_ns, totals->throttled_ns);
        if (is_tighter(change, tightest))
            tightest = change;
    }
    return tightest;
}

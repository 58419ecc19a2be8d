#include "profiler/adapters/coreclr/source_lines.h"

#include "format/pe/pe.h"
#include "format/pe/portable_pdb.h"
#include "profiler/adapters/coreclr/modules.h"
#include "profiler/base/array.h"
#include "profiler/core/tracking.h"

#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

struct module_pdb {
    clr_id module;
    struct span bytes; /* null if it has none */
    struct portable_pdb pdb;
    char **documents; /* by their numbers; each is null until it is needed */
};

/* The lock's holder never calls the runtime. */
static struct {
    pthread_mutex_t lock;
    void *by_module; /* a tsearch() tree */
} pdbs = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* It is read rather than mapped, as a new build may overwrite it while the program runs. */
static struct span read_file(const char *path)
{
    struct stat status;
    int file = stat(path, &status) == 0 && S_ISREG(status.st_mode)
                   ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC)
                   : -1;
    if (file < 0)
        return (struct span){0};
    uint8_t *bytes = malloc((size_t)status.st_size);
    ssize_t size = bytes ? read(file, bytes, (size_t)status.st_size) : 0;
    close(file);
    return (struct span){bytes, size > 0 ? (size_t)size : 0};
}

/* A part of a single-file program has a name without a folder. Its PDB lies beside the program. */
static struct span read_beside(const char *image_path)
{
    const char *extension = strrchr(image_path, '.');
    char *program = *image_path == '/' ? NULL : realpath("/proc/self/exe", NULL);
    int folder_length = program ? (int)(strrchr(program, '/') + 1 - program) : 0;
    char *path;
    struct span bytes = {0};
    if (extension && asprintf(&path, "%.*s%.*s.pdb", folder_length, program ? program : "",
                              (int)(extension - image_path), image_path) >= 0) {
        bytes = read_file(path);
        free(path);
    }
    free(program);
    return bytes;
}

/* Takes over BYTES. */
static bool adopt_if_matching(struct module_pdb *found, struct span bytes,
                              const struct codeview_entry *wanted)
{
    bool matches = bytes.bytes && !portable_pdb_open(&found->pdb, bytes) &&
                   strcmp(found->pdb.guid, wanted->guid) == 0 && found->pdb.stamp == wanted->stamp;
    found->documents =
        matches ? calloc((size_t)found->pdb.document_count + 1, sizeof(char *)) : NULL;
    if (found->documents)
        found->bytes = bytes;
    else
        free((void *)bytes.bytes);
    return found->documents != NULL;
}

static void load(struct module_pdb *found)
{
    struct pe_image image;
    const char *path = module_image(found->module).path;
    if (!path || !module_open_headers(found->module, &image))
        return;
    struct codeview_entry wanted = pe_identity(&image).codeview;
    struct span embedded;
    if (wanted.format != PDB_PORTABLE)
        return;
    if (!portable_pdb_inflate(pe_embedded_pdb(&image), &embedded))
        adopt_if_matching(found, embedded, &wanted);
    else if (!adopt_if_matching(found, read_beside(path), &wanted))
        adopt_if_matching(found, read_file(wanted.path), &wanted);
}

/* Needs the lock. */
static struct module_pdb *pdb_of(clr_id module)
{
    struct module_pdb **node = tfind(&module, &pdbs.by_module, clr_compare_ids);
    if (node)
        return *node;
    struct module_pdb *added = calloc(1, sizeof *added);
    if (added)
        added->module = module;
    if (!added || !tsearch(added, &pdbs.by_module, clr_compare_ids)) {
        free(added);
        return NULL;
    }
    load(added);
    return added;
}

static const char *document_of(struct module_pdb *found, uint32_t document)
{
    if (found->documents[document])
        return found->documents[document];
    char *path = malloc(SOURCE_PATH_LIMIT + 2);
    if (path && portable_pdb_document(&found->pdb, document, path))
        found->documents[document] = strdup(path);
    free(path);
    return found->documents[document];
}

struct points {
    struct point *items;
    uint32_t count;
    uint32_t capacity;
};

static void add_point(struct point point, void *data)
{
    struct points *points = data;
    struct point *items =
        array_reserve(points->items, &points->capacity, points->count + 1, sizeof point);
    if (items) {
        points->items = items;
        items[points->count++] = point;
    }
}

/* The prologue gets the method's first line. */
static size_t fill_lines(struct code_line *lines, const struct code_info *code,
                         struct module_pdb *found, const struct points *points)
{
    size_t count = 0;
    for (size_t i = 0; i <= code->il_offset_count; i++) {
        struct code_il_offset at = i > 0 ? code->il_offsets[i - 1] : (struct code_il_offset){0};
        const struct point *point =
            at.il_offset == NO_IL_OFFSET
                ? NULL
                : sequence_point_at(points->items, points->count, at.il_offset);
        const char *file = point ? document_of(found, point->document) : NULL;
        if (file)
            lines[count++] = (struct code_line){at.offset, point->line, file};
    }
    return count;
}

struct code_line *source_lines_find(struct code_info *code)
{
    struct clr_method method;
    if (code->il_offset_count == 0 ||
        !CLR(GetFunctionInfo2, code->method, NULL, NULL, &method.module, &method.token, 0, NULL,
             NULL) ||
        !lock_if_tracking(&pdbs.lock))
        return NULL;
    int host_errno = errno;
    struct module_pdb *found = pdb_of(method.module);
    struct points points = {0};
    struct code_line *lines = NULL;
    if (found && found->bytes.bytes &&
        portable_pdb_points(&found->pdb, method.token, add_point, &points))
        lines = calloc(code->il_offset_count + 1, sizeof *lines);
    code->lines = lines;
    code->line_count = lines ? fill_lines(lines, code, found, &points) : 0;
    pthread_mutex_unlock(&pdbs.lock);
    free(points.items);
    errno = host_errno;
    return lines;
}

void source_lines_forget_module(clr_id module)
{
    if (!lock_if_tracking(&pdbs.lock))
        return;
    struct module_pdb **node = tfind(&module, &pdbs.by_module, clr_compare_ids);
    struct module_pdb *found = node ? *node : NULL;
    if (found) {
        tdelete(found, &pdbs.by_module, clr_compare_ids);
        for (uint32_t i = 0; found->documents && i <= found->pdb.document_count; i++)
            free(found->documents[i]);
        free((void *)found->documents);
        free((void *)found->bytes.bytes);
        free(found);
    }
    pthread_mutex_unlock(&pdbs.lock);
}

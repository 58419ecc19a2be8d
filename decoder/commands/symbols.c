#include "decoder/outputs/json/symbols.h"
#include "decoder/commands/arguments.h"
#include "decoder/commands/commands.h"
#include "decoder/commands/logged_images.h"
#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/text/symbols.h"
#include "decoder/readers/read_log.h"
#include "decoder/symbols/matching.h"

#include <inttypes.h>

struct symbols_request {
    char **operands;
    gboolean json;
    const struct search_paths *paths;
    struct catalog *catalog; /* these two are for images that are given as files */
    struct symbol_search *search;
};

static void print_and_free(JsonObject *object)
{
    json_print(stdout, object);
    json_object_unref(object);
}

static const struct image *image_in(const struct symbols_request *request,
                                    const struct symbol_file *file, const char *path)
{
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    return catalog_image(request->catalog,
                         (struct image){"", absolute, file->identity.mvid, &file->identity});
}

static gboolean describe_file(const struct symbols_request *request, const char *path,
                              GError **error)
{
    g_autoptr(SymbolFile) file = symbol_file_open(path, error);
    if (!file)
        return FALSE;
    const struct image *image = file->kind == FILE_IMAGE ? image_in(request, file, path) : NULL;
    if (request->json) {
        JsonObject *object = symbol_file_as_json(file);
        if (image)
            json_add_symbol_findings(object, image, request->search);
        print_and_free(object);
    } else {
        print_symbol_file(stdout, file);
        if (image)
            print_symbol_findings(stdout, image, request->search);
    }
    return TRUE;
}

static int describe_log(const struct symbols_request *request, const struct log_group *pieces,
                        GError **error)
{
    struct logged_images log;
    if (!logged_images_read(&log, pieces, request->paths, error))
        return STATUS_FAILED;
    if (request->json)
        print_and_free(log_images_as_json(log.recording, log.images, log.search));
    for (guint i = 0; !request->json && i < log.images->len; i++) {
        print_logged_image(stdout, g_ptr_array_index(log.images, i));
        print_symbol_findings(stdout, g_ptr_array_index(log.images, i), log.search);
    }
    return logged_images_finish(&log);
}

/* A pipe can be read only once, so that is left to the reader of logs. */
static gboolean check_is_log(const char *path, GError **error)
{
    struct input input;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR))
        return TRUE;
    if (!input_open(&input, path, FALSE, error))
        return FALSE;
    gboolean is_log = log_recognize(&input);
    input_close(&input);
    return is_log || FAIL(error,
                          "%s is no image, symbol file or log; give a .dll, .exe, .pdb, .mdb, "
                          ".ni.r2rmap or .logprof file",
                          path);
}

static int describe(const struct symbols_request *request, GError **error)
{
    g_autoptr(GPtrArray) logs = g_ptr_array_new();
    for (char **path = request->operands; *path; path++) {
        gboolean is_log = !symbol_file_recognize(*path);
        if (is_log ? !check_is_log(*path, error) : !describe_file(request, *path, error))
            return STATUS_FAILED;
        if (is_log)
            g_ptr_array_add(logs, *path);
    }
    g_ptr_array_add(logs, NULL);
    g_autoptr(GPtrArray) groups = group_logs((char **)logs->pdata);
    int status = STATUS_DONE;
    for (guint i = 0; i < groups->len && status != STATUS_FAILED; i++) {
        int own = describe_log(request, g_ptr_array_index(groups, i), error);
        status = own == STATUS_DONE ? status : own;
    }
    return status;
}

/* An image stands for the PDB inside it. */
static struct symbol_file *open_symbols(const char *path, GError **error)
{
    g_autoptr(SymbolFile) file = symbol_file_open(path, error);
    if (!file || file->kind != FILE_IMAGE)
        return g_steal_pointer(&file);
    if (symbol_file_embeds_pdb(file))
        return symbol_file_open_embedded(file, error);
    (void)FAIL(error, "%s is an image without an embedded PDB; give its symbol file", path);
    return NULL;
}

static int match(const struct symbols_request *request, GError **error)
{
    if (g_strv_length(request->operands) != 2)
        return FAIL_USAGE(error, "write logprof symbols --match IMAGE SYMBOLFILE");
    g_autoptr(SymbolFile) image = symbol_file_open(request->operands[0], error);
    if (image && image->kind != FILE_IMAGE)
        return FAIL_USAGE(error, "%s is a %s; write --match IMAGE SYMBOLFILE, with the image first",
                          image->path, file_kind_names[image->kind].title);
    g_autoptr(SymbolFile) file = image ? open_symbols(request->operands[1], error) : NULL;
    if (!file)
        return STATUS_FAILED;

    gboolean matches = symbol_file_matches(file, &image->identity);
    g_autofree char *wanted = describe_wanted_identity(&image->identity, file->kind);
    g_autofree char *found = describe_found_identity(file);
    if (request->json) {
        JsonObject *object = json_object_new();
        json_object_set_boolean_member(object, "match", matches);
        json_object_set_string_member(object, "image_identity", wanted);
        json_object_set_string_member(object, "file_identity", found);
        print_and_free(object);
    } else if (matches) {
        print_line(stdout, "%s matches %s: %s", file->path, image->path, found);
    } else {
        print_line(stdout, "%s does not match %s: it has %s, but the image has %s", file->path,
                   image->path, found, wanted);
    }
    return matches ? STATUS_DONE : STATUS_FAILED;
}

static const struct symbol_file *map_of(const struct symbols_request *request,
                                        const struct image *image, GError **error)
{
    const struct symbol_result *finding = symbol_search_find(request->search, image, FOR_NAMES);
    if (finding->file)
        return finding->file;
    struct image_identity identity = identity_of_image(image);
    if (!*identity.perf_map.signature)
        (void)FAIL(error,
                   "%s has no PerfMap entry, so no map can be matched to it; give a ReadyToRun "
                   "image that was published with PublishReadyToRunEmitSymbols",
                   image->path);
    else if (finding->refusals->len > 0)
        (void)FAIL(error, "%s", g_array_index(finding->refusals, struct refusal, 0).reason);
    else
        (void)FAIL(error, "found no %s with the signature %s; give its folder with --symbols",
                   file_name_of(identity.perf_map.path), identity.perf_map.signature);
    return NULL;
}

static gboolean parse_rva(const char *text, guint64 *rva, GError **error)
{
    g_autofree char *trimmed = g_strstrip(g_ascii_strdown(text, -1));
    const char *digits = g_str_has_prefix(trimmed, "0x") ? trimmed + 2 : trimmed;
    return g_ascii_string_to_unsigned(digits, 16, 0, G_MAXUINT32, rva, NULL) ||
           FAIL_USAGE(
               error,
               "bad RVA '%s'; give the address less the image's, in hexadecimal, as in 0x115d0",
               text);
}

static int resolve(const struct symbols_request *request, GError **error)
{
    guint64 rva;
    if (g_strv_length(request->operands) != 2)
        return FAIL_USAGE(error, "write logprof symbols --resolve IMAGE RVA");
    if (!parse_rva(request->operands[1], &rva, error))
        return STATUS_USAGE;
    g_autoptr(SymbolFile) given = symbol_file_open(request->operands[0], error);
    const struct symbol_file *file =
        given && given->kind == FILE_IMAGE
            ? map_of(request, image_in(request, given, request->operands[0]), error)
            : given;
    if (!file)
        return STATUS_FAILED;
    if (file->kind != FILE_R2R_MAP)
        return FAIL_USAGE(error, "%s is a %s, which has no addresses; give an image or its map",
                          file->path, file_kind_names[file->kind].title);
    const struct r2r_method *method = r2r_map_find(&file->map, rva);
    if (!method)
        return FAIL(error, "no method in %s covers the RVA 0x%" PRIx64, file->path, rva);
    if (!request->json) {
        print_line(stdout, "%s", method->name);
        return STATUS_DONE;
    }
    JsonObject *object = json_object_new();
    json_object_set_string_member(object, "method", method->name);
    json_set_number(object, "start", method->rva);
    json_set_number(object, "size", method->size);
    json_set_number(object, "offset", rva - method->rva);
    json_object_set_string_member(object, "map", file->path);
    print_and_free(object);
    return STATUS_DONE;
}

static int list_lines(const struct symbols_request *request, GError **error)
{
    for (char **path = request->operands; *path; path++) {
        g_autoptr(SymbolFile) file = open_symbols(*path, error);
        if (file && (file->kind == FILE_WINDOWS_PDB || file->kind == FILE_R2R_MAP))
            return FAIL(error, "lines are not read from %s, a %s; give a portable PDB or an .mdb",
                        file->path, file_kind_names[file->kind].title);
        if (!file || !print_points(stdout, file, error))
            return STATUS_FAILED;
    }
    return STATUS_DONE;
}

static int write_perf_map(const struct symbols_request *request, GError **error)
{
    g_autoptr(GPtrArray) groups = group_logs(request->operands);
    if (groups->len != 1)
        return FAIL_USAGE(error, "a perf map is for one process; give one log, or its pieces");
    struct logged_images log;
    if (!logged_images_read(&log, g_ptr_array_index(groups, 0), request->paths, error))
        return STATUS_FAILED;
    guint written = 0;
    guint missing = 0;
    for (guint i = 0; i < log.mappings->len; i++) {
        const struct mapping *mapping = &g_array_index(log.mappings, struct mapping, i);
        const struct symbol_result *finding =
            symbol_search_find(log.search, mapping->image, FOR_NAMES);
        if (finding->file)
            print_perf_map(stdout, &finding->file->map, mapping->address, mapping->size);
        for (guint j = 0; !finding->file && j < finding->refusals->len; j++)
            print_line(stderr, "logprof: %s",
                       g_array_index(finding->refusals, struct refusal, j).reason);
        if (finding->file)
            written++;
        else
            missing++;
    }
    if (written + missing == 0)
        (void)FAIL(error, "%s has no loaded image with a PerfMap entry; for JIT-compiled code, %s",
                   log.recording->path,
                   recording_setting(log.recording, "perfmap")
                       ? "the process wrote /tmp/perf-PID.map"
                       : "record with the option perfmap");
    else if (written == 0)
        (void)FAIL(error,
                   "found no matching .ni.r2rmap file for the images of %s; give their "
                   "folder with --symbols",
                   log.recording->path);
    else if (missing > 0)
        print_line(stderr,
                   "logprof: %u of %u precompiled images have no matching map; "
                   "`logprof symbols LOG` lists them",
                   missing, written + missing);
    return logged_images_finish(&log);
}

int command_symbols(int argc, char **argv, GError **error)
{
    static int (*const modes[])(const struct symbols_request *,
                                GError **) = {match, resolve, list_lines, write_perf_map};
    gboolean chosen[G_N_ELEMENTS(modes)] = {FALSE};
    g_auto(SearchPaths) paths = {0};
    struct symbols_request request = {.paths = &paths};
    const GOptionEntry options[] = {
        {"json", 0, 0, G_OPTION_ARG_NONE, &request.json, "Print a JSON object for each file", NULL},
        {"match", 0, 0, G_OPTION_ARG_NONE, &chosen[0],
         "Given IMAGE SYMBOLFILE, exit 0 if they belong together, else 1", NULL},
        {"resolve", 0, 0, G_OPTION_ARG_NONE, &chosen[1],
         "Given IMAGE RVA, name the precompiled method there; RVA is hexadecimal", NULL},
        {"lines", 0, 0, G_OPTION_ARG_NONE, &chosen[2],
         "List a symbol file's method tokens, IL offsets and lines", NULL},
        {"perf-map", 0, 0, G_OPTION_ARG_NONE, &chosen[3],
         "Given a log, print a perf map of its precompiled methods", NULL},
        {0},
    };
    struct syntax syntax = {.operands = "FILE...",
                            .summary =
                                "Prints the identity of an image or a symbol file, or of each "
                                "image in a log with what was found for it.",
                            .options = options,
                            .search_paths = &paths};
    if (!(request.operands = parse_arguments(&syntax, argc, argv, error)))
        return STATUS_USAGE;
    int (*mode)(const struct symbols_request *, GError **) = describe;
    for (gsize i = 0; i < G_N_ELEMENTS(modes); i++) {
        if (chosen[i] && mode != describe)
            return FAIL_USAGE(error, "give only one of --match, --resolve, --lines and --perf-map");
        mode = chosen[i] ? modes[i] : mode;
    }
    if (request.json && (mode == list_lines || mode == write_perf_map))
        return FAIL_USAGE(error, "--lines and --perf-map print only text; leave --json out");

    request.catalog = catalog_new();
    request.search = symbol_search_new(&paths);
    int status = mode(&request, error);
    symbol_search_free(request.search);
    catalog_free(request.catalog);
    return status;
}

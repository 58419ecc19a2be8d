#include "decoder/outputs/json/symbols.h"

static void set_text(JsonObject *object, const char *key, const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    json_object_set_string_member(object, key, valid);
}

void json_add_identity(JsonObject *object, const struct image_identity *identity)
{
    if (*identity->version)
        set_text(object, "assembly_version", identity->version);
    const struct codeview_entry *pdb = &identity->codeview;
    if (pdb->format != PDB_NONE) {
        JsonObject *entry = json_add_object(object, "codeview");
        set_text(entry, "format", pdb->format == PDB_PORTABLE ? "portable" : "windows");
        set_text(entry, "guid", pdb->guid);
        json_set_number(entry, "age", pdb->age);
        json_set_number(entry, "stamp", pdb->stamp);
        set_text(entry, "path", pdb->path);
    }
    const struct perf_map_entry *map = &identity->perf_map;
    if (*map->signature) {
        JsonObject *entry = json_add_object(object, "perf_map");
        set_text(entry, "signature", map->signature);
        json_set_number(entry, "version", map->version);
        set_text(entry, "path", map->path);
    }
}

static void add_image(JsonObject *object, const struct symbol_file *file)
{
    set_text(object, "mvid", file->identity.mvid);
    json_set_number(object, "machine", file->pe.machine);
    json_set_number(object, "timestamp", file->pe.timestamp);
    json_set_number(object, "image_size", file->pe.image_size);
    json_add_identity(object, &file->identity);
    json_object_set_boolean_member(object, "embedded_pdb", symbol_file_embeds_pdb(file));
    JsonArray *list = json_add_array(object, "debug_entries");
    struct pe_debug_entry entry;
    for (size_t i = 0; pe_debug_entry(&file->pe, i, &entry); i++) {
        JsonObject *item = json_append_object(list);
        json_set_number(item, "type", entry.type);
        json_set_number(item, "stamp", entry.stamp);
        json_set_number(item, "major", entry.major);
        json_set_number(item, "minor", entry.minor);
        json_set_number(item, "size", entry.size);
    }
}

static void add_map(JsonObject *object, const struct r2r_map *map)
{
    set_text(object, "signature", map->signature);
    json_set_number(object, "version", map->version);
    set_text(object, "os", r2r_map_os(map));
    set_text(object, "architecture", r2r_map_architecture(map));
    set_text(object, "abi", r2r_map_abi(map));
    json_set_number(object, "methods", map->methods->len);
}

static void add_windows_pdb(JsonObject *object, const struct windows_pdb *pdb)
{
    set_text(object, "guid", pdb->guid);
    json_set_number(object, "age", pdb->age);
    json_set_number(object, "dbi_age", pdb->dbi_age);
    json_set_number(object, "signature", pdb->signature);
    json_set_number(object, "version", pdb->version);
}

JsonObject *symbol_file_as_json(const struct symbol_file *file)
{
    JsonObject *object = json_object_new();
    set_text(object, "path", file->path);
    set_text(object, "kind", file_kind_names[file->kind].key);
    switch (file->kind) {
    case FILE_IMAGE:
        add_image(object, file);
        break;
    case FILE_R2R_MAP:
        add_map(object, &file->map);
        break;
    case FILE_WINDOWS_PDB:
        add_windows_pdb(object, &file->windows);
        break;
    case FILE_MDB:
        set_text(object, "mvid", file->mdb.mvid);
        json_set_number(object, "documents", file->mdb.document_count);
        json_set_number(object, "methods", file->mdb.method_count);
        break;
    default:
        set_text(object, "guid", file->portable.guid);
        json_set_number(object, "stamp", file->portable.stamp);
        json_set_number(object, "documents", file->portable.document_count);
        json_set_number(object, "methods", file->portable.method_count);
    }
    return object;
}

void json_add_symbol_findings(JsonObject *object, const struct image *image,
                              struct symbol_search *search)
{
    JsonArray *found = json_add_array(object, "found");
    JsonArray *refused = json_add_array(object, "refused");
    for (int purpose = 0; purpose < PURPOSE_COUNT; purpose++) {
        const struct symbol_result *finding =
            symbol_search_find(search, image, (enum symbol_purpose)purpose);
        if (finding->file)
            json_array_add_object_element(found, symbol_file_as_json(finding->file));
        for (guint i = 0; i < finding->refusals->len; i++) {
            const struct refusal *refusal = &g_array_index(finding->refusals, struct refusal, i);
            JsonObject *item = json_append_object(refused);
            set_text(item, "file", refusal->path);
            set_text(item, "reason", refusal->reason);
            if (refusal->found) {
                set_text(item, "image_identity", refusal->wanted);
                set_text(item, "file_identity", refusal->found);
            }
        }
    }
}

JsonObject *log_images_as_json(const struct recording *recording, const GPtrArray *images,
                               struct symbol_search *search)
{
    JsonObject *root = json_object_new();
    set_text(root, "path", recording->path);
    set_text(root, "kind", "log");
    json_object_set_boolean_member(root, "complete", recording_is_complete(recording));
    JsonArray *list = json_add_array(root, "images");
    for (guint i = 0; i < images->len; i++) {
        const struct image *image = g_ptr_array_index(images, i);
        JsonObject *object = json_append_object(list);
        set_text(object, "name", image->name);
        set_text(object, "path", image->path);
        set_text(object, "mvid", image->mvid);
        if (image->identity) {
            json_set_number(object, "timestamp", image->identity->timestamp);
            json_set_number(object, "image_size", image->identity->image_size);
            json_add_identity(object, image->identity);
        }
        json_add_symbol_findings(object, image, search);
    }
    return root;
}

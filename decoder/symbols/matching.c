#include "decoder/symbols/matching.h"

#define PORTABLE_PDB_AGE G_MAXUINT32 /* what a symbol store's key has in place of an age */

static char *describe_pdb(enum pdb_format format, const char *guid, guint32 stamp, guint32 age)
{
    if (format == PDB_PORTABLE)
        return g_strdup_printf("GUID %s stamp %08X", guid, stamp);
    if (format == PDB_WINDOWS)
        return g_strdup_printf("GUID %s age %u", guid, age);
    return g_strdup("no CodeView entry");
}

static char *describe_mvid(const char *mvid)
{
    return *mvid ? g_strconcat("MVID ", mvid, NULL) : g_strdup("no MVID");
}

static char *describe_map(const char *signature, guint32 version)
{
    return *signature ? g_strdup_printf("signature %s version %u", signature, version)
                      : g_strdup("no PerfMap entry");
}

char *describe_wanted_identity(const struct image_identity *image, enum file_kind kind)
{
    const struct codeview_entry *pdb = &image->codeview;
    switch (kind) {
    case FILE_IMAGE:
    case FILE_MDB:
        return describe_mvid(image->mvid);
    case FILE_R2R_MAP:
        return describe_map(image->perf_map.signature, image->perf_map.version);
    default:
        return describe_pdb(pdb->format, pdb->guid, pdb->stamp, pdb->age);
    }
}

char *describe_found_identity(const struct symbol_file *file)
{
    switch (file->kind) {
    case FILE_IMAGE:
        return describe_mvid(file->identity.mvid);
    case FILE_MDB:
        return describe_mvid(file->mdb.mvid);
    case FILE_R2R_MAP:
        return describe_map(file->map.signature, file->map.version);
    case FILE_WINDOWS_PDB:
        return describe_pdb(PDB_WINDOWS, file->windows.guid, 0, file->windows.dbi_age);
    default:
        return describe_pdb(PDB_PORTABLE, file->portable.guid, file->portable.stamp, 0);
    }
}

gboolean symbol_file_matches(const struct symbol_file *file, const struct image_identity *image)
{
    g_autofree char *wanted = describe_wanted_identity(image, file->kind);
    g_autofree char *found = describe_found_identity(file);
    return file->kind != FILE_IMAGE && g_ascii_strcasecmp(wanted, found) == 0;
}

static char *guid_key(const char *guid, const char *suffix)
{
    if (!*guid)
        return NULL;
    GString *key = g_string_new(guid);
    g_string_replace(key, "-", "", 0);
    return g_string_free(g_string_append(key, suffix), FALSE);
}

char *symbol_store_key(const struct image_identity *image, enum file_kind kind)
{
    const struct codeview_entry *pdb = &image->codeview;
    const struct perf_map_entry *map = &image->perf_map;
    switch (kind) {
    case FILE_IMAGE:
    case FILE_EMBEDDED_PDB:
        return g_strdup_printf("%08X%x", image->timestamp, image->image_size);
    case FILE_MDB:
        return guid_key(image->mvid, "");
    case FILE_R2R_MAP:
        return *map->signature ? g_strdup_printf("r2rmap-v%u-%s", map->version, map->signature)
                               : NULL;
    default: {
        g_autofree char *age =
            g_strdup_printf("%X", pdb->format == PDB_PORTABLE ? PORTABLE_PDB_AGE : pdb->age);
        return guid_key(pdb->guid, age);
    }
    }
}

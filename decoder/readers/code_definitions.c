#include "decoder/readers/code_definitions.h"

#include "decoder/model/namesakes.h"
#include "decoder/symbols/managed.h"
#include "decoder/symbols/native.h"

struct code_definitions code_definitions_new(const struct reading *reading,
                                             struct recording *recording, struct id_tables *ids)
{
    const struct search_paths *paths = reading->search_paths;
    return (struct code_definitions){
        .catalog = reading->catalog,
        .ids = ids,
        .natives = native_symbols_new(reading->catalog, paths ? paths->sysroot : NULL),
        .managed = managed_symbols_new(reading->catalog, recording, paths)};
}

void code_definitions_clear(struct code_definitions *code)
{
    namesakes_end_log(code->catalog);
    native_symbols_free(code->natives);
    managed_symbols_free(code->managed);
}

gboolean apply_image_row(struct code_definitions *code, const struct event *event)
{
    const __typeof__(event->as.image) *row = &event->as.image;
    enum pdb_format format = row->pdb_format < PDB_FORMAT_COUNT && *row->pdb_guid
                                 ? (enum pdb_format)row->pdb_format
                                 : PDB_NONE;
    struct image_identity identity = {
        .timestamp = (guint32)row->timestamp,
        .image_size = (guint32)row->image_size,
        .codeview = {format, "", (guint32)row->pdb_age, (guint32)row->pdb_stamp, row->pdb_path},
        .perf_map = {"", (guint32)row->map_version, row->map_path}};
    g_strlcpy(identity.codeview.guid, row->pdb_guid, sizeof identity.codeview.guid);
    g_strlcpy(identity.perf_map.signature, row->map_signature, sizeof identity.perf_map.signature);
    g_strlcpy(identity.version, row->version, sizeof identity.version);
    gboolean is_identified = row->image_size || format != PDB_NONE || *row->map_signature;
    struct image image = {row->name, row->path, row->mvid, is_identified ? &identity : NULL};
    const struct image *defined = catalog_image(code->catalog, image);
    namesakes_add_image(code->catalog, defined);
    return id_tables_define(code->ids, ID_IMAGE, row->id, defined);
}

static gboolean define_frame(struct code_definitions *code, guint64 id, struct defined_frame frame)
{
    return id_tables_define(code->ids, ID_FRAME, id, g_memdup2(&frame, sizeof frame));
}

gboolean apply_method_row(struct code_definitions *code, const struct event *event)
{
    const __typeof__(event->as.method) *row = &event->as.method;
    struct symbol *method = namesakes_symbol(
        code->catalog, &(struct definition){row->name, row->image, row->token, row->result});
    if (!method->start)
        method->start = catalog_location(code->catalog, row->file, row->line);
    if (!method->start)
        method->start = managed_symbols_location(code->managed, row->image, row->token, 0);
    return define_frame(code, row->id,
                        (struct defined_frame){{method, NULL}, row->image, row->token});
}

gboolean apply_line_frame_row(struct code_definitions *code, const struct event *event)
{
    const __typeof__(event->as.line_frame) *row = &event->as.line_frame;
    struct defined_frame defined = *(const struct defined_frame *)row->method;
    defined.frame.location = catalog_location(code->catalog, row->file, row->line);
    if (!defined.frame.location && row->il_offset != FIELD_ABSENT)
        defined.frame.location =
            managed_symbols_location(code->managed, defined.image, defined.token, row->il_offset);
    return define_frame(code, row->id, defined);
}

/* Only an ELF library has neither a name nor an identity. */
gboolean apply_native_frame_row(struct code_definitions *code, const struct event *event)
{
    const __typeof__(event->as.native_frame) *row = &event->as.native_frame;
    const struct image *image = row->library;
    struct frame frame =
        image && (*image->name || image->identity)
            ? managed_symbols_frame(code->managed, image, row->address)
            : native_symbols_frame(code->natives, image, row->address, row->function);
    return define_frame(code, row->id, (struct defined_frame){.frame = frame});
}

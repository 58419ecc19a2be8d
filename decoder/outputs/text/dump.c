#include "decoder/outputs/text/dump.h"

#include "decoder/outputs/escape.h"
#include "decoder/outputs/names.h"
#include "format/schema.h"

#include <inttypes.h>

#define QUOTED "\"\\"

static void append_text(GString *line, const char *key, const char *text)
{
    g_string_append_printf(line, " %s=\"", key);
    append_escaped(line, text, QUOTED);
    g_string_append_c(line, '"');
}

static void append_stack(const struct dump *dump, const struct stack *stack)
{
    g_string_append(dump->line, " stack=\"");
    for (guint i = 0; stack->method && i <= dump->frames; i++, stack = stack->parent) {
        g_string_append(dump->line, i > 0 ? " <- " : "");
        append_escaped(dump->line, i < dump->frames ? stack->method->name : "...", QUOTED);
        if (i < dump->frames)
            append_location(dump->line, stack->location, QUOTED);
    }
    g_string_append_c(dump->line, '"');
}

static void append_site(const struct dump *dump, const struct site *site)
{
    append_text(dump->line, "class", site->class->name);
    append_stack(dump, site->stack);
    if (site->size)
        g_string_append_printf(dump->line, " size=%" PRIu64, site->size);
}

static void append_image(GString *line, const struct image *image)
{
    append_text(line, "path", image ? image->path : "");
    append_text(line, "mvid", image ? image->mvid : "");
}

static void append_field(const struct dump *dump, const struct field_schema *field,
                         union field value)
{
    GString *line = dump->line;
    switch (field->type) {
    case FIELD_TEXT:
        append_text(line, field->name, value.pointer);
        break;
    case FIELD_FRAME:
        append_text(line, field->name, ((const struct frame *)value.pointer)->method->name);
        break;
    case FIELD_CLASS:
        append_text(line, field->name, ((const struct symbol *)value.pointer)->name);
        break;
    case FIELD_IMAGE:
        append_image(line, value.pointer);
        break;
    case FIELD_STACK:
        append_stack(dump, value.pointer);
        break;
    case FIELD_SITE:
        append_site(dump, value.pointer);
        break;
    case FIELD_ORIGIN:
        if (value.pointer)
            append_stack(dump, ((const struct site *)value.pointer)->stack);
        break;
    case FIELD_REAL:
        g_string_append_printf(line, " %s=%.15g", field->name, value.real);
        break;
    case FIELD_THREAD:
        g_string_append_printf(line, " %s=%" PRIu64, field->name,
                               ((const struct thread *)value.pointer)->id);
        break;
    case FIELD_ADDRESS:
        if (value.number || !g_str_equal(field->name, "object"))
            g_string_append_printf(line, " %s=0x%" PRIx64, field->name, value.number);
        break;
    case FIELD_DURATION:
        g_string_append_printf(line, " %s_ns=%" PRIu64, field->name, value.number);
        break;
    default:
        if (field->type != FIELD_OPTIONAL || value.number != FIELD_ABSENT)
            g_string_append_printf(line, " %s=%" PRIu64, field->name, value.number);
    }
}

static void append_identity(GString *line, const struct image_identity *identity)
{
    const struct codeview_entry *pdb = &identity->codeview;
    if (pdb->format != PDB_NONE) {
        append_text(line, "pdb_path", pdb->path);
        g_string_append_printf(line, " pdb_guid=%s pdb_age=%u pdb_stamp=0x%x", pdb->guid, pdb->age,
                               pdb->stamp);
    }
    const struct perf_map_entry *map = &identity->perf_map;
    if (*map->signature) {
        append_text(line, "map_path", map->path);
        g_string_append_printf(line, " map_signature=%s map_version=%u", map->signature,
                               map->version);
    }
}

/* What a definition says is shown once, with the event that introduces the thing. */
static void append_details(GString *line, const struct event *event)
{
    const struct image *image = event->code == EVENT_image_load ? event->as.image_load.image : NULL;
    if (image && image->identity)
        append_identity(line, image->identity);
    const struct location *start =
        event->code == EVENT_jit ? event->as.jit.method->method->start : NULL;
    if (start) {
        append_text(line, "file", start->file);
        g_string_append_printf(line, " line=%" PRIu64, start->line);
    }
}

/* Most samples belong to no operation, and would all end in the same four empty fields. */
static gboolean is_left_out(const struct event *event, const char *field)
{
    static const char *const of_operation[] = {"operation", "route", "trace", "resumed", NULL};
    struct operation operation = event_operation(event);
    return (event->code == EVENT_sample || event->code == EVENT_wall_sample) && !operation.id &&
           !operation.resumed && g_strv_contains(of_operation, field);
}

void dump_event(const struct event *event, gpointer data)
{
    const struct dump *dump = data;
    const struct event_schema *schema = &log_schema[event->code];
    g_string_printf(dump->line, "%" PRIu64 ".%09" PRIu64 " %" PRIu64 " %s",
                    event->time_ns / 1000000000, event->time_ns % 1000000000, event->thread->id,
                    event->code == EVENT_GAP ? "gap" : schema->name);
    for (guint i = 0; schema->name && schema->fields[i].name; i++)
        if (!is_left_out(event, schema->fields[i].name))
            append_field(dump, &schema->fields[i], event->as.fields[i]);
    append_details(dump->line, event);
    g_string_append_c(dump->line, '\n');
    fputs(dump->line->str, dump->out);
}

void dump_perf_record(const struct perf_record *record, gpointer data)
{
    g_autoptr(GString) line = g_string_new(record->kind);
    for (const struct perf_field *field = record->fields; field->name; field++) {
        if (field->text)
            append_text(line, field->name, field->text);
        else
            g_string_append_printf(line, field->is_address ? " %s=0x%" PRIx64 : " %s=%" PRIu64,
                                   field->name, field->number);
    }
    fprintf(data, "%s\n", line->str);
}

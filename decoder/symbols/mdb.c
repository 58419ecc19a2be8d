#include "decoder/symbols/mdb.h"

#include "decoder/model/error.h"

#define MDB_MAGIC G_GUINT64_CONSTANT(0x45E82623FD7FA614)

/* Offsets of the fields in the header and in the rows of each table, and their sizes. */
enum {
    HEADER_MAJOR = 8,
    HEADER_MVID = 16,
    HEADER_FILE_SIZE = 32,
    HEADER_DOCUMENTS = 56, /* a count and an offset */
    HEADER_METHODS = 68,   /* a count and an offset */
    HEADER_LINE_BASE = 96,
    HEADER_LINE_RANGE = 100,
    HEADER_OPCODE_BASE = 104,
    HEADER_SIZE = 112,

    DOCUMENT_PATH = 4,
    DOCUMENT_SIZE = 8,
    METHOD_PROGRAM = 8,
    METHOD_SIZE = 12,

    KNOWN_MAJOR = 50,
    STEP_LIMIT = 8 * POINT_LIMIT,
};

/* A method's line table is a program for a state machine, much like DWARF's. Opcodes from the
 * header's opcode_base upwards advance both the IL offset and the line, and emit a point. */
enum opcode {
    OP_EXTENDED = 0,
    OP_EMIT = 1,
    OP_ADVANCE_IL = 2,
    OP_ADVANCE_LINE = 3,
    OP_SET_DOCUMENT = 4,
    OP_ADVANCE_IL_FAR = 8,

    EXTENDED_END = 1,
    EXTENDED_TOGGLE_HIDDEN = 0x40,
};

gboolean mdb_recognize(struct span bytes)
{
    return span_number(bytes, 0, sizeof(guint64)) == MDB_MAGIC;
}

/* Returns the table whose row count and offset are stored at HEADER. */
static struct span header_table(struct span all, guint64 header, guint64 row_size)
{
    return span_part(all, span_u32(all, header + 4), span_u32(all, header) * row_size);
}

gboolean mdb_open(struct mdb *mdb, struct span bytes, GError **error)
{
    if (bytes.size < HEADER_SIZE || bytes.size < span_u32(bytes, HEADER_FILE_SIZE))
        return FAIL(error, "it is cut short");
    if (span_u32(bytes, HEADER_MAJOR) != KNOWN_MAJOR)
        return FAIL(error, "it is of version %u, and only %d is known",
                    span_u32(bytes, HEADER_MAJOR), KNOWN_MAJOR);
    *mdb = (struct mdb){.document_count = span_u32(bytes, HEADER_DOCUMENTS),
                        .method_count = span_u32(bytes, HEADER_METHODS),
                        .all = bytes,
                        .documents = header_table(bytes, HEADER_DOCUMENTS, DOCUMENT_SIZE),
                        .methods = header_table(bytes, HEADER_METHODS, METHOD_SIZE),
                        .line_base = span_u32(bytes, HEADER_LINE_BASE),
                        .line_range = span_u32(bytes, HEADER_LINE_RANGE),
                        .opcode_base = span_u32(bytes, HEADER_OPCODE_BASE)};
    format_guid(span_from(bytes, HEADER_MVID), mdb->mvid);
    gboolean has_tables = mdb->documents.bytes && mdb->methods.bytes;
    gboolean has_valid_opcodes = mdb->line_range > 0 && mdb->opcode_base > OP_ADVANCE_IL_FAR &&
                                 mdb->opcode_base <= G_MAXUINT8;
    if (!has_tables || !has_valid_opcodes)
        return FAIL(error, "its header is damaged");
    return TRUE;
}

guint32 mdb_token(const struct mdb *mdb, guint32 index)
{
    return span_u32(mdb->methods, (guint64)index * METHOD_SIZE);
}

static struct wire_input input_at(const struct mdb *mdb, guint32 offset)
{
    const guint8 *end = mdb->all.bytes + mdb->all.size;
    return (struct wire_input){offset < mdb->all.size ? mdb->all.bytes + offset : end, end};
}

struct machine {
    struct wire_input in;
    struct point point;
    gboolean hidden;
};

enum outcome {
    CONTINUES,
    EMITS,
    ENDS,
    FAILS
};

static enum outcome run_extended_opcode(struct machine *machine)
{
    struct wire_input operation;
    if (!wire_get_counted(&machine->in, &operation) || operation.at == operation.end)
        return FAILS;
    if (*operation.at == EXTENDED_TOGGLE_HIDDEN)
        machine->hidden = !machine->hidden;
    return *operation.at == EXTENDED_END ? ENDS : CONTINUES;
}

/* Adds the next varint to *TO. A negative operand is stored as a large one, and the sum wraps. */
static enum outcome add_operand(struct machine *machine, guint32 *to)
{
    guint64 operand;
    if (!wire_get_varint(&machine->in, &operand))
        return FAILS;
    *to += (guint32)operand;
    return CONTINUES;
}

static enum outcome run_opcode(const struct mdb *mdb, struct machine *machine)
{
    if (machine->in.at == machine->in.end)
        return FAILS;
    struct point *point = &machine->point;
    guint32 opcode = *machine->in.at++;
    if (opcode >= mdb->opcode_base) {
        point->il_offset += (opcode - mdb->opcode_base) / mdb->line_range;
        point->line += mdb->line_base + (opcode - mdb->opcode_base) % mdb->line_range;
        return EMITS;
    }
    switch (opcode) {
    case OP_EXTENDED:
        return run_extended_opcode(machine);
    case OP_EMIT:
        return EMITS;
    case OP_ADVANCE_IL:
        return add_operand(machine, &point->il_offset);
    case OP_ADVANCE_LINE:
        return add_operand(machine, &point->line);
    case OP_SET_DOCUMENT:
        point->document = 0;
        return add_operand(machine, &point->document);
    case OP_ADVANCE_IL_FAR:
        point->il_offset += (G_MAXUINT8 - mdb->opcode_base) / mdb->line_range;
        return CONTINUES;
    default:
        return FAILS;
    }
}

/* A binary search for the last method whose token is at most TOKEN. Returns 0 if there is none. */
static guint32 find_method(const struct mdb *mdb, guint32 token)
{
    guint32 index = 0;
    for (guint32 count = mdb->method_count; count > 1; count -= count / 2)
        if (mdb_token(mdb, index + count / 2) <= token)
            index += count / 2;
    return index;
}

gboolean mdb_points(const struct mdb *mdb, guint32 token, GArray *points)
{
    guint32 index = find_method(mdb, token);
    if (mdb->method_count == 0 || mdb_token(mdb, index) != token)
        return TRUE;
    guint32 program = span_u32(mdb->methods, (guint64)index * METHOD_SIZE + METHOD_PROGRAM);
    if (program == 0)
        return TRUE;

    struct machine machine = {input_at(mdb, program), {.line = 1, .document = 1}, FALSE};
    for (guint steps = 0; steps < STEP_LIMIT && points->len < POINT_LIMIT; steps++) {
        enum outcome outcome = run_opcode(mdb, &machine);
        if (outcome == ENDS || outcome == FAILS)
            return outcome == ENDS;
        struct point point = machine.point;
        if (machine.hidden || point.line == 0 || point.line > G_MAXINT32)
            point.line = HIDDEN_LINE;
        if (outcome == EMITS)
            g_array_append_val(points, point);
    }
    return FALSE;
}

/* Sets PATH, and REST to what follows it in the document's record. */
static gboolean read_document(const struct mdb *mdb, guint32 document, struct wire_input *path,
                              struct wire_input *rest)
{
    if (document == 0 || document > mdb->document_count)
        return FALSE;
    *rest = input_at(
        mdb, span_u32(mdb->documents, (guint64)(document - 1) * DOCUMENT_SIZE + DOCUMENT_PATH));
    return wire_get_counted(rest, path) && path->end - path->at <= SOURCE_PATH_LIMIT;
}

char *mdb_document(const struct mdb *mdb, guint32 document)
{
    struct wire_input path;
    struct wire_input rest;
    return read_document(mdb, document, &path, &rest)
               ? g_utf8_make_valid((const char *)path.at, path.end - path.at)
               : NULL;
}

/* The path is followed by a GUID and the MD5, which is all zeros if the compiler had no file. */
struct source_checksum mdb_checksum(const struct mdb *mdb, guint32 document)
{
    static const guint8 zeros[16];
    struct wire_input path;
    struct wire_input rest;
    if (!read_document(mdb, document, &path, &rest))
        return (struct source_checksum){0};
    struct span digest =
        span_part((struct span){rest.at, (gsize)(rest.end - rest.at)}, GUID_SIZE, sizeof zeros);
    gboolean is_known = digest.bytes && memcmp(digest.bytes, zeros, sizeof zeros) != 0;
    return (struct source_checksum){is_known ? CHECKSUM_MD5 : CHECKSUM_NONE, digest};
}

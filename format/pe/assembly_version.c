/* Nothing points to the Assembly table. It follows 32 other tables, whose columns have widths that
 * depend on the sizes of what they refer to. ECMA-335 lists the columns in II.22, and gives the
 * rules for their widths in II.24.2.6. */
#include "format/pe/assembly_version.h"

#include <stdio.h>

/* clang-format off */
enum column {
    END,
    U16, U32, STRING, GUID, BLOB,

    /* A row of any of several tables, with low bits that tell which. */
    TYPE_DEF_OR_REF, HAS_CONSTANT, HAS_ATTRIBUTE, HAS_MARSHAL, HAS_SECURITY, MEMBER_PARENT,
    HAS_SEMANTICS, METHOD_DEF_OR_REF, FORWARDED, ATTRIBUTE_TYPE, RESOLUTION_SCOPE,

    /* A row of one table. These are in the order of the tables' numbers. */
    MODULE, TYPE_REF, TYPE_DEF, FIELD_POINTER, FIELD, METHOD_POINTER, METHOD, PARAM_POINTER,
    PARAM, INTERFACE_IMPL, MEMBER_REF, CONSTANT, ATTRIBUTE, MARSHAL, SECURITY, CLASS_LAYOUT,
    FIELD_LAYOUT, SIGNATURE, EVENT_MAP, EVENT_POINTER, EVENT, PROPERTY_MAP, PROPERTY_POINTER,
    PROPERTY, SEMANTICS, METHOD_IMPL, MODULE_REF, TYPE_SPEC, IMPL_MAP, FIELD_RVA, EDIT_LOG, EDIT_MAP,
    ASSEMBLY, ASSEMBLY_PROCESSOR, ASSEMBLY_OS, ASSEMBLY_REF, REF_PROCESSOR, REF_OS, FILE_TABLE,
    EXPORTED_TYPE, RESOURCE, NESTED_CLASS, GENERIC_PARAM, METHOD_SPEC, CONSTRAINT,
};

/* Each list ends with END. */
static const uint8_t columns_of[ASSEMBLY][7] = {
    [MODULE] = {U16, STRING, GUID, GUID, GUID},
    [TYPE_REF] = {RESOLUTION_SCOPE, STRING, STRING},
    [TYPE_DEF] = {U32, STRING, STRING, TYPE_DEF_OR_REF, FIELD, METHOD},
    [FIELD_POINTER] = {FIELD},
    [FIELD] = {U16, STRING, BLOB},
    [METHOD_POINTER] = {METHOD},
    [METHOD] = {U32, U16, U16, STRING, BLOB, PARAM},
    [PARAM_POINTER] = {PARAM},
    [PARAM] = {U16, U16, STRING},
    [INTERFACE_IMPL] = {TYPE_DEF, TYPE_DEF_OR_REF},
    [MEMBER_REF] = {MEMBER_PARENT, STRING, BLOB},
    [CONSTANT] = {U16, HAS_CONSTANT, BLOB},
    [ATTRIBUTE] = {HAS_ATTRIBUTE, ATTRIBUTE_TYPE, BLOB},
    [MARSHAL] = {HAS_MARSHAL, BLOB},
    [SECURITY] = {U16, HAS_SECURITY, BLOB},
    [CLASS_LAYOUT] = {U16, U32, TYPE_DEF},
    [FIELD_LAYOUT] = {U32, FIELD},
    [SIGNATURE] = {BLOB},
    [EVENT_MAP] = {TYPE_DEF, EVENT},
    [EVENT_POINTER] = {EVENT},
    [EVENT] = {U16, STRING, TYPE_DEF_OR_REF},
    [PROPERTY_MAP] = {TYPE_DEF, PROPERTY},
    [PROPERTY_POINTER] = {PROPERTY},
    [PROPERTY] = {U16, STRING, BLOB},
    [SEMANTICS] = {U16, METHOD, HAS_SEMANTICS},
    [METHOD_IMPL] = {TYPE_DEF, METHOD_DEF_OR_REF, METHOD_DEF_OR_REF},
    [MODULE_REF] = {STRING},
    [TYPE_SPEC] = {BLOB},
    [IMPL_MAP] = {U16, FORWARDED, STRING, MODULE_REF},
    [FIELD_RVA] = {U32, FIELD},
    [EDIT_LOG] = {U32, U32},
    [EDIT_MAP] = {U32},
};

static const struct {
    uint8_t tag_bits;
    uint8_t tables[23];
} choices_of[MODULE] = {
    [TYPE_DEF_OR_REF] = {2, {TYPE_DEF, TYPE_REF, TYPE_SPEC}},
    [HAS_CONSTANT] = {2, {FIELD, PARAM, PROPERTY}},
    [HAS_ATTRIBUTE] = {5, {METHOD, FIELD, TYPE_REF, TYPE_DEF, PARAM, INTERFACE_IMPL, MEMBER_REF,
                           MODULE, SECURITY, PROPERTY, EVENT, SIGNATURE, MODULE_REF, TYPE_SPEC,
                           ASSEMBLY, ASSEMBLY_REF, FILE_TABLE, EXPORTED_TYPE, RESOURCE,
                           GENERIC_PARAM, CONSTRAINT, METHOD_SPEC}},
    [HAS_MARSHAL] = {1, {FIELD, PARAM}},
    [HAS_SECURITY] = {2, {TYPE_DEF, METHOD, ASSEMBLY}},
    [MEMBER_PARENT] = {3, {TYPE_DEF, TYPE_REF, MODULE_REF, METHOD, TYPE_SPEC}},
    [HAS_SEMANTICS] = {1, {EVENT, PROPERTY}},
    [METHOD_DEF_OR_REF] = {1, {METHOD, MEMBER_REF}},
    [FORWARDED] = {1, {FIELD, METHOD}},
    [ATTRIBUTE_TYPE] = {3, {METHOD, MEMBER_REF}},
    [RESOLUTION_SCOPE] = {2, {MODULE, MODULE_REF, ASSEMBLY_REF, TYPE_REF}},
};
/* clang-format on */

static uint64_t row_count(const struct cli_metadata *metadata, unsigned table)
{
    return metadata->row_counts[table - MODULE];
}

static size_t index_width(const struct cli_metadata *metadata, unsigned column)
{
    if (column >= MODULE)
        return row_count(metadata, column) > UINT16_MAX ? 4 : 2;
    for (const uint8_t *table = choices_of[column].tables; *table != END; table++)
        if (row_count(metadata, *table) << choices_of[column].tag_bits > UINT16_MAX)
            return 4;
    return 2;
}

static size_t column_width(const struct cli_metadata *metadata, unsigned column)
{
    switch (column) {
    case U16:
        return 2;
    case U32:
        return 4;
    case STRING:
        return metadata->string_index_size;
    case GUID:
        return metadata->guid_index_size;
    case BLOB:
        return metadata->blob_index_size;
    default:
        return index_width(metadata, column);
    }
}

void read_assembly_version(const struct cli_metadata *metadata, char version[VERSION_TEXT_SIZE])
{
    enum {
        VERSION_OFFSET = 4, /* after the number of the hash algorithm */
        VERSION_SIZE = 8
    };
    uint64_t offset = VERSION_OFFSET;
    for (unsigned table = MODULE; table < ASSEMBLY; table++)
        for (const uint8_t *column = columns_of[table]; *column != END; column++)
            offset += row_count(metadata, table) * column_width(metadata, *column);
    struct span parts = span_part(metadata->rows, offset, VERSION_SIZE);
    version[0] = '\0';
    if (parts.bytes && row_count(metadata, ASSEMBLY) > 0)
        (void)snprintf(version, VERSION_TEXT_SIZE, "%u.%u.%u.%u", span_u16(parts, 0),
                       span_u16(parts, 2), span_u16(parts, 4), span_u16(parts, 6));
}

#include "decoder/outputs/json/listing.h"

#include "decoder/outputs/json/symbols.h"

static void set_value(JsonObject *object, const struct column *column, union value value)
{
    switch (column->type) {
    case COLUMN_TEXT:
        json_object_set_string_member(object, column->json_key, value.text);
        break;
    case COLUMN_BOOLEAN:
        json_object_set_boolean_member(object, column->json_key, value.number != 0);
        break;
    case COLUMN_IDENTITY:
        if (value.identity)
            json_add_identity(object, value.identity);
        break;
    default:
        if (column->type == COLUMN_TIME && value.number == G_MAXUINT64)
            json_object_set_null_member(object, column->json_key);
        else
            json_set_number(object, column->json_key, value.number);
    }
}

void json_append_listing(JsonArray *list, const struct listing *listing, guint limit)
{
    for (guint i = 0; i < MIN(listing_row_count(listing), limit); i++) {
        JsonObject *object = json_append_object(list);
        for (guint j = 0; j < listing->column_count; j++)
            set_value(object, &listing->columns[j], listing_row(listing, i)[j]);
    }
}

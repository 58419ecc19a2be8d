#include "decoder/outputs/text/listing.h"

#include "decoder/outputs/escape.h"
#include "decoder/outputs/text/table.h"

static struct figure as_number(enum column_type type, guint64 number)
{
    if (type == COLUMN_COUNT)
        return as_count(number);
    if (type == COLUMN_TIME)
        return number == G_MAXUINT64 ? (struct figure){"-"} : as_time(number);
    struct figure id;
    g_snprintf(id.text, sizeof id.text, "%" G_GUINT64_FORMAT, number);
    return id;
}

/* Prints the headings if VALUES is null. */
static void print_row(FILE *out, const struct listing *listing, const union value *values)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (guint i = 0; i < listing->column_count; i++) {
        const struct column *column = &listing->columns[i];
        if (!column->heading)
            continue;
        if (column->type == COLUMN_TEXT)
            g_string_append_printf(line, "  %-*s", column->text_width,
                                   values ? values[i].text : column->heading);
        else
            g_string_append_printf(line, " %11s",
                                   values ? as_number(column->type, values[i].number).text
                                          : column->heading);
    }
    print_line(out, "%s", line->str);
}

void print_listing(FILE *out, const char *title, const struct listing *listing, guint limit)
{
    fprintf(out, "\n%s\n", title);
    print_row(out, listing, NULL);
    for (guint i = 0; i < MIN(listing_row_count(listing), limit); i++)
        print_row(out, listing, listing_row(listing, i));
    print_remainder(out, limit, listing_row_count(listing));
}

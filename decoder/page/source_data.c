#include "decoder/page/source_data.h"

#include "decoder/model/order.h"
#include "decoder/symbols/source_search.h"

enum {
    /* Symbol files tell where statements start, and not where the method does. */
    HEADING_LINES = 2,
    /* A longer stretch between two statements is probably other code, as between a constructor and
     * its fields' initializers. */
    GAP_LIMIT = 12,
    STATEMENT_LIMIT = 1000, /* a method with more gets only the lines around those with weight */
    LINE_LENGTH_LIMIT = 500,
};

static const char *const state_names[SOURCE_STATE_COUNT] = {
    [SOURCE_NO_CHECKSUM] = "no checksum",
    [SOURCE_NOT_SOURCE] = "not source",
    [SOURCE_MISSING] = "missing",
    [SOURCE_UNREADABLE] = "unreadable",
    [SOURCE_DIFFERS] = "differs",
    [SOURCE_MATCHES] = "matches",
    [SOURCE_SEVERAL_BUILDS] = "several builds",
};

static int lower_first(gconstpointer a, gconstpointer b)
{
    return ASCENDING(*(const guint32 *)a, *(const guint32 *)b);
}

static void add_line(JsonObject *text, guint number, const char *line)
{
    g_autofree char *key = g_strdup_printf("%u", number);
    g_autoptr(GString) shown = g_string_new(line);
    if (g_utf8_strlen(line, -1) > LINE_LENGTH_LIMIT) {
        g_string_truncate(shown, (gsize)(g_utf8_offset_to_pointer(line, LINE_LENGTH_LIMIT) - line));
        g_string_append(shown, "…");
    }
    json_object_set_string_member(text, key, shown->str);
}

static const char *line_at(const GPtrArray *lines, guint number)
{
    return g_ptr_array_index(lines, number - 1);
}

static gsize indentation(const char *line)
{
    return strspn(line, " \t");
}

static gboolean declares_type(const char *line)
{
    return g_regex_match_simple("^[\\w\\s]*\\b(class|struct|record|interface)\\s", line, 0, 0);
}

/* A line that starts with a brace is preceded by its heading. One that is indented further than the
 * line before may be too. Anything else before a statement belongs to another member. */
static guint start_of_heading(const GPtrArray *lines, guint statement)
{
    guint first = statement;
    while (first > 1 && statement - first < HEADING_LINES) {
        const char *line = line_at(lines, first);
        const char *before = line_at(lines, first - 1);
        gboolean is_body =
            first == statement && indentation(before) < indentation(line) && !declares_type(before);
        if (!before[indentation(before)] || !(is_body || line[indentation(line)] == '{'))
            break;
        first--;
    }
    return first;
}

/* A statement goes on over the lines that are indented further, and closing braces may follow.
 * Those that are indented less than MARGIN belong to the class. */
static guint end_of_statement(const GPtrArray *lines, guint statement, gsize margin)
{
    gsize depth = indentation(line_at(lines, statement));
    guint last = statement;
    for (; last < lines->len && last - statement < GAP_LIMIT; last++) {
        const char *next = line_at(lines, last + 1);
        gboolean closes = next[indentation(next)] == '}' && indentation(next) >= margin;
        if (indentation(next) <= depth && !closes)
            break;
        depth = MIN(depth, indentation(next));
    }
    return last;
}

static void add_text(JsonObject *text, const GPtrArray *lines, GArray *statements)
{
    g_array_sort(statements, lower_first);
    guint added = 0; /* the last line so far */
    gsize margin = G_MAXSIZE;
    for (guint i = 0; i < statements->len; i++) {
        guint statement = g_array_index(statements, guint32, i);
        if (statement == 0 || statement > lines->len)
            continue;
        gboolean goes_on = added > 0 && statement <= added + GAP_LIMIT;
        guint first = goes_on ? added + 1 : start_of_heading(lines, statement);
        margin = MIN(margin, indentation(line_at(lines, goes_on ? statement : first)));
        guint last = end_of_statement(lines, statement, margin);
        for (guint line = first; line <= last; line++)
            add_line(text, line, line_at(lines, line));
        added = MAX(added, last);
    }
}

/* LOCATIONS are those of METHOD. Returns whether the file was found. */
static gboolean describe_excerpt(JsonObject *object, struct source_search *search,
                                 const struct symbol *method, const char *path,
                                 const GPtrArray *locations)
{
    g_autoptr(GArray) statements = g_array_new(FALSE, FALSE, sizeof(guint32));
    const struct source_file *file = source_search_find(search, method, path, statements);
    json_object_set_string_member(object, "file", path);
    json_object_set_string_member(object, "state", state_names[file->state]);
    if (!file->lines)
        return FALSE;
    if (statements->len > STATEMENT_LIMIT)
        g_array_set_size(statements, 0);
    for (guint i = 0; i < locations->len; i++) {
        const struct location *location = g_ptr_array_index(locations, i);
        guint32 line = (guint32)MIN(location->line, G_MAXUINT32);
        if (location->file == path)
            g_array_append_val(statements, line);
    }
    add_text(json_add_object(object, "text"), file->lines, statements);
    return TRUE;
}

static GPtrArray *in_order_of_numbers(GHashTable *numbers)
{
    GPtrArray *ordered = g_ptr_array_new();
    g_ptr_array_set_size(ordered, (gint)g_hash_table_size(numbers));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, numbers);
    for (gpointer key, number; g_hash_table_iter_next(&iterator, &key, &number);)
        ordered->pdata[GPOINTER_TO_UINT(number) - 1] = key;
    return ordered;
}

/* Returns an array of locations for each symbol, with the method's start among them. */
static GHashTable *locations_by_method(const GPtrArray *symbols, const GPtrArray *places)
{
    GHashTable *table = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < symbols->len; i++) {
        const struct symbol *symbol = g_ptr_array_index(symbols, i);
        GPtrArray *locations = g_ptr_array_new();
        if (symbol->start)
            g_ptr_array_add(locations, (gpointer)symbol->start);
        g_hash_table_insert(table, (gpointer)symbol, locations);
    }
    for (guint i = 0; i < places->len; i++) {
        const struct stack *place = g_ptr_array_index(places, i);
        if (place->location)
            g_ptr_array_add(g_hash_table_lookup(table, place->method), (gpointer)place->location);
    }
    return table;
}

void add_source_data(JsonObject *root, const struct profile *profile, const struct export *export,
                     GHashTable *symbol_numbers, const GPtrArray *places)
{
    g_autoptr(GPtrArray) symbols = in_order_of_numbers(symbol_numbers);
    struct source_search *search = source_search_new(profile->catalog, profile->recordings,
                                                     export->search, export->source_folders);
    g_autoptr(GHashTable) by_method = locations_by_method(symbols, places);
    JsonArray *excerpts = json_add_array(root, "excerpts");
    gboolean found_any = FALSE;
    for (guint i = 0; i < symbols->len; i++) {
        const struct symbol *method = g_ptr_array_index(symbols, i);
        const GPtrArray *locations = g_hash_table_lookup(by_method, method);
        g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);
        for (guint j = 0; j < locations->len; j++) {
            const char *path = ((const struct location *)g_ptr_array_index(locations, j))->file;
            if (!g_hash_table_add(paths, (gpointer)path))
                continue;
            JsonObject *excerpt = json_append_object(excerpts);
            json_set_number(excerpt, "symbol", i + 1);
            found_any |= describe_excerpt(excerpt, search, method, path, locations);
        }
    }
    source_search_free(search);
    if (found_any)
        json_array_add_string_element(
            json_object_get_array_member(root, "notes"),
            "This page holds source code. For one without, run logprof export -o FILE.html LOG.");
    else
        fputs("logprof: the page has no source, as no file was found that matches the program's "
              "symbols; name their folders with --symbols=DIR and --source=DIR\n",
              export->messages);
}

#include "decoder/outputs/json/diff.h"

#include "decoder/outputs/json/parts.h"

/* Unless REQUEST_COUNT is 0, the figures are divided by it. */
static void set_change(JsonObject *object, struct change change, guint64 request_count)
{
    if (request_count > 0) {
        double count = (double)request_count;
        json_object_set_double_member(object, "before", (double)change.before / count);
        json_object_set_double_member(object, "after", (double)change.after / count);
        json_object_set_double_member(object, "change", (double)change_amount(change) / count);
        json_object_set_double_member(object, "noise", (double)change.noise / count);
    } else {
        json_set_number(object, "before", change.before);
        json_set_number(object, "after", change.after);
        json_object_set_int_member(object, "change", change_amount(change));
        json_set_number(object, "noise", change.noise);
    }
    json_object_set_boolean_member(object, "within_noise", change_is_noise(change));
}

static void add_rows(JsonArray *list, const struct comparison *comparison, gboolean are_methods,
                     guint limit)
{
    const GArray *rows = are_methods ? comparison->methods : comparison->classes;
    for (guint i = 0; i < MIN(rows->len, limit); i++) {
        const struct changed_row *row = &g_array_index(rows, struct changed_row, i);
        JsonObject *object = json_append_object(list);
        json_set_symbol(object, are_methods ? "method" : "class", row->symbol);
        json_set_location(object, row->symbol->start);
        set_change(object, row->self, comparison->request_count);
        if (are_methods)
            set_change(json_add_object(object, "total"), row->total, comparison->request_count);
    }
}

void json_add_route_changes(JsonObject *root, const GArray *routes, guint limit)
{
    JsonArray *list = json_add_array(root, "requests");
    for (guint i = 0; i < MIN(routes->len, limit); i++) {
        const struct route_change *route = &g_array_index(routes, struct route_change, i);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "route", route->name);
        JsonObject *count = json_add_object(object, "count");
        json_set_number(count, "before", route->counts[0]);
        json_set_number(count, "after", route->counts[1]);
        JsonObject *figures = json_add_object(object, "per_request");
        for (guint j = 0; j < route->figure_count; j++)
            set_change(json_add_object(figures, route->figures[j].json_key),
                       route->figures[j].change, 0);
    }
}

static void describe_side(JsonObject *object, const struct profile *profile)
{
    const struct recording *recording = g_ptr_array_index(profile->recordings, 0);
    json_add_caveats(object, profile);
    json_add_named_values(object, "labels", recording->labels);
    JsonArray *list = json_add_array(object, "logs");
    for (guint i = 0; i < profile->recordings->len; i++) {
        recording = g_ptr_array_index(profile->recordings, i);
        JsonObject *log = json_append_object(list);
        json_object_set_string_member(log, "command", recording->command);
        json_set_number(log, "pid", recording->pid);
    }
}

void print_json_diff(FILE *out, const struct diff_report *report)
{
    g_autoptr(JsonObject) root = json_object_new();
    describe_side(json_add_object(root, "before"), report->before);
    describe_side(json_add_object(root, "after"), report->after);
    json_add_route_changes(root, report->routes, report->rows);
    JsonArray *list = json_add_array(root, "kinds");
    for (guint i = 0; i < report->comparisons->len; i++) {
        const struct comparison *comparison =
            &g_array_index(report->comparisons, struct comparison, i);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "kind", comparison->metric->name);
        json_object_set_string_member(object, "unit",
                                      json_measure_names[comparison->metric->measure]);
        json_object_set_boolean_member(object, "per_request", comparison->request_count > 0);
        set_change(object, comparison->whole, comparison->request_count);
        add_rows(json_add_array(object, "classes"), comparison, FALSE, report->rows);
        add_rows(json_add_array(object, "methods"), comparison, TRUE, report->rows);
    }
    if (report->regression)
        json_object_set_boolean_member(root, "regression", report->regression->found);
    json_print(out, root);
}

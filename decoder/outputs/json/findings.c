#include "decoder/outputs/json/findings.h"

#include "decoder/findings/finding.h"
#include "decoder/outputs/json/parts.h"
#include "decoder/outputs/names.h"

static JsonObject *append_finding(JsonArray *list, const struct finding *finding)
{
    JsonObject *object = json_append_object(list);
    json_object_set_string_member(object, "problem", finding->problem);
    json_object_set_string_member(object, "text", finding->text);
    json_object_set_string_member(object, "cure", finding->cure);
    json_object_set_string_member(object, "section", topics[finding->topic].name);
    json_object_set_boolean_member(object, "remark", finding->standing == STANDING_REMARK);
    json_set_number(object, "gain_percent", (guint64)(100 * finding->gain + 0.5));
    if (finding->method)
        json_set_symbol(object, "method", finding->method);
    else
        json_object_set_null_member(object, "method");
    if (finding->route)
        json_object_set_string_member(object, "route", finding->route->name);
    else
        json_object_set_null_member(object, "route");
    return object;
}

void json_add_findings(JsonObject *root, const struct profile *profile, guint limit)
{
    JsonArray *list = json_add_array(root, "findings");
    for (guint i = 0; limit > 0 && i < profile->findings->len; i++) {
        const struct finding *finding = g_ptr_array_index(profile->findings, i);
        JsonObject *object = append_finding(list, finding);
        json_set_location(object, finding->line);
        json_object_set_string_member(object, "next",
                                      finding->command ? finding->command : finding->cure);
    }
}

void json_add_findings_for_page(JsonObject *root, const struct profile *profile)
{
    JsonArray *list = json_add_array(root, "findings");
    for (guint i = 0; i < profile->findings->len; i++) {
        const struct finding *finding = g_ptr_array_index(profile->findings, i);
        JsonObject *object = append_finding(list, finding);
        const char *metric = topics[finding->topic].metrics[0].name;
        if (metric)
            json_object_set_string_member(object, "metric", metric);
        if (!finding->method)
            continue;
        g_autofree char *name = name_without_namespace(finding->method);
        json_object_set_string_member(object, "method", finding->method->name);
        json_object_set_string_member(object, "name_in_text", name);
    }
}

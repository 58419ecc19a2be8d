#include "decoder/analyses/plain_events.h"

#include "decoder/analyses/noise.h"
#include "format/schema.h"

struct topic_subscription {
    const struct topic *topic;
    topic_handler *handler;
    gpointer data;
};

static void call_with_topic(const struct event *event, gpointer data)
{
    const struct topic_subscription *subscription = data;
    subscription->handler(subscription->topic, event, subscription->data);
}

void subscribe_to_topic(struct dispatcher *events, const struct topic *topic,
                        topic_handler *handler, gpointer data)
{
    struct topic_subscription subscription = {topic, handler, data};
    subscribe(events, topic->event, call_with_topic,
              dispatcher_keep_copy(events, &subscription, sizeof subscription));
}

static void take_key(struct cell *cell, enum field_type type, gconstpointer value,
                     struct catalog *catalog)
{
    switch (type) {
    case FIELD_THREAD:
        cell->thread = value;
        break;
    case FIELD_STACK:
        cell->stack = value;
        break;
    case FIELD_CLASS:
        cell->class = value;
        break;
    case FIELD_SITE:
        cell->stack = ((const struct site *)value)->stack;
        cell->class = ((const struct site *)value)->class;
        break;
    case FIELD_FRAME:
        cell->stack = catalog_stack(catalog, catalog->root, ((const struct frame *)value)->method);
        break;
    default:
        break;
    }
}

static guint64 read_amount(const struct metric *metric, const struct event *event)
{
    guint64 amount = G_STRUCT_MEMBER(const guint64, event, (glong)metric->field);
    return amount == FIELD_ABSENT && metric->fallback_field
               ? G_STRUCT_MEMBER(const guint64, event, (glong)metric->fallback_field)
               : amount;
}

struct cell read_plain_event(const struct topic *topic, const struct event *event,
                             struct catalog *catalog)
{
    struct cell cell = {.thread = event->thread,
                        .stack = catalog->root,
                        .route = event_operation(event).route,
                        .amounts.of[MEASURE_COUNT] = 1};
    const struct field_schema *fields = log_schema[event->code].fields;
    for (guint i = 0; fields[i].name; i++)
        if (fields[i].type != FIELD_CLASS || topic_has(topic, TOPIC_BY_CLASS))
            take_key(&cell, fields[i].type, event->as.fields[i].pointer, catalog);
    for (guint i = 0; i < METRIC_LIMIT; i++) {
        const struct metric *metric = &topic->metrics[i];
        if (metric->field)
            cell.amounts.of[metric->measure] = read_amount(metric, event);
    }
    if (topic_has(topic, TOPIC_SAMPLES_TIME))
        cell.amounts.variance[MEASURE_NS] = variance_of_sample(cell.amounts.of[MEASURE_NS]);
    return cell;
}

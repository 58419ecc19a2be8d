#include "profiler/options/settings.h"

struct settings settings;
atomic_uint active_features;
struct launch launch;

void settings_apply(const struct options *options)
{
#define COPY_NUMBER(type, name) settings.name = options->name;
    OPTION_NUMBERS(COPY_NUMBER)
    settings.features = options->features;
}

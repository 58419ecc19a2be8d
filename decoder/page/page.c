#include "decoder/page/page.h"

void prepare_page(struct profile *profile G_GNUC_UNUSED, struct export *export G_GNUC_UNUSED)
{
}
void write_page(FILE *out G_GNUC_UNUSED, struct profile *profile G_GNUC_UNUSED,
                const struct export *export G_GNUC_UNUSED)
{
}
void write_diff_page(FILE *out G_GNUC_UNUSED, struct profile *before G_GNUC_UNUSED,
                     struct profile *after G_GNUC_UNUSED, const struct kind *kind G_GNUC_UNUSED)
{
}

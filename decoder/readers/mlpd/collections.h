/* The records of MLPD's pauses: phases, moves, roots and heap shots. */
#ifndef DECODER_READERS_MLPD_COLLECTIONS_H
#define DECODER_READERS_MLPD_COLLECTIONS_H

#include "decoder/readers/mlpd/translator.h"

struct mlpd_collections *mlpd_collections_new(struct translator *translator);
void mlpd_collections_free(struct mlpd_collections *collections);

/* Does nothing for a record of another kind. */
void mlpd_collections_take(struct mlpd_collections *collections, const struct record *record);

#endif

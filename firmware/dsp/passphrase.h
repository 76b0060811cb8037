/* Whose phrase is it, and is it their voice? Both must pass. */
#ifndef VL_PASSPHRASE_H
#define VL_PASSPHRASE_H

#include "verdict.h"

typedef struct {
    int32_t whole_q8;
    int32_t segments_q8;
    int32_t gmm_q8;
    int32_t phrase_distance;
    int32_t middle;
} vl_evidence;

void vl_passphrase_compare(const vl_features *features, const vl_voiceprint *voiceprint,
                           vl_evidence *evidence);
/* Improves on `best`, if any passphrase user does. */
void vl_passphrase_weigh(const vl_features *features, const vl_roster *roster, vl_verdict *best);

#endif

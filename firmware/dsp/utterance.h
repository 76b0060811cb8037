/* What the listener keeps of a person's speech. The middles of long pauses are left out. */
#ifndef VL_UTTERANCE_H
#define VL_UTTERANCE_H

#include "params.h"

typedef struct {
    int count;
    int speech_count;
    int16_t noise_q8[VL_MEL_BANDS];
    uint16_t times[VL_MAX_STEPS]; /* In steps since the first, counting those left out. */
    int16_t levels_q8[VL_MAX_STEPS][VL_MEL_BANDS];
    int8_t embeddings[VL_MAX_STEPS][VL_EMBEDDING_SIZE];
} vl_utterance;

#endif

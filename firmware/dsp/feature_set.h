/* All that the decision needs to know of an utterance, worked out once for every user. */
#ifndef VL_FEATURE_SET_H
#define VL_FEATURE_SET_H

#include <stdbool.h>

#include "gmm.h"
#include "utterance.h"

enum { VL_MAX_SKETCH = (VL_MAX_STEPS + VL_SKETCH_STEPS - 1) / VL_SKETCH_STEPS };

typedef struct {
    int count;
    uint8_t phrase[VL_MAX_STEPS][VL_PHRASE_SIZE] VL_ALIGNED;
    uint8_t sketch[VL_MAX_SKETCH][VL_PHRASE_SIZE] VL_ALIGNED;
    uint16_t times[VL_MAX_STEPS];
    const int8_t *embeddings[VL_MAX_STEPS]; /* These point into the utterance. */
    int8_t voice[VL_EMBEDDING_SIZE];
    vl_gmm_statistics statistics;
    int32_t snr_q8;
    bool cut_short; /* The utterance filled the buffer. */
} vl_features;

void vl_extract_features(const vl_utterance *utterance, vl_features *features);
int vl_sketch_count(int steps);
/* The voice over the steps that `path` lists, or with no path over the first `count`. */
void vl_pool(const vl_features *features, const uint8_t *path, int count, int8_t *voice);
/* The voice in each eighth of a template of `rows` frames. */
void vl_pool_segments(const vl_features *features, const uint8_t *path, int rows, int8_t *segments);

#endif

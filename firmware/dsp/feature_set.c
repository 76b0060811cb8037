#include "feature_set.h"

#include "cepstra.h"
#include "simd.h"
#include "tables.h"
#include "vector.h"

/* Phrase frames are unsigned, for the M4's sum of absolute differences. */
enum { BYTE_ZERO = 128 };

static void make_phrase_frame(const vl_cepstra *cepstra, int step, uint8_t *frame)
{
    int32_t weighted[VL_PHRASE_SIZE]; /* Under 2^11 * 2^6. */
    int8_t unit[VL_PHRASE_SIZE];
    for (int i = 0; i < VL_PHRASE_SIZE; i++) {
        int order = i % VL_PHRASE_CEPSTRA;
        weighted[i] = vl_lifter_q4[order] * (i == order ? cepstra->values_q4[step][order]
                                                        : vl_delta_q4(cepstra, step, order));
    }
    vl_normalise(weighted, VL_PHRASE_SIZE, VL_PHRASE_LENGTH, unit);
    for (int i = 0; i < VL_PHRASE_SIZE; i++) {
        frame[i] = (uint8_t)(unit[i] + BYTE_ZERO);
    }
}

static void observe(const vl_cepstra *cepstra, int step, vl_gmm_statistics *statistics)
{
    int32_t observed_q4[VL_GMM_SIZE];
    int count = 0;
    for (int order = 1; order < VL_CEPSTRA; order++) {
        observed_q4[count++] = cepstra->values_q4[step][order];
    }
    for (int order = 1; count < VL_GMM_SIZE; order++) {
        observed_q4[count++] = vl_delta_q4(cepstra, step, order);
    }
    vl_gmm_add(statistics, observed_q4);
}

int vl_sketch_count(int steps)
{
    return (steps + VL_SKETCH_STEPS - 1) / VL_SKETCH_STEPS;
}

static void make_sketch(vl_features *features)
{
    for (int row = 0; row < vl_sketch_count(features->count); row++) {
        for (int i = 0; i < VL_PHRASE_SIZE; i++) {
            int sum = 0;
            for (int step = row * VL_SKETCH_STEPS; step < (row + 1) * VL_SKETCH_STEPS; step++) {
                sum += features->phrase[vl_min(step, features->count - 1)][i];
            }
            features->sketch[row][i] = (uint8_t)(sum / VL_SKETCH_STEPS);
        }
    }
}

void vl_pool(const vl_features *features, const uint8_t *path, int count, int8_t *voice)
{
    int32_t sums[VL_EMBEDDING_SIZE] = {0};
    for (int step = 0; step < count; step++) {
        const int8_t *embedding = features->embeddings[path ? path[step] : step];
#pragma GCC unroll 16
        for (int i = 0; i < VL_EMBEDDING_SIZE; i++) {
            sums[i] += embedding[i];
        }
    }
    vl_normalise(sums, VL_EMBEDDING_SIZE, VL_VOICE_LENGTH, voice);
}

void vl_pool_segments(const vl_features *features, const uint8_t *path, int rows, int8_t *segments)
{
    for (int segment = 0; segment < VL_SEGMENTS; segment++) {
        int first = segment * rows / VL_SEGMENTS, end = (segment + 1) * rows / VL_SEGMENTS;
        vl_pool(features, path + first, end - first, segments + segment * VL_EMBEDDING_SIZE);
    }
}

void vl_extract_features(const vl_utterance *utterance, vl_features *features)
{
    vl_cepstra cepstra;
    vl_find_cepstra(utterance, &cepstra);
    features->count = cepstra.count;
    features->snr_q8 = cepstra.snr_q8;
    features->cut_short = utterance->count == VL_MAX_STEPS;
    memset(&features->statistics, 0, sizeof features->statistics);
    for (int i = 0; i < cepstra.count; i++) {
        int step = cepstra.chosen[i];
        features->times[i] = utterance->times[step];
        make_phrase_frame(&cepstra, step, features->phrase[i]);
        observe(&cepstra, step, &features->statistics);
        features->embeddings[i] =
            utterance->embeddings[vl_min(step + VL_EMBEDDING_DELAY, utterance->count - 1)];
    }
    vl_gmm_finish(&features->statistics);
    make_sketch(features);
    vl_pool(features, NULL, features->count, features->voice);
}

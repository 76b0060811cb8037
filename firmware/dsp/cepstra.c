#include "cepstra.h"

#include "simd.h"
#include "tables.h"

/* The third-highest band among those clear of the noise, so that one tone counts for nothing. */
static int16_t loudness(const int16_t *levels_q8, const int16_t *noise_q8)
{
    int32_t first = INT16_MIN, second = INT16_MIN, third = INT16_MIN;
    for (int band = VL_LOUDNESS_LOW_BAND; band < VL_LOUDNESS_HIGH_BAND; band++) {
        int32_t level = levels_q8[band];
        if (level > third && level > noise_q8[band] + VL_LOUDNESS_MARGIN) {
            third = vl_min(level, second);
            second = vl_clamp(level, second, first);
            first = vl_max(level, first);
        }
    }
    return (int16_t)third;
}

/* Chooses the loud steps and their neighbours, and finds the loud ones' mean spectrum. */
static void choose_steps(const vl_utterance *utterance, vl_cepstra *cepstra, int32_t *spectrum_q8)
{
    int16_t step_loudness[VL_MAX_STEPS] = {0};
    int32_t peak = INT16_MIN;
    for (int step = 0; step < utterance->count; step++) {
        step_loudness[step] = loudness(utterance->levels_q8[step], utterance->noise_q8);
        if (step > 0) {
            peak = vl_max(peak, vl_min(step_loudness[step - 1], step_loudness[step]));
        }
    }
    int loud_count = 0, unchosen = 0;
    cepstra->count = 0;
    for (int step = 0; step < utterance->count; step++) {
        if (step_loudness[step] <= peak - VL_LOUDNESS_RANGE) {
            continue;
        }
        loud_count++;
#pragma GCC unroll 8
        for (int band = 0; band < VL_MEL_BANDS; band++) {
            spectrum_q8[band] += utterance->levels_q8[step][band];
        }
        unchosen = vl_max(unchosen, step - 1);
        while (unchosen < vl_min(step + 2, utterance->count)) {
            cepstra->chosen[cepstra->count++] = (uint8_t)unchosen++;
        }
    }
    for (int band = 0; band < VL_MEL_BANDS; band++) {
        spectrum_q8[band] /= vl_max(loud_count, 1);
    }
}

void vl_cepstrum(const vl_matrix *dct_q15, const int16_t *levels_q8, int16_t *values_q4)
{
    int32_t values_q23[VL_CEPSTRA]; /* The DCT keeps lengths: under 2^16 * 2^15. */
    vl_matrix_times(dct_q15, levels_q8, values_q23);
    for (int order = 0; order < dct_q15->rows; order++) {
        values_q4[order] = (int16_t)(values_q23[order] >> 19);
    }
}

static void remove_mean(vl_cepstra *cepstra)
{
    for (int order = 0; order < VL_CEPSTRA; order++) {
        int32_t sum = 0;
        for (int i = 0; i < cepstra->count; i++) {
            sum += cepstra->values_q4[cepstra->chosen[i]][order];
        }
        int32_t mean = sum / cepstra->count;
        for (int step = 0; step < cepstra->steps; step++) {
            int16_t *value = &cepstra->values_q4[step][order];
            *value = (int16_t)vl_clamp(*value - mean, -VL_CEPSTRUM_LIMIT, VL_CEPSTRUM_LIMIT);
        }
    }
}

void vl_find_cepstra(const vl_utterance *utterance, vl_cepstra *cepstra)
{
    int32_t spectrum_q8[VL_MEL_BANDS] = {0}, snr_sum = 0;
    choose_steps(utterance, cepstra, spectrum_q8);
    for (int band = 0; band < VL_MEL_BANDS; band++) {
        snr_sum += vl_max(spectrum_q8[band] - utterance->noise_q8[band], 0);
    }
    cepstra->snr_q8 = snr_sum / VL_MEL_BANDS;

    cepstra->steps = utterance->count;
    for (int step = 0; step < utterance->count; step++) {
        /* The floor hides what noise would fill in anyway. */
        int16_t relative_q8[VL_MEL_BANDS] VL_ALIGNED;
#pragma GCC unroll 8
        for (int band = 0; band < VL_MEL_BANDS; band++) {
            int32_t level = utterance->levels_q8[step][band] - spectrum_q8[band];
            relative_q8[band] = (int16_t)vl_clamp(level, -VL_SPECTRUM_FLOOR, VL_SPECTRUM_CEILING);
        }
        vl_cepstrum(&vl_dct_q15, relative_q8, cepstra->values_q4[step]);
    }
    remove_mean(cepstra);
}

int32_t vl_delta_q4(const vl_cepstra *cepstra, int step, int order)
{
    return cepstra->values_q4[vl_min(step + 1, cepstra->steps - 1)][order] -
           cepstra->values_q4[vl_max(step - 1, 0)][order];
}

#include "free_speech.h"

#include "ranking.h"
#include "simd.h"
#include "vector.h"

void vl_free_speech_weigh(const vl_features *features, const vl_roster *roster, vl_verdict *best)
{
    vl_ranking nearest = {.most = VL_CANDIDATES};
    for (int index = 0; index < roster->count; index++) {
        const vl_voiceprint *voiceprint = vl_roster_user(roster, index, VL_MODE_FREE);
        if (voiceprint) {
            vl_rank(&nearest, index,
                    vl_cosine_q8(features->voice, voiceprint->voice, VL_EMBEDDING_SIZE));
        }
    }
    for (int i = 0; i < nearest.count; i++) {
        const vl_voiceprint *voiceprint = roster->voiceprints[nearest.indices[i]];
        int32_t gmm_q8 = vl_gmm_likelihood_ratio_q8(&features->statistics, voiceprint->shifts_q5);
        vl_verdict found = vl_verdict_about(features, VL_MODE_FREE, nearest.indices[i]);
        /* The GMM's ratio is under 2^22, and the cosine far less. */
        found.voice_q8 =
            (VL_FREE_WHOLE_WEIGHT_Q4 * nearest.merits[i] + VL_FREE_GMM_WEIGHT_Q4 * gmm_q8) >> 4;
        found.voice_needed_q8 = vl_verdict_needed_q8(VL_FREE_NEEDED_Q8, VL_FREE_SNR_SLOPE_Q8,
                                                     features->snr_q8, roster->security) +
                                VL_FREE_SHORTNESS_Q8 * vl_max(VL_FREE_AMPLE_STEPS - found.steps, 0);
        found.reason = (uint8_t)(found.steps >= VL_FREE_LEAST_STEPS ? vl_verdict_by_voice(&found)
                                                                    : VL_REASON_TOO_SHORT);
        vl_verdict_keep_better(best, &found);
    }
}

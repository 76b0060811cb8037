/* Whatever passes for a voiceprint must be safe to score. */
#include "bench.h"
#include "fingerprint.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static vl_utterance utterance = {.count = 24};
    static vl_features features;
    static vl_changes changes;
    static vl_voiceprint voiceprint;
    if (features.count == 0) {
        for (int i = 0; i < utterance.count * VL_MEL_BANDS; i++) {
            utterance.levels_q8[i / VL_MEL_BANDS][i % VL_MEL_BANDS] = vl_sim_chance(&board) % 9000;
        }
        memset(utterance.embeddings, 0x80, sizeof utterance.embeddings);
        vl_extract_features(&utterance, &features);
        vl_fingerprint_changes(&utterance, 0, &changes);
    }
    /* Repeating the input lets a short one reach every field. */
    for (size_t at = 0; size > 0 && at < sizeof voiceprint; at += size) {
        memcpy((uint8_t *)&voiceprint + at, data,
               size < sizeof voiceprint - at ? size : sizeof voiceprint - at);
    }
    if (voiceprint.version % 2) {
        voiceprint.version = VL_VOICEPRINT_VERSION;
        voiceprint.model_id = vl_model_id;
        voiceprint.mode %= VL_MODE_FREE + 1;
        for (int i = 0; voiceprint.mode == VL_MODE_CHALLENGE && i < VL_SIGNALS; i++) {
            voiceprint.text.words[i].steps %= 2 * VL_MAX_WORD_STEPS;
        }
    }
    if (size > 0 && vl_voiceprint_usable(&voiceprint)) {
        const vl_voiceprint *users[] = {&voiceprint};
        const vl_roster roster = {.voiceprints = users, .count = 1};
        vl_decision decision;
        vl_decision_start(&decision, &roster, vl_signals_in_order);
        for (int i = 0; i < VL_CHALLENGE_WORDS && vl_decision_hear(&decision, &utterance, &features,
                                                                   &roster) == VL_NEXT_SIGNAL;
             i++) {
        }
        if (voiceprint.mode == VL_MODE_PASSPHRASE) { /* Chance seldom gets this far by itself. */
            vl_fingerprint_likeness(&changes, &voiceprint.text.passphrase, NULL, 0);
        }
        if (decision.verdict.nearest > 0) {
            abort();
        }
    }
    return 0;
}

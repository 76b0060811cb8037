/* Is each answer the word for its signal, and are they together in the user's voice? */
#ifndef VL_CHALLENGE_H
#define VL_CHALLENGE_H

#include "ranking.h"
#include "verdict.h"

typedef struct {
    uint8_t signals[VL_CHALLENGE_WORDS];
    int answered;
    int32_t steps, snr_q8; /* These and the voice scores are sums over the answers. */
    vl_ranking candidates;
    int32_t voice_q8[VL_CANDIDATES];
    uint8_t wrong_words[VL_CANDIDATES];
} vl_challenge;

/* The challenge that a recording of the words in order answers. Never shown at the door. */
extern const uint8_t vl_signals_in_order[VL_CHALLENGE_WORDS];

/* Start from zeros and the signals. The roster must not change between answers.
 * Returns whether it was an answer, right or wrong, and not some stray sound. */
bool vl_challenge_answer(vl_challenge *challenge, const vl_features *features,
                         const vl_roster *roster);
/* The best verdict by the answers so far, of which there is at least one. */
vl_verdict vl_challenge_weigh(const vl_challenge *challenge, vl_security security);

#endif

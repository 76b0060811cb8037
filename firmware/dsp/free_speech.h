/* Whose voice is it, whatever it says? */
#ifndef VL_FREE_SPEECH_H
#define VL_FREE_SPEECH_H

#include "verdict.h"

/* Improves on `best`, if any free-speech user does. */
void vl_free_speech_weigh(const vl_features *features, const vl_roster *roster, vl_verdict *best);

#endif

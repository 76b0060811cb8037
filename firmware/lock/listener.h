/* Turns a stream of samples into utterances, however the stream is chunked. */
#ifndef VL_LISTENER_H
#define VL_LISTENER_H

#include "dc_block.h"
#include "endpointer.h"
#include "log_mel.h"
#include "network.h"
#include "utterance.h"

/* At a PAUSE the utterance so far is worth scoring. After an END a new one starts. */
enum { VL_HEARD_PAUSE = 1, VL_HEARD_END = 2 };
enum { VL_RECENT_STEPS = VL_STEPS_BEFORE + 1 };

typedef struct {
    vl_dc_blocker dc_blocker;
    int16_t samples[1 + VL_FRAME_SAMPLES] VL_ALIGNED;
    int sample_count;
    vl_log_mel_work work;
    int16_t recent_q8[VL_RECENT_STEPS][VL_STEP_FRAMES][VL_MEL_BANDS];
    uint32_t frames_heard;
    int unkept_steps;     /* How many of the recent ones are not in the utterance. */
    uint32_t first_frame; /* As frames_heard stood at the utterance's first step. */
    bool ended;
    vl_endpointer endpointer;
    vl_network network;
    vl_utterance utterance;
} vl_listener;

void vl_listener_start(vl_listener *listener);
/* Drops the utterance, but keeps what is known of the noise. */
void vl_listener_forget(vl_listener *listener);

/* Takes samples up to the first event, sets VL_HEARD_ bits, and returns how many it took.
 * Unless `attentive`, it only follows the noise, at a tenth of the work. */
size_t vl_listener_feed(vl_listener *listener, const int16_t *pcm, size_t count, bool attentive,
                        unsigned *heard);

#endif

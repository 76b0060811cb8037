#include "listener.h"

#include <string.h>

#include "tables.h"

enum { FRAME_WITH_LEAD = 1 + VL_FRAME_SAMPLES };

void vl_listener_start(vl_listener *listener)
{
    listener->dc_blocker = (vl_dc_blocker){0};
    listener->samples[0] = 0;
    listener->sample_count = 1;
    listener->frames_heard = 0;
    listener->unkept_steps = 0;
    vl_endpointer_start(&listener->endpointer);
    vl_listener_forget(listener);
}

void vl_listener_forget(vl_listener *listener)
{
    listener->utterance.count = listener->utterance.speech_count = 0;
    listener->ended = false;
}

static void average(const int16_t *frames_q8, int16_t *levels_q8)
{
    for (int band = 0; band < VL_MEL_BANDS; band++) {
        levels_q8[band] = (int16_t)((frames_q8[band] + frames_q8[VL_MEL_BANDS + band]) >> 1);
    }
}

/* `age` 0 is the step just completed. */
static const int16_t *recent_step(const vl_listener *listener, int age)
{
    uint32_t step = listener->frames_heard / VL_STEP_FRAMES - 1 - (uint32_t)age;
    return (const int16_t *)listener->recent_q8[step % VL_RECENT_STEPS];
}

static void keep_recent_steps(vl_listener *listener)
{
    vl_utterance *utterance = &listener->utterance;
    if (utterance->count == 0) {
        memcpy(utterance->noise_q8, listener->endpointer.noise_q8, sizeof utterance->noise_q8);
        vl_network_start(&listener->network);
    }
    while (listener->unkept_steps > 0 && utterance->count < VL_MAX_STEPS) {
        const int16_t *frames_q8 = recent_step(listener, --listener->unkept_steps);
        uint32_t frame = listener->frames_heard - VL_STEP_FRAMES * (uint32_t)listener->unkept_steps;
        if (utterance->count == 0) {
            listener->first_frame = frame;
        }
        utterance->times[utterance->count] =
            (uint16_t)((frame - listener->first_frame) / VL_STEP_FRAMES);
        average(frames_q8, utterance->levels_q8[utterance->count]);
        vl_network_step(&listener->network, frames_q8, utterance->noise_q8,
                        utterance->embeddings[utterance->count++]);
    }
}

static unsigned take_step(vl_listener *listener, bool attentive)
{
    vl_utterance *utterance = &listener->utterance;
    int16_t levels_q8[VL_MEL_BANDS];
    average(recent_step(listener, 0), levels_q8);
    int silence = vl_endpointer_step(&listener->endpointer, levels_q8);
    listener->unkept_steps += listener->unkept_steps < VL_RECENT_STEPS;
    if (!attentive || (utterance->count == 0 && silence > 0)) {
        vl_listener_forget(listener);
        return 0;
    }

    utterance->speech_count += silence == 0;
    if (silence <= VL_STEPS_AFTER) {
        keep_recent_steps(listener);
    }
    unsigned pause = utterance->speech_count >= VL_MIN_SPEECH_STEPS ? VL_HEARD_PAUSE : 0;
    listener->ended = utterance->count == VL_MAX_STEPS || silence == VL_END_STEPS;
    if (utterance->count == VL_MAX_STEPS) {
        vl_endpointer_accept_as_noise(&listener->endpointer, levels_q8);
        return pause | VL_HEARD_END;
    }
    return listener->ended ? VL_HEARD_END : silence == VL_PAUSE_STEPS ? pause : 0;
}

static unsigned take_frame(vl_listener *listener, bool attentive)
{
    uint32_t frame = listener->frames_heard++;
    vl_log_mel(
        &vl_mel, listener->samples, &listener->work,
        listener->recent_q8[frame / VL_STEP_FRAMES % VL_RECENT_STEPS][frame % VL_STEP_FRAMES]);

    /* One sample goes by hand, so that the quicker memcpy can do without an overlap. */
    const int16_t *later_half = &listener->samples[VL_HOP_SAMPLES];
    /* cppcheck-suppress overlappingWriteFunction ; it takes the offset for bytes. */
    memcpy(listener->samples, later_half, VL_HOP_SAMPLES * sizeof *later_half);
    listener->samples[VL_HOP_SAMPLES] = later_half[VL_HOP_SAMPLES];
    listener->sample_count = FRAME_WITH_LEAD - VL_HOP_SAMPLES;
    return listener->frames_heard % VL_STEP_FRAMES == 0 ? take_step(listener, attentive) : 0;
}

size_t vl_listener_feed(vl_listener *listener, const int16_t *pcm, size_t count, bool attentive,
                        unsigned *heard)
{
    if (listener->ended) {
        vl_listener_forget(listener);
    }
    size_t used = 0;
    for (*heard = 0; used < count && !*heard;) {
        size_t room = (size_t)(FRAME_WITH_LEAD - listener->sample_count);
        size_t taken = count - used < room ? count - used : room;
        vl_dc_block(&listener->dc_blocker, pcm + used, taken,
                    listener->samples + listener->sample_count);
        listener->sample_count += (int)taken;
        used += taken;
        if (taken == room) {
            *heard = take_frame(listener, attentive);
        }
    }
    return used;
}

#include "loan.h"

#include <string.h>

#include "judge.h"
#include "visit.h"

enum { RECORD_LOAN_MS = 2000, VERIFY_LOAN_MS = 10000, POSITION_BYTES = sizeof(uint32_t) };
enum { MOST_SAMPLES = (VL_MAX_PAYLOAD - POSITION_BYTES) / sizeof(int16_t) };

static void lend(vl_lock *lock, vl_loan_kind kind)
{
    if (kind != lock->loan.kind) {
        vl_visit_void(lock);
    }
    lock->loan.kind = kind;
    lock->loan.until_ms =
        lock->clock.now_ms + (kind == VL_LOAN_VERIFY ? VERIFY_LOAN_MS : RECORD_LOAN_MS);
}

void vl_loan_end(vl_lock *lock)
{
    lend(lock, VL_LOAN_NONE);
}

void vl_loan_update(vl_lock *lock)
{
    if (lock->clock.now_ms >= lock->loan.until_ms) {
        vl_loan_end(lock);
    }
}

/* Answers with a position and the samples from there on. It is the position asked for,
 * unless those samples are gone. An empty request starts from now. */
vl_reply vl_loan_record(vl_lock *lock, vl_request *request)
{
    lend(lock, VL_LOAN_RECORD);
    uint32_t written = vl_board_audio_written(lock->board), position = written;
    if (request->size == POSITION_BYTES) {
        memcpy(&position, request->payload, POSITION_BYTES);
    }
    if (written - position > VL_AUDIO_KEPT) {
        position = written;
    }
    memcpy(request->answer, &position, POSITION_BYTES);
    request->answer_size = POSITION_BYTES;
    const int16_t *ring = vl_board_audio_ring(lock->board);
    for (uint32_t i = 0; i < written - position && i < MOST_SAMPLES; i++) {
        memcpy(request->answer + request->answer_size, &ring[(position + i) % VL_AUDIO_RING],
               sizeof *ring);
        request->answer_size += sizeof *ring;
    }
    return VL_REPLY_OK;
}

static bool hear(vl_lock *lock, const int16_t *samples, size_t count)
{
    for (size_t used = 0; used < count;) {
        unsigned heard;
        used += vl_listener_feed(&lock->listener, samples + used, count - used, true, &heard);
        if ((heard & VL_HEARD_PAUSE) && vl_judge_utterance(lock) == VL_DECIDED) {
            return true;
        }
    }
    return false;
}

/* Takes a position and the samples from there on, or no samples at the end. Answers with
 * nothing while it wants more, then with the verdict. It has no path to the relay. */
vl_reply vl_loan_verify(vl_lock *lock, vl_request *request)
{
    uint32_t position;
    if (request->size % sizeof(int16_t) != 0) {
        return VL_REPLY_BAD_REQUEST;
    }
    memcpy(&position, request->payload, POSITION_BYTES);
    if (position == 0) {
        vl_visit_void(lock);
        vl_judge_start(lock, vl_signals_in_order);
    } else if (lock->loan.kind != VL_LOAN_VERIFY || position != lock->loan.verified_samples) {
        return VL_REPLY_INTERRUPTED;
    }
    lend(lock, VL_LOAN_VERIFY);

    const void *samples = request->payload + POSITION_BYTES; /* Frames are word-aligned. */
    size_t count = (request->size - POSITION_BYTES) / sizeof(int16_t);
    lock->loan.verified_samples = position + (uint32_t)count;
    if (count == 0 || hear(lock, samples, count)) {
        memcpy(request->answer, &lock->decision.verdict, sizeof(vl_verdict));
        request->answer_size = sizeof(vl_verdict);
        vl_loan_end(lock);
    }
    return VL_REPLY_OK;
}

#include "visit.h"

#include "judge.h"

enum {
    WAIT_FOR_SPEECH_MS = 5000, /* After the button is let go. */
    STUCK_BUTTON_MS = 60000,
    SHOW_REFUSAL_MS = 1500
};

static bool button_held(const vl_lock *lock)
{
    return (lock->inputs.level & VL_INPUT_TALK) &&
           lock->clock.now_ms - lock->visit.pressed_ms < STUCK_BUTTON_MS;
}

static bool voice_available(const vl_lock *lock)
{
    return lock->loan.kind == VL_LOAN_NONE && !lock->settings.wiping &&
           !vl_lockout_active(&lock->lockout);
}

static void count_try(vl_lock *lock)
{
    if (!lock->visit.try_counted) {
        vl_log_begin_try(&lock->log);
        lock->visit.try_counted = true;
    }
}

static void conclude(vl_lock *lock)
{
    const vl_verdict *verdict = &lock->decision.verdict;
    if (verdict->reason == VL_REASON_ACCEPTED) {
        lock->log.failures = 0;
        vl_log_add(&lock->log, VL_EVENT_OPENED, 0, verdict->name, verdict->voice_q8);
        vl_clock_update(&lock->clock, lock->board); /* Scoring must not eat into the pulse. */
        vl_door_unlock(&lock->door);
    } else {
        lock->visit.refused_until_ms = lock->clock.now_ms + SHOW_REFUSAL_MS;
        if (lock->visit.try_counted) {
            /* After a power cut, a guest's honest tries must not lock everybody else out. */
            lock->log.failures -= verdict->reason == VL_REASON_CLOCK_UNSET;
            vl_log_add(&lock->log, VL_EVENT_REFUSED, verdict->reason, verdict->name,
                       verdict->voice_q8);
            vl_lockout_start(&lock->lockout, &lock->log);
        }
    }
    lock->visit.listening = lock->visit.try_counted = lock->decision.challenging = false;
    vl_listener_forget(&lock->listener);
}

void vl_visit_void(vl_lock *lock)
{
    if (lock->visit.listening) {
        lock->decision.verdict.reason = VL_REASON_FAULT;
        conclude(lock);
    }
    vl_listener_start(&lock->listener);
}

static void show_signal(vl_lock *lock)
{
    const vl_challenge *challenge = &lock->decision.challenge;
    lock->visit.prompt =
        (vl_prompt){(uint8_t)challenge->answered, challenge->signals[challenge->answered]};
    lock->visit.prompted_ms = lock->clock.now_ms;
    vl_link_announce(&lock->link, &lock->visit.prompt);
}

static void begin(vl_lock *lock)
{
    uint32_t chance; /* Far more values than sequences, so none is noticeably likelier. */
    uint8_t signals[VL_CHALLENGE_WORDS];
    vl_board_random(lock->board, (uint8_t *)&chance, sizeof chance);
    for (uint32_t i = 0, signal = 0; i < VL_CHALLENGE_WORDS; i++) {
        uint32_t choices = VL_SIGNALS - (i > 0);
        signal = (signal + 1 + chance % choices) % VL_SIGNALS;
        signals[i] = (uint8_t)signal;
        chance /= choices;
    }
    vl_judge_start(lock, signals);
    vl_listener_forget(&lock->listener);
    lock->visit.listening = true;
    lock->visit.pressed_ms = lock->clock.now_ms;
    if (lock->decision.challenging) {
        show_signal(lock);
    }
}

void vl_visit_update(vl_lock *lock)
{
    vl_visit *visit = &lock->visit;
    if ((lock->inputs.rose & VL_INPUT_TALK) && !visit->listening && voice_available(lock)) {
        begin(lock);
    }
    if (!visit->listening) {
        return;
    }
    if (button_held(lock)) {
        visit->listen_until_ms = lock->clock.now_ms + WAIT_FOR_SPEECH_MS;
    }
    if (!lock->decision.challenging) {
        if (lock->clock.now_ms >= visit->listen_until_ms && lock->listener.utterance.count == 0) {
            conclude(lock);
        }
    } else if (lock->clock.now_ms - visit->prompted_ms >= VL_ANSWER_MS) {
        lock->decision.challenging = false;
        if (visit->prompt.position > 0 || !vl_judge_expects_others(lock)) {
            conclude(lock);
        }
    }
}

static void weigh(vl_lock *lock)
{
    /* Silence after a pause already tells a guesser that the phrase was wrong. Hands-free, the
     * lock cannot count every passing voice, so there only somebody's phrase is a try. */
    if (lock->visit.listening) {
        count_try(lock);
    } else {
        vl_judge_start(lock, NULL);
    }
    vl_progress progress = vl_judge_utterance(lock);
    if (progress == VL_NEXT_SIGNAL) {
        show_signal(lock);
    } else if (progress == VL_DECIDED) {
        count_try(lock);
        vl_judge_settle(lock);
        conclude(lock);
    }
}

void vl_visit_hear(vl_lock *lock, const int16_t *samples, size_t count)
{
    for (size_t used = 0; used < count;) {
        bool wanted = lock->visit.listening || lock->settings.config.hands_free;
        unsigned heard;
        used += vl_listener_feed(&lock->listener, samples + used, count - used,
                                 wanted && voice_available(lock), &heard);
        if (heard & VL_HEARD_PAUSE) {
            weigh(lock);
        }
        if ((heard & VL_HEARD_END) && lock->visit.try_counted && !lock->decision.challenging) {
            conclude(lock);
            /* That may have been a slammed car door, with the person yet to speak. */
            lock->visit.listening = button_held(lock) && voice_available(lock);
        }
    }
}

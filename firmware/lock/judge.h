/* Weighs what the listener has heard against everyone in the store, and what they are allowed. */
#ifndef VL_JUDGE_H
#define VL_JUDGE_H

#include "lock.h"

/* As vl_decision_start() and vl_decision_hear(), on the lock's own decision. */
void vl_judge_start(vl_lock *lock, const uint8_t *signals);
vl_progress vl_judge_utterance(vl_lock *lock);
/* Whether anybody but a challenge's answerer could be at the door. */
bool vl_judge_expects_others(const vl_lock *lock);

/* Writes what a decided try uses up: its fingerprint, and one of a guest's uses. An acceptance
 * that flash does not hold becomes a fault. */
void vl_judge_settle(vl_lock *lock);

#endif

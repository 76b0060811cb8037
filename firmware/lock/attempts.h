/* The ring of fingerprints in flash, by which a recording of an earlier visit is known. */
#ifndef VL_ATTEMPTS_H
#define VL_ATTEMPTS_H

#include "board.h"
#include "voiceprint.h"

typedef struct {
    vl_board *board;
    const vl_attempt *entries;
    unsigned head;
    uint32_t last_number;
    bool ready;  /* The head is blank, as far as erasing can make it. */
    bool failed; /* The last write did not read back. */
} vl_attempts;

void vl_attempts_mount(vl_attempts *attempts, vl_board *board);

/* Names are VL_NAME_BYTES long, padded with zeros. */
uint32_t vl_attempts_owner(const char *name);
/* Returns whether flash holds it. */
bool vl_attempts_add(vl_attempts *attempts, uint32_t owner, const vl_fingerprint *fingerprint);
void vl_attempts_forget(vl_attempts *attempts, uint32_t owner);
/* Copies up to `most` that are numbered above `after`, oldest first. Returns how many. */
size_t vl_attempts_read(const vl_attempts *attempts, uint32_t after, uint8_t *copies, size_t most);

/* Each erases at most one page, and returns false if nothing was left to do. */
bool vl_attempts_tidy(vl_attempts *attempts);
bool vl_attempts_wipe(vl_attempts *attempts);

#endif

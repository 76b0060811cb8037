/* Sessions on the serial line: who may speak, and each request acted on once.
 * docs/protocol.md describes the exchange. */
#ifndef VL_LINK_H
#define VL_LINK_H

#include "frame.h"
#include "settings.h"

typedef struct {
    vl_command command;
    const uint8_t *payload;
    size_t size;
    uint8_t *answer; /* Room for VL_MAX_PAYLOAD bytes. */
    size_t answer_size;
} vl_request;

typedef struct {
    vl_board *board;
    const vl_settings *settings;
    vl_frame_reader reader;
    vl_frame reply;
    size_t reply_size;
    bool reply_waits;
    bool in_session;
    uint8_t session_key[VL_KEY_BYTES];
    uint32_t counter;
    uint64_t expires_ms;
} vl_link;

/* Sends any reply that waits, then reads. Returns true with a request that is either PAIR or
 * fresh and signed with the key. Answer it before polling again. */
bool vl_link_poll(vl_link *link, uint64_t now_ms, vl_request *request);

/* The reply goes out at the next poll, so the caller can finish its work first. */
void vl_link_answer(vl_link *link, const vl_request *request, vl_reply reply);

/* Tells whoever listens what the light shows, which is no secret. */
void vl_link_announce(vl_link *link, const vl_prompt *prompt);

#endif

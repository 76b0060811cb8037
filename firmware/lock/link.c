#include "link.h"

#include <string.h>

#include "hmac.h"
#include "model.h"

/* A request that was intercepted and held back is of no use after this long. */
enum { SESSION_IDLE_MS = 30000 };
enum { OVERHEAD = sizeof(vl_frame_header) + VL_TAG_BYTES };

/* Answers from the request's own buffer, so that a stranger cannot spoil the kept reply. */
static void send_unsigned(vl_link *link, vl_reply reply, size_t size)
{
    vl_frame *frame = &link->reader.frame;
    frame->header.version = VL_PROTOCOL_VERSION;
    frame->header.code = (uint8_t)reply;
    memset(frame->payload + size, 0, VL_TAG_BYTES);
    vl_frame_send(link->board, frame, size + OVERHEAD);
}

static void greet(vl_link *link, uint64_t now_ms)
{
    struct {
        uint8_t host_nonce[VL_NONCE_BYTES];
        vl_greeting greeting;
    } meeting = {.greeting = {.model_id = vl_model_id, .paired = link->settings->paired}};
    memcpy(meeting.host_nonce, link->reader.frame.payload, VL_NONCE_BYTES);
    vl_board_identify(link->board, &meeting.greeting);
    vl_board_random(link->board, meeting.greeting.nonce, VL_NONCE_BYTES);

    vl_hmac(link->settings->key, VL_KEY_BYTES, &meeting, sizeof meeting, link->session_key);
    link->in_session = link->settings->paired;
    link->counter = 0;
    link->reply_size = 0;
    link->expires_ms = now_ms + SESSION_IDLE_MS;
    memcpy(link->reader.frame.payload, &meeting.greeting, sizeof meeting.greeting);
    send_unsigned(link, VL_REPLY_OK, sizeof meeting.greeting);
}

static void sign(const vl_link *link, const vl_frame *frame, size_t size, uint8_t *mac)
{
    vl_hmac(link->session_key, VL_KEY_BYTES, frame, sizeof frame->header + size, mac);
}

static bool signed_by_host(const vl_link *link, size_t size)
{
    uint8_t mac[VL_HMAC_BYTES];
    sign(link, &link->reader.frame, size, mac);
    return vl_secrets_equal(mac, link->reader.frame.payload + size, VL_TAG_BYTES);
}

/* Deals with every frame but those that the lock has to act on. */
static bool admit(vl_link *link, size_t size, uint64_t now_ms)
{
    const vl_frame_header *header = &link->reader.frame.header;
    if (header->code >= VL_REPLY_OK) {
        return false; /* Our own echo. */
    }
    if (header->version != VL_PROTOCOL_VERSION) {
        send_unsigned(link, VL_REPLY_WRONG_VERSION, 0);
    } else if (header->code == VL_COMMAND_HELLO && size == VL_NONCE_BYTES) {
        greet(link, now_ms);
    } else if (header->code == VL_COMMAND_PAIR) {
        return true;
    } else if (!link->in_session) {
        send_unsigned(link, VL_REPLY_NO_SESSION, 0);
    } else if (!signed_by_host(link, size)) {
        send_unsigned(link, VL_REPLY_WRONG_KEY, 0);
    } else if (header->counter == link->counter) {
        link->reply_waits = link->reply_size > 0; /* The host missed our reply. */
    } else if (header->counter > link->counter && link->settings->paired) {
        link->counter = header->counter;
        link->expires_ms = now_ms + SESSION_IDLE_MS;
        return true;
    }
    return false;
}

bool vl_link_poll(vl_link *link, uint64_t now_ms, vl_request *request)
{
    if (link->reply_waits) {
        link->reply_waits = false;
        vl_frame_send(link->board, &link->reply, link->reply_size);
    }
    if (now_ms >= link->expires_ms) {
        link->in_session = false;
    }
    /* One frame's worth at most, so that a flood cannot starve the door. */
    for (size_t i = 0; i < sizeof(vl_frame); i++) {
        int byte = vl_board_serial_read(link->board);
        if (byte < 0) {
            break;
        }
        size_t size = vl_frame_receive(&link->reader, (uint8_t)byte);
        if (size >= OVERHEAD) {
            *request = (vl_request){.command = (vl_command)link->reader.frame.header.code,
                                    .payload = link->reader.frame.payload,
                                    .size = size - OVERHEAD,
                                    .answer = link->reply.payload};
            return admit(link, request->size, now_ms);
        }
    }
    return false;
}

void vl_link_answer(vl_link *link, const vl_request *request, vl_reply reply)
{
    if (request->command == VL_COMMAND_PAIR) {
        send_unsigned(link, reply, 0);
        return;
    }
    uint8_t mac[VL_HMAC_BYTES];
    link->reply.header = (vl_frame_header){
        .version = VL_PROTOCOL_VERSION, .code = (uint8_t)reply, .counter = link->counter};
    sign(link, &link->reply, request->answer_size, mac);
    memcpy(link->reply.payload + request->answer_size, mac, VL_TAG_BYTES);
    link->reply_size = request->answer_size + OVERHEAD;
    link->reply_waits = true;
}

void vl_link_announce(vl_link *link, const vl_prompt *prompt)
{
    const vl_frame_header header = {.version = VL_PROTOCOL_VERSION, .code = VL_REPLY_SIGNAL};
    uint8_t frame[OVERHEAD + sizeof *prompt + VL_CRC_BYTES] = {0};
    memcpy(frame, &header, sizeof header);
    memcpy(frame + sizeof header, prompt, sizeof *prompt);
    vl_frame_send(link->board, frame, OVERHEAD + sizeof *prompt);
}

#include "log.h"

#include <string.h>

#include "crc32.h"
#include "flash.h"

enum { PER_PAGE = VL_PAGE_BYTES / sizeof(vl_log_entry), ENTRIES = VL_LOG_PAGES * PER_PAGE };

_Static_assert(VL_PAGE_BYTES % sizeof(vl_log_entry) == 0, "entries fill a page");
_Static_assert((VL_LOG_PAGES - 2) * PER_PAGE >= 1000, "the log keeps 1,000 events");

static uint32_t checksum(const vl_log_entry *entry)
{
    uint32_t crc = vl_crc32(0, &entry->version, sizeof entry->version);
    return vl_crc32(crc, &entry->event, sizeof entry->event);
}

static bool intact(const vl_log_entry *entry)
{
    return entry->version == VL_EVENT_VERSION && entry->crc == checksum(entry);
}

static const vl_log_entry *page_ahead(const vl_log *log)
{
    return &log->entries[(log->head / PER_PAGE + 1) % VL_LOG_PAGES * PER_PAGE];
}

static void count_failure(vl_log *log)
{
    log->failures += log->failures < UINT8_MAX;
}

bool vl_log_tidy(vl_log *log)
{
    if (log->erased_ahead) {
        return false;
    }
    log->erased_ahead = true;
    vl_flash_clear_page(log->board, page_ahead(log));
    return true;
}

/* Before a page fills, the next is blank. A scan for the head then never meets a torn erase. */
static const vl_log_entry *prepare_head(vl_log *log)
{
    if (log->head % PER_PAGE == PER_PAGE - 1) {
        vl_log_tidy(log);
    }
    return &log->entries[log->head];
}

static void advance(vl_log *log)
{
    log->head = (log->head + 1) % ENTRIES;
    if (log->head % PER_PAGE == 0) {
        log->erased_ahead = false;
    }
}

bool vl_log_mount(vl_log *log, vl_board *board, const vl_clock *clock)
{
    const void *start = vl_board_flash(board) + (VL_FLASH_PAGES - VL_LOG_PAGES) * VL_PAGE_BYTES;
    *log = (vl_log){.board = board, .clock = clock, .entries = start};
    for (unsigned i = 0; i < ENTRIES; i++) {
        const vl_event *event = &log->entries[i].event;
        if (event->number > log->last_number && intact(&log->entries[i])) {
            log->last_number = event->number;
            log->boot = event->boot;
            log->failures = event->failures;
            log->head = (i + 1) % ENTRIES;
        }
    }
    log->boot++;

    bool interrupted = false;
    for (unsigned i = 0; !vl_flash_blank(&log->entries[log->head], sizeof(vl_log_entry)); i++) {
        if (i >= PER_PAGE && log->head % PER_PAGE == 0) {
            /* Nothing readable for a whole page: make room here. */
            vl_flash_erase(board, &log->entries[log->head]);
            break;
        }
        if (log->entries[log->head].try_mark == 0) {
            count_failure(log);
            interrupted = true;
        }
        advance(log);
    }
    return interrupted;
}

bool vl_log_begin_try(vl_log *log)
{
    if (prepare_head(log)->try_mark != UINT16_MAX) {
        advance(log); /* An earlier try ended without an event. */
    }
    const uint16_t mark[] = {0, VL_EVENT_VERSION};
    count_failure(log);
    log->failed = !vl_flash_write(log->board, prepare_head(log), mark, sizeof mark);
    return !log->failed;
}

void vl_log_add(vl_log *log, vl_event_kind kind, unsigned detail, const char *name, int voice_q8)
{
    const vl_log_entry *place = prepare_head(log);
    uint32_t unix_time = vl_clock_unix_time(log->clock);
    vl_log_entry entry = {.try_mark = place->try_mark,
                          .version = VL_EVENT_VERSION,
                          .event = {.number = ++log->last_number,
                                    .time_s = unix_time ? unix_time : vl_clock_uptime_s(log->clock),
                                    .boot = log->boot,
                                    .voice_q8 = (int16_t)voice_q8,
                                    .kind = (uint8_t)kind,
                                    .detail = (uint8_t)detail,
                                    .failures = log->failures,
                                    .clock_set = unix_time != 0}};
    if (name) {
        memcpy(entry.event.name, name, sizeof entry.event.name);
    }
    entry.crc = checksum(&entry);
    log->failed = !vl_flash_write(log->board, place, &entry, sizeof entry);
    advance(log);
}

void vl_log_note(vl_log *log, vl_event_kind kind)
{
    vl_log_add(log, kind, 0, NULL, 0);
}

size_t vl_log_read(const vl_log *log, uint32_t after, uint8_t *events, size_t most)
{
    size_t count = 0;
    for (unsigned i = 0; i < ENTRIES && count < most; i++) {
        const vl_log_entry *entry = &log->entries[(log->head + i) % ENTRIES];
        if (entry->event.number > after && intact(entry)) {
            memcpy(events + count++ * sizeof(vl_event), &entry->event, sizeof(vl_event));
        }
    }
    return count;
}

bool vl_log_wipe(vl_log *log)
{
    if (vl_flash_wipe(log->board, log->entries, VL_LOG_PAGES)) {
        return true;
    }
    log->head = 0;
    log->failures = 0;
    return false;
}

/* Checked flash operations, shared by the store, the attempts and the log. */
#ifndef VL_FLASH_H
#define VL_FLASH_H

#include "board.h"

/* `size` is a multiple of four. Returns whether the data reads back. */
bool vl_flash_write(vl_board *board, const void *place, const void *data, size_t size);
bool vl_flash_write_word(vl_board *board, const uint32_t *place, uint32_t word);
/* Returns whether the page reads blank afterwards. */
bool vl_flash_erase(vl_board *board, const void *page);
/* Erases the page unless it is blank already. */
void vl_flash_clear_page(vl_board *board, const void *page);
/* Erases the first of these pages that needs it and allows it. Returns false if there was none. */
bool vl_flash_wipe(vl_board *board, const void *start, unsigned pages);
bool vl_flash_blank(const void *place, size_t size);

#endif

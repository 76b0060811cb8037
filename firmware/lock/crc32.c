#include "crc32.h"

#include "tables.h"

uint32_t vl_crc32(uint32_t crc, const void *data, size_t size)
{
    const uint8_t *bytes = data;
    crc = ~crc;
#pragma GCC unroll 4
    for (size_t i = 0; i < size; i++) {
        crc = vl_crc32_table[(crc ^ bytes[i]) & 0xFF] ^ (crc >> 8);
    }
    return ~crc;
}

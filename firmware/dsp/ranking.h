/* Keeps the few best of many, best first. Of two that tie, the earlier stays ahead. */
#ifndef VL_RANKING_H
#define VL_RANKING_H

#include "params.h"

typedef struct {
    int most; /* Up to VL_CANDIDATES. */
    int count;
    int indices[VL_CANDIDATES + 1];
    int32_t merits[VL_CANDIDATES + 1];
} vl_ranking;

void vl_rank(vl_ranking *ranking, int index, int32_t merit);

#endif

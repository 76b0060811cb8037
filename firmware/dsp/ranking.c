#include "ranking.h"

_Static_assert(+VL_SHORTLIST <= VL_CANDIDATES && +VL_SUSPECTS <= VL_CANDIDATES, "each list fits");

void vl_rank(vl_ranking *ranking, int index, int32_t merit)
{
    int place = ranking->count;
    for (; place > 0 && merit > ranking->merits[place - 1]; place--) {
        ranking->merits[place] = ranking->merits[place - 1];
        ranking->indices[place] = ranking->indices[place - 1];
    }
    ranking->merits[place] = merit;
    ranking->indices[place] = index;
    ranking->count += ranking->count < ranking->most;
}

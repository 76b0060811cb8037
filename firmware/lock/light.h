/* What the light shows. The patterns differ in rhythm too, for those who cannot tell the colours.
 */
#ifndef VL_LIGHT_H
#define VL_LIGHT_H

#include "board.h"

typedef enum {
    VL_LIGHT_IDLE,
    VL_LIGHT_LISTENING,
    VL_LIGHT_ACCEPTED,
    VL_LIGHT_REFUSED,
    VL_LIGHT_LOCKED_OUT,
    VL_LIGHT_FAULT,
    VL_LIGHT_RESETTING,
    VL_LIGHT_SIGNAL /* The first of a challenge's VL_SIGNALS. */
} vl_light;

unsigned vl_light_colour(vl_light light, uint64_t elapsed_ms);

#endif

"""The decision's weights and thresholds. `make accuracy` shows what they give.

They are no part of the model's id: changing one leaves every voiceprint valid.
"""

# The voice score, in Q8: the three kinds of evidence, weighted.
WHOLE_WEIGHT_Q4 = 48
SEGMENT_WEIGHT_Q4 = 256
GMM_WEIGHT_Q4 = 28

# Noise pulls every score down, an impostor's too, so the score needed follows the SNR.
NOISY_SNR_Q8 = 512
CLEAN_SNR_Q8 = 2304
NOISY_NEEDED_Q8 = 3290
SNR_SLOPE_Q8 = 26
# A short passphrase scatters scores, so each step that it lacks asks for more.
AMPLE_STEPS = 36
SHORTNESS_Q8 = 38
# Takes that are very alike mean a steady microphone and room, which impostors will share.
LOW_SELF_SCORE_Q8 = 3850
SELF_SLOPE_Q8 = 61
SECURITY_STEP_Q8 = 256

PHRASE_LIMIT = 640
# In the shortlist, a voice cosine of one offsets this much phrase distance.
SHORTLIST_VOICE_WEIGHT = 128

# A copy's likeness to its original, less half of its likeness to the next likeliest. Those count
# only up to a cap, or a recording that the lock holds twice would excuse its own copies.
USUAL_LIKENESS_CAP = 50
LIKENESS_LIMIT = 46
# Whatever blurs a copy blurs its voice too, so a voice that only just passes must be less alike.
NARROW_LIKENESS_LIMIT = 38
MARGIN_A_LIKENESS_Q8 = 64
NEAR_MISS_Q8 = 768  # A copy of a try that failed by less might pass, so it is remembered too.

# An answer is within the limit of its word, and no further from it than the margin past any other.
WORD_LIMIT = 740
WORD_MARGIN = 30
# A sound that is this far from every word, and this unlike every voice, is no answer at all.
STRAY_DISTANCE = 660
STRAY_COSINE_Q8 = 64
WORD_WEIGHT_Q4 = WHOLE_WEIGHT_Q4 + SEGMENT_WEIGHT_Q4
CHALLENGE_NEEDED_Q8 = 3250
CHALLENGE_SNR_SLOPE_Q8 = 26
FIRST_WORD_SLACK_Q8 = 1024  # One word says less of a voice than five.

FREE_WHOLE_WEIGHT_Q4 = 256
FREE_GMM_WEIGHT_Q4 = 48
FREE_NEEDED_Q8 = 3400
FREE_SNR_SLOPE_Q8 = 16
FREE_LEAST_STEPS = 64
FREE_AMPLE_STEPS = 96
FREE_SHORTNESS_Q8 = 6

package org.jroce.core.observe;

/** Which of DCQCN's rules changed the rate. */
public enum RateStep {
    CUT,
    FAST_RECOVERY,
    ADDITIVE_INCREASE,
    HYPER_INCREASE
}

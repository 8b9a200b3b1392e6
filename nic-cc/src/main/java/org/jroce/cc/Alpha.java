package org.jroce.cc;

/**
 * DCQCN's estimate of how congested the path is, from 0 to 1: a moving average of "did a CNP come?".
 *
 * <pre>
 * a CNP came:              alpha = (1 - g) * alpha + g
 * a period without one:    alpha = (1 - g) * alpha
 * </pre>
 *
 * <p>In the paper each CNP counts at once and restarts the period. ConnectX keeps a steady clock instead, and all the
 * CNPs of one period count as one when it ends.
 */
final class Alpha {
    private final DcqcnSettings settings;
    private double value;
    private long periodStartNs;
    private boolean cnpInPeriod;

    Alpha(DcqcnSettings settings) {
        this.settings = settings;
        this.value = settings.initialAlpha;
    }

    void restart(long nowNs) {
        value = settings.initialAlpha;
        periodStartNs = nowNs;
        cnpInPeriod = false;
    }

    void onCnp(long nowNs) {
        advanceTo(nowNs);
        if (settings.clockedAlpha) {
            cnpInPeriod = true;
        } else {
            rise();
            periodStartNs = nowNs;
        }
    }

    double valueAt(long nowNs) {
        advanceTo(nowNs);
        return value;
    }

    private void advanceTo(long nowNs) {
        long periods = (nowNs - periodStartNs) / settings.alphaPeriodNs;
        if (periods <= 0) {
            return;
        }
        periodStartNs += periods * settings.alphaPeriodNs;
        if (cnpInPeriod) {
            cnpInPeriod = false;
            rise();
            periods--;
        }
        // StrictMath, so that a seed replays alike on every machine.
        value *= periods == 1 ? 1 - settings.g : StrictMath.pow(1 - settings.g, (double) periods);
    }

    private void rise() {
        value = (1 - settings.g) * value + settings.g;
    }

    /** The same as {@link #valueAt}, but it changes nothing. */
    double peek(long nowNs) {
        Alpha copy = new Alpha(settings);
        copy.value = value;
        copy.periodStartNs = periodStartNs;
        copy.cnpInPeriod = cnpInPeriod;
        return copy.valueAt(nowNs);
    }
}

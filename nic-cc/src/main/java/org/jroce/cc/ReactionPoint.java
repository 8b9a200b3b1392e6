package org.jroce.cc;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jroce.cc.api.Controller;
import org.jroce.cc.api.Signal;
import org.jroce.core.observe.Probe;
import org.jroce.core.observe.RateStep;
import org.jroce.core.units.Time;

/**
 * The sender's half of DCQCN, for one QP: CNPs cut the rate, and time and bytes without CNPs raise it again.
 *
 * <pre>
 * cut:       Rt = Rc;  Rc = Rc * (1 - alpha / 2);  nT = nB = 0
 * each T:    nT += 1, then increase
 * each B:    nB += 1, then increase
 * increase:  max(nT, nB) &lt;= F   fast recovery      Rt stays
 *            min(nT, nB) &gt; F    hyper increase     Rt += (min(nT, nB) - F) * Rhai
 *            otherwise          additive increase  Rt += Rai
 *            then Rc = (Rc + Rt) / 2
 * </pre>
 *
 * <p>A QP starts unlimited, is limited from its first CNP, and is unlimited again once back at the line rate. No timer
 * runs by itself: each method first works out what the timers would have done since the last call.
 */
public final class ReactionPoint implements Controller {
    static final Set<Signal> SIGNALS = Set.of(Signal.CNP);

    /** After this many halvings of its distance from the target, nothing is left of an earlier rate. */
    private static final int STEPS_THAT_MATTER = 64;

    /** Halving never quite closes a gap, so this near the line rate counts as there. */
    private static final double CLOSE_ENOUGH = 0.999;

    private final DcqcnSettings settings;
    private final double lineRateBps;
    private final Probe probe;
    private final Alpha alpha;
    private final RateMeter meter = new RateMeter();

    private boolean limited;
    private double currentBps; // Rc
    private double targetBps; // Rt
    private long timerStage; // nT
    private long byteStage; // nB
    private long nextIncreaseNs = Time.NEVER;
    private long bytesSinceIncrease;
    private boolean increasedSinceCut;
    private long earliestCutNs;
    private boolean cutIsWaiting;

    public ReactionPoint(DcqcnSettings settings, double lineRateBps, Probe probe) {
        this.settings = settings;
        this.lineRateBps = settings.maxRateBps > 0 ? Math.min(settings.maxRateBps, lineRateBps) : lineRateBps;
        this.probe = probe;
        this.alpha = new Alpha(settings);
    }

    @Override
    public Set<Signal> signals() {
        return SIGNALS;
    }

    @Override
    public void onCnp(long nowNs) {
        onTime(nowNs);
        if (!limited) {
            startLimiting(nowNs);
        }
        if (cutIsWaiting && !settings.clockedAlpha) {
            return; // The CNPs that lead to one cut count as one, so that the peer's CNP interval does not matter.
        }
        if (nowNs >= earliestCutNs) {
            cut(nowNs);
        } else {
            cutIsWaiting = true;
        }
        alpha.onCnp(nowNs);
    }

    @Override
    public void onSent(int bytes, long nowNs) {
        meter.onSent(bytes, nowNs);
        onTime(nowNs);
        if (limited && settings.byteCounter > 0) {
            bytesSinceIncrease += bytes;
            if (bytesSinceIncrease >= settings.byteCounter) {
                bytesSinceIncrease %= settings.byteCounter;
                byteStage++;
                increasedSinceCut = true;
                increase(nowNs);
            }
        }
    }

    /** Infinite while the QP is not limited. */
    @Override
    public double rateBps() {
        return limited ? currentBps : Double.POSITIVE_INFINITY;
    }

    /** When the rate next rises, if no CNP comes first. */
    @Override
    public long deadlineNs() {
        return nextIncreaseNs;
    }

    private void startLimiting(long nowNs) {
        limited = true;
        currentBps = settings.firstCnpRateBps > 0 ? Math.min(settings.firstCnpRateBps, lineRateBps) : lineRateBps;
        increasedSinceCut = true;
        earliestCutNs = nowNs;
        alpha.restart(nowNs);
    }

    private void cut(long nowNs) {
        if (settings.cutFromMeasured) {
            // A sender that is slower than its limit would not feel a cut of the limit.
            currentBps = Math.min(currentBps, atLeastMinimum(meter.rateBps()));
        }
        if (settings.clampTarget || increasedSinceCut) {
            targetBps = currentBps;
        }
        double kept = Math.max(1 - alpha.valueAt(nowNs) * settings.cutGain, settings.minKept);
        currentBps = atLeastMinimum(currentBps * kept);
        targetBps = Math.max(targetBps, currentBps);

        timerStage = 0;
        byteStage = 0;
        bytesSinceIncrease = 0;
        increasedSinceCut = false;
        nextIncreaseNs = nowNs + settings.rateTimerNs;
        earliestCutNs = nowNs + settings.cutPeriodNs;
        cutIsWaiting = false;
        probe.rateChanged(nowNs, RateStep.CUT, currentBps, targetBps, alpha.valueAt(nowNs));
    }

    private void increase(long nowNs) {
        long stagesPastRecovery = Math.min(timerStage, byteStageOr(timerStage)) - settings.fastRecoverySteps;
        RateStep step;
        if (Math.max(timerStage, byteStage) <= settings.fastRecoverySteps) {
            step = RateStep.FAST_RECOVERY;
        } else if (stagesPastRecovery > 0) {
            step = RateStep.HYPER_INCREASE;
            raiseTarget(stagesPastRecovery * settings.haiRateBps);
        } else {
            step = RateStep.ADDITIVE_INCREASE;
            raiseTarget(settings.aiRateBps);
        }
        currentBps = (currentBps + targetBps) / 2;

        if (currentBps >= lineRateBps * CLOSE_ENOUGH && !cutIsWaiting) {
            currentBps = lineRateBps;
            limited = false;
            nextIncreaseNs = Time.NEVER;
        }
        probe.rateChanged(nowNs, step, currentBps, targetBps, alpha.valueAt(nowNs));
    }

    @Override
    public void onTime(long nowNs) {
        if (cutIsWaiting && earliestCutNs <= nowNs) {
            runRateTimerUntil(earliestCutNs);
            cut(earliestCutNs);
        }
        runRateTimerUntil(nowNs);
    }

    private void runRateTimerUntil(long nowNs) {
        if (nextIncreaseNs > nowNs) {
            return;
        }
        long expiries = (nowNs - nextIncreaseNs) / settings.rateTimerNs + 1;
        if (expiries > STEPS_THAT_MATTER) {
            skipExpiries(expiries - STEPS_THAT_MATTER);
        }
        while (nextIncreaseNs <= nowNs) {
            long expiryNs = nextIncreaseNs;
            nextIncreaseNs += settings.rateTimerNs;
            timerStage++;
            increasedSinceCut |= settings.clampAfterTimer;
            increase(expiryNs);
        }
    }

    /** After a long silence, moves the target in one sum, so that the work does not grow with the silence. */
    private void skipExpiries(long expiries) {
        raiseTarget(targetGainBps(timerStage + expiries) - targetGainBps(timerStage));
        timerStage += expiries;
        nextIncreaseNs += expiries * settings.rateTimerNs;
    }

    /** What timer stages 1 to {@code stages} add to the target, while the byte stage stands still. */
    private double targetGainBps(long stages) {
        double timerStagesPast = (double) Math.max(0, stages - settings.fastRecoverySteps);
        double byteStagesPast = (double) (byteStageOr(stages) - settings.fastRecoverySteps);
        if (byteStagesPast <= 0) {
            return timerStagesPast * settings.aiRateBps;
        }
        double additiveSteps = settings.byteCounter > 0 ? stages - timerStagesPast : 0;
        double growing = Math.min(timerStagesPast, byteStagesPast);
        double hyperUnits = growing * (growing + 1) / 2 + (timerStagesPast - growing) * byteStagesPast;
        return additiveSteps * settings.aiRateBps + hyperUnits * settings.haiRateBps;
    }

    /** With the byte counter off, the timer alone decides on hyper increase. */
    private long byteStageOr(long stageIfOff) {
        return settings.byteCounter > 0 ? byteStage : stageIfOff;
    }

    private void raiseTarget(double stepBps) {
        targetBps = Math.min(targetBps + stepBps, lineRateBps);
    }

    private double atLeastMinimum(double rateBps) {
        return Math.max(rateBps, Math.min(settings.minRateBps, lineRateBps));
    }

    /** The variables of the equations above. While the rate is not limited there is only alpha, at its first value. */
    @Override
    public Map<String, Number> variables(long nowNs) {
        Map<String, Number> variables = new LinkedHashMap<>();
        if (limited) {
            variables.put("target_rate_bps", targetBps);
            variables.put("alpha", alpha.peek(nowNs));
            variables.put("nT", timerStage);
            variables.put("nB", byteStage);
        } else {
            variables.put("alpha", settings.initialAlpha);
        }
        return variables;
    }
}

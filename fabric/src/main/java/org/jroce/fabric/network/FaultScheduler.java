package org.jroce.fabric.network;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jroce.core.units.Time;
import org.jroce.fabric.cable.Wire;
import org.jroce.fabric.scenario.Scenario;
import org.jroce.fabric.scenario.ScheduledFault;

/** Starts and ends a scenario's faults on time. They may overlap. */
public final class FaultScheduler {
    private final Network network;
    private final RandomGenerator random;

    /** For each cable: how many faults keep the cable down, and how many of those the switches have learned of. */
    private final int[] outages;

    private final int[] knownOutages;
    private final int[] switchOutages;
    private final Map<Integer, List<Double>> lossRates = new HashMap<>();
    private final Map<Integer, List<ScheduledFault.SlowLink>> slowdowns = new HashMap<>();

    private FaultScheduler(Network network, int cables, RandomGenerator random) {
        this.network = network;
        this.random = random;
        this.outages = new int[cables];
        this.knownOutages = new int[cables];
        this.switchOutages = new int[network.switches().size()];
    }

    public static void schedule(Scenario scenario, Network network, RandomGenerator random) {
        scenario.faults()
                .forEach(
                        new FaultScheduler(network, scenario.topology().cables().size(), random)::schedule);
    }

    private void schedule(ScheduledFault fault) {
        if (fault instanceof ScheduledFault.LinkDown down) {
            during(down.span(), 0, on -> down.cables().forEach(cable -> setDown(cable, on)));
            if (down.rerouteNs() != Time.NEVER) {
                during(down.span(), down.rerouteNs(), on -> reroute(down.cables(), on));
            }
        } else if (fault instanceof ScheduledFault.LinkFlap flap) {
            flapFrom(flap.span().fromNs(), flap, 0, on -> flap.cables().forEach(cable -> setDown(cable, on)));
            if (flap.rerouteNs() != Time.NEVER) {
                flapFrom(flap.span().fromNs(), flap, flap.rerouteNs(), on -> reroute(flap.cables(), on));
            }
        } else if (fault instanceof ScheduledFault.SlowLink slow) {
            during(slow.span(), 0, on -> slow.cables().forEach(cable -> setSlow(cable, slow, on)));
        } else if (fault instanceof ScheduledFault.SwitchDown dead) {
            during(dead.span(), 0, on -> {
                dead.cables().forEach(cable -> setDown(cable, on));
                dead.switches().forEach(number -> setDead(number, on));
            });
            if (dead.rerouteNs() != Time.NEVER) {
                during(dead.span(), dead.rerouteNs(), on -> reroute(dead.cables(), on));
            }
        } else if (fault instanceof ScheduledFault.Loss loss) {
            during(loss.span(), 0, on -> loss.cables().forEach(cable -> setLoss(cable, loss.rate(), on)));
        } else if (fault instanceof ScheduledFault.PauseStorm storm) {
            during(
                    storm.span(),
                    0,
                    on -> storm.hosts()
                            .forEach(host -> network.nicsByHost().get(host).forEach(nic -> nic.setStalled(on))));
        }
    }

    private void during(ScheduledFault.Span span, long lagNs, Consumer<Boolean> setActive) {
        network.events().at(span.fromNs() + lagNs, () -> setActive.accept(true));
        if (span.untilNs() != Time.NEVER) {
            network.events().at(span.untilNs() + lagNs, () -> setActive.accept(false));
        }
    }

    /** The end of each outage schedules the next, since there may be no last one. */
    private void flapFrom(long fromNs, ScheduledFault.LinkFlap flap, long lagNs, Consumer<Boolean> setActive) {
        long untilNs = flap.span().untilNs();
        during(new ScheduledFault.Span(fromNs, Math.min(fromNs + flap.downNs(), untilNs)), lagNs, on -> {
            setActive.accept(on);
            if (!on && fromNs + flap.periodNs() < untilNs) {
                flapFrom(fromNs + flap.periodNs(), flap, lagNs, setActive);
            }
        });
    }

    private void setDead(int number, boolean dead) {
        switchOutages[number] += dead ? 1 : -1;
        if (dead) {
            network.switches().get(number).die();
        } else if (switchOutages[number] == 0) {
            network.switches().get(number).restart();
        }
    }

    /** Of several faults, the slowest counts. */
    private void setSlow(int cable, ScheduledFault.SlowLink slow, boolean on) {
        List<ScheduledFault.SlowLink> active = slowdowns.computeIfAbsent(cable, key -> new ArrayList<>());
        if (on) {
            active.add(slow);
        } else {
            active.remove(slow);
        }
        for (Wire wire : network.wiresOf(cable)) {
            wire.runAt(active.stream()
                    .mapToDouble(each -> each.rateBps(wire.rateBps()))
                    .reduce(wire.rateBps(), Math::min));
        }
    }

    private void setDown(int cable, boolean down) {
        outages[cable] += down ? 1 : -1;
        network.wiresOf(cable).forEach(wire -> wire.setDown(outages[cable] > 0));
    }

    private void reroute(List<Integer> cables, boolean down) {
        cables.forEach(cable -> knownOutages[cable] += down ? 1 : -1);
        network.route(cable -> knownOutages[cable] == 0);
    }

    /** Threads cannot share dice, since the order of their throws would depend on the machine. */
    private RandomGenerator diceOfWire() {
        return network.isPartitioned() ? new SplittableRandom(random.nextLong()) : random;
    }

    private void setLoss(int cable, Double rate, boolean on) {
        List<Double> rates = lossRates.computeIfAbsent(cable, key -> new ArrayList<>());
        if (on) {
            rates.add(rate);
        } else {
            rates.remove(rate);
        }
        double survival = rates.stream().reduce(1.0, (product, next) -> product * (1 - next));
        network.wiresOf(cable).forEach(wire -> wire.loseAtRandom(1 - survival, diceOfWire()));
    }
}

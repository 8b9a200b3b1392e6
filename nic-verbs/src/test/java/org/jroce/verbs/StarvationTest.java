package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.InetSocketAddress;
import java.util.List;
import org.jroce.core.units.Time;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Traffic that must get through, or be slowed, whatever else goes on. All is in virtual time. */
class StarvationTest {
    private static final long MS = Time.MILLISECOND_NS;

    @Test
    void aPausedPriorityLeavesTheWindowToTheOthers() throws InterruptedException {
        VirtualPair pair = new VirtualPair(1, false, options -> options, options -> options.pfc(3));
        pair.pause(1, 3, 40 * MS);
        for (int i = 0; i < 20; i++) {
            write(pair, 3);
        }
        pair.runUntil(() -> false, MS);
        ConnectionEnd free = write(pair, 5);
        assertThat(pair.runUntil(() -> free.cq.poll(new Completion()), MS)).isTrue();
    }

    @Test
    void aCmMessageForAPausedPriorityHoldsUpNoOther() {
        VirtualPair pair = new VirtualPair(1, false, options -> options.pfc(3), options -> options);
        pair.pause(0, 3, 40 * MS);
        pair.runUntil(() -> false, MS);
        InetSocketAddress nobody =
                new InetSocketAddress(pair.devices.get(1).addresses().get(0), 1);
        Connection paused = new ConnectionEnd(pair.devices.get(0), qp -> qp).qp.connect(nobody, at(3));
        Connection free = new ConnectionEnd(pair.devices.get(0), qp -> qp).qp.connect(nobody, at(5));
        pair.runUntil(() -> false, MS);
        assertThat(List.of(paused.state(), free.state()))
                .containsExactly(ConnectionState.CONNECTING, ConnectionState.FAILED);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {"0;delay=5ms,op=write", "1;delay=5ms,in,op=write", "1;delay=5ms,op=ack"})
    void aDelayedPacketGoesOnTime(int side, String fault) {
        VirtualPair pair = new VirtualPair(
                1,
                false,
                options -> side == 0 ? options.fault(fault) : options,
                options -> side == 1 ? options.fault(fault) : options);
        ConnectionEnd near = write(pair, 0);
        assertThat(pair.runUntil(() -> near.cq.poll(new Completion()), 100 * MS))
                .isTrue();
        assertThat(pair.nowNs).isBetween(5 * MS, 6 * MS);
    }

    /** The receiver takes 8 Gb/s of a ConnectX's 100, and has only its default CNPs to say so with. */
    @Test
    void theDefaultCnpsSlowAConnectXToWhatTheRingTakes() {
        VirtualPair pair = new VirtualPair(
                1,
                false,
                options -> options.congestionControl(Dcqcn.preset("connectx"))
                        .lineRate(100e9)
                        .sendWindow(0),
                options -> options);
        pair.links.get(0).sendCostNs = 330;
        pair.links.get(1).receiveCostNs = 4_000;
        pair.links.get(1).ringSlots = 2048;
        ConnectionEnd near = new ConnectionEnd(pair.devices.get(0), qp -> qp);
        ConnectionEnd far = new ConnectionEnd(pair.devices.get(1), qp -> qp);
        ConnectionEnd.connect(near, far);
        SendRequest write = near.writeTo(far).buffer(near.region).unsignalled();
        double[] lowestBps = {Double.POSITIVE_INFINITY};
        pair.runUntil(
                () -> {
                    while (near.qp.sendRoom() > 0) {
                        near.qp.post(write);
                    }
                    lowestBps[0] = Math.min(lowestBps[0], near.qp.rateLimit());
                    return false;
                },
                30 * MS);

        assertThat(lowestBps[0]).isLessThan(8e9);
    }

    private static ConnectionEnd write(VirtualPair pair, int priority) {
        ConnectionEnd near = new ConnectionEnd(pair.devices.get(0), qp -> qp);
        ConnectionEnd far = new ConnectionEnd(pair.devices.get(1), qp -> qp);
        near.qp.connect(far.qp.endpoint(), at(priority));
        far.qp.connect(near.qp.endpoint(), at(priority));
        near.qp.post(near.writeTo(far).buffer(near.region));
        return near;
    }

    private static ConnectOptions at(int priority) {
        return ConnectOptions.builder()
                .path(PathOptions.builder().trafficClass(priority << 5).build())
                .build();
    }
}

package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.jroce.core.units.Time;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Selective repeat and a window, where a connection fails or its peer falls silent. */
class SelectiveRepeatLimitsTest {
    private static DeviceOptions.Builder narrow(DeviceOptions.Builder options) {
        return options.pathMtu(256).baseRtt(Duration.ofNanos(2000));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aReadThatNeedsManyWindowsCompletesBeforeARefusal(boolean isSelective) {
        VirtualConnection link = new VirtualConnection(
                Transport.RC,
                1,
                options -> isSelective
                        ? narrow(options).selectiveRepeat()
                        : narrow(options).congestionAlgorithm(CongestionAlgorithm.named("hpcc")));
        link.settle();
        MemoryRegion remote = link.far.region;
        link.near.qp.post(
                new SendRequest().read(remote.address(), remote.remoteKey()).buffer(link.near.region, 0, 16_384));
        link.near.qp.post(new SendRequest()
                .write(remote.address(), remote.remoteKey() + 1)
                .buffer(link.near.region, 0, 8));
        assertThat(link.next(link.near.cq).status()).isEqualTo(CompletionStatus.SUCCESS);
        assertThat(link.next(link.near.cq).status()).isEqualTo(CompletionStatus.REMOTE_ACCESS_ERROR);
    }

    @Test
    void aSilenceLongerThanTheAckTimeoutCostsOnlyProbes() {
        VirtualConnection link = new VirtualConnection(
                Transport.RC, 1, options -> options.pathMtu(256).selectiveRepeat());
        link.settle();
        long endNs = link.pair.nowNs + 150 * Time.MILLISECOND_NS;
        link.pair.links.get(1).filter = frame -> link.pair.nowNs > endNs;
        SendRequest write = link.near.writeTo(link.far).buffer(link.near.region, 0, 64 * 256);
        assertThat(link.perform(link.near, write)).isEqualTo(CompletionStatus.SUCCESS);
        assertThat(link.pair.count(0, "local_ack_timeout_err")).isGreaterThan(1);
        assertThat(link.pair.count(0, "retransmitted_packets")).isLessThan(16);
    }
}

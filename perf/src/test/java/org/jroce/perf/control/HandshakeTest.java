package org.jroce.perf.control;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetAddress;
import java.time.Duration;
import java.util.List;
import org.jroce.perf.plan.DataCheck;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.RunLength;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestDirection;
import org.jroce.perf.plan.TestOperation;
import org.jroce.perf.plan.TestParameters;
import org.jroce.verbs.Transport;
import org.junit.jupiter.api.Test;

class HandshakeTest {
    private static final TestParameters TEST = new TestParameters(
            TestOperation.WRITE,
            Metric.BANDWIDTH,
            Transport.RC,
            8,
            false,
            RunLength.counted(5),
            1,
            TestDirection.FORWARD,
            SetupMethod.CM_QPS,
            DataCheck.NONE);
    private static final int PADDING = 20;
    private static final int QPN_LOW_BYTE = 11;

    private final InetAddress host = InetAddress.getLoopbackAddress();
    private final List<ControlChannel> ends = PipeChannel.pair(host, host);

    @Test
    void aBlankBarrierMayHaveAnythingInItsPadding() throws InterruptedException {
        answerWithByteAt(PADDING).blankBarrier("at the barrier");
        assertThat(ends.get(1).waitingBytes()).isEqualTo(KeyFormat.BINARY.length());
    }

    @Test
    void aQpInItShowsThatThePeerHasZ() {
        assertThatThrownBy(() -> answerWithByteAt(QPN_LOW_BYTE).blankBarrier("at the barrier"))
                .hasMessageContaining("It has -z, and this end -R");
    }

    private Handshake answerWithByteAt(int offset) {
        byte[] record = new byte[KeyFormat.BINARY.length()];
        record[offset] = 0x7f;
        ends.get(1).send("", record);
        return new Handshake(ends.get(0), new PeerInfo("6.20", false, false, 4096, 4096), TEST, Duration.ofMinutes(1));
    }
}

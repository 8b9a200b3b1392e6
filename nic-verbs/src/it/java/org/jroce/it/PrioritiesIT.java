package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.Threading;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A NIC's DSCP map and weights, on veth pairs. */
class PrioritiesIT {
    /** At this rate the longest pause lasts over five minutes, so it outlasts any stall of the test. */
    private static final double SLOWEST_BPS = 1e5;

    @RegisterExtension
    final Lan lan = new Lan();

    @TempDir
    Path directory;

    private static void join(JroceEnd sender, JroceEnd receiver, int dscp) {
        End.join(
                sender,
                receiver,
                new QpSettings().noAckTimeout().path(PathOptions.builder().trafficClass(dscp << 2)));
    }

    /** A bridge does not forward pause frames. */
    private void plugTogether() {
        lan.client.ip("link delete wire0");
        lan.server.ip("link delete wire0");
        lan.client.cable("wire0", lan.server, "wire0", 1500);
        lan.client.ip("address add " + Lan.CLIENT + "/24 dev wire0");
        lan.server.ip("address add " + Lan.SERVER + "/24 dev wire0");
    }

    /** The WRITE with DSCP 0 is posted last and has the lowest priority, so only a pause lets it overtake. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aPauseForPriority3HoldsDscp3OnlyIfItIsMappedThere(boolean isMapped) {
        DeviceOptions.Builder options = DeviceOptions.builder().pfc(3).lineRate(SLOWEST_BPS);
        if (isMapped) {
            options.dscpPriority(3, 3);
        }
        DeviceOptions pausing = DeviceOptions.builder()
                .dscpPriority(3, 3)
                .fault("pause,in,op=write,count=1")
                .build();
        plugTogether();
        try (JroceEnd sender = new JroceEnd(lan.client, options.build());
                JroceEnd receiver = new JroceEnd(lan.server, pausing)) {
            JroceEnd otherSender = sender.sibling();
            JroceEnd otherReceiver = receiver.sibling();
            join(sender, receiver, 3);
            join(otherSender, otherReceiver, 0);
            sender.assertCompletes(sender.postWrites(receiver, 1, 8));
            sender.awaitCount("rx_pause_ctrl_phy", 1);

            sender.postWrites(receiver, 1, 8);
            otherSender.assertCompletes(otherSender.postWrites(otherReceiver, 1, 8));

            assertThat(sender.counter("rx_pause_ignored")).isZero();
            assertThat(sender.counter("tx_packets")).isEqualTo(isMapped ? 2 : 3);
        }
    }

    /** The engine runs only once all is posted, so both priorities have packets waiting throughout. */
    @Test
    void weightsShareAPacedLink() {
        DeviceOptions options = DeviceOptions.builder()
                .threading(Threading.CALLER)
                .lineRate(50e6)
                .dscpPriority(3, 3)
                .dscpPriority(4, 4)
                .priorityWeight(3, 70)
                .priorityWeight(4, 30)
                .build();
        Recorder recorder = lan.bridge.record(Lan.SERVER_PORT, directory.resolve("weights.pcap"));
        try (JroceEnd sender = new JroceEnd(lan.client, options);
                JroceEnd receiver = new JroceEnd(lan.server)) {
            JroceEnd otherSender = sender.sibling();
            JroceEnd otherReceiver = receiver.sibling();
            join(sender, receiver, 3);
            join(otherSender, otherReceiver, 4);
            List<Work> writes = sender.postWrites(receiver, 100, 1024);
            List<Work> otherWrites = otherSender.postWrites(otherReceiver, 100, 1024);
            sender.assertCompletes(writes);
            otherSender.assertCompletes(otherWrites);
        }
        List<List<String>> dscps =
                recorder.finish(lan.client, Lan.SERVER).fields("infiniband.bth.opcode <= 11", "ip.dsfield.dscp");

        assertThat(dscps.subList(0, 100)).filteredOn(List.of("3")::equals).hasSizeBetween(69, 71);
    }
}

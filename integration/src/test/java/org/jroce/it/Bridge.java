package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The switch between two ends, where nftables drops, marks and counts frames. The rules cannot sit on either host: a
 * packet socket sees a frame before the ingress hook does.
 */
final class Bridge {
    private static final String TABLE = "bridge tests";
    private static final String ROCE = "udp dport 4791";
    private static final String MARK = " ip ecn { ect0, ect1 } ip ecn set ce";

    /** The BTH's destination QP, in bits from the start of the UDP header. */
    private static final String DESTINATION_QP = "@th,104,24";

    /** A MAD's attribute ID, which lies 16 bytes behind the BTH and the DETH. */
    private static final String MAD_ATTRIBUTE = "@th,352,16";

    private static final Pattern PACKETS = Pattern.compile("packets (\\d+)");

    private final Namespace namespace;

    /** Where a frame enters the bridge. */
    enum Port {
        PORT1,
        PORT2;

        String device() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** The messages of the connection manager, in the order of their attribute IDs. */
    enum CmMessage {
        REQ,
        MRA,
        REJ,
        REP,
        RTU,
        DREQ,
        DREP;

        private String condition() {
            return DESTINATION_QP + " 1 " + MAD_ATTRIBUTE + " " + (0x10 + ordinal());
        }
    }

    /** The namespace must already have a bridge with the two ports. */
    Bridge(Namespace namespace) {
        this.namespace = namespace;
    }

    /** Removes all rules, and sets the counts to zero. */
    void reset() {
        Needs.programs("nft");
        List<String> commands = new ArrayList<>(List.of(
                "add table " + TABLE,
                "delete table " + TABLE,
                "add table " + TABLE,
                "add chain " + TABLE + " faults { type filter hook forward priority 0; }",
                "add chain " + TABLE + " counting { type filter hook forward priority 1; }"));
        for (Port port : Port.values()) {
            commands.add("add counter " + TABLE + " dropped_" + port);
            commands.add("add counter " + TABLE + " passed_" + port);
            commands.add("add rule " + TABLE + " counting " + roceFrom(port) + " counter name passed_" + port);
        }
        ProgramResult result = namespace.run("nft", String.join("\n", commands));
        Needs.that(!result.err().contains("not supported"), "needs nftables for bridges: " + result.err());
        result.succeeded();
    }

    /**
     * Drops 1% of RoCE frames each way at random. The second frame is always dropped, so even a short run has a loss.
     */
    void loseOnePercent() {
        for (Port port : Port.values()) {
            dropOnce(port, 1);
            drop(port, "numgen random mod 100 0");
        }
    }

    /** Like {@link #loseOnePercent} with 5%, but the connection manager's messages always pass. */
    void loseFivePercentOfData() {
        for (Port port : Port.values()) {
            drop(port, DESTINATION_QP + " != 1 " + only(1));
            drop(port, DESTINATION_QP + " != 1 numgen random mod 20 0");
        }
    }

    /** Drops the first such message from either side, and counts it and its repeats for {@link #seen}. */
    void dropFirst(CmMessage message) {
        nft("add counter " + TABLE + " seen_" + message);
        addFault(ROCE + " " + message.condition() + " counter name seen_" + message + " " + only(0) + " drop");
    }

    long seen(CmMessage message) {
        return count("seen_" + message);
    }

    /** Drops one RoCE frame, after letting so many through. */
    void dropOnce(Port from, int framesBefore) {
        drop(from, only(framesBefore));
    }

    void dropAllRoce(Port from) {
        drop(from, "");
    }

    /** Drops every frame, including ARP and TCP, while both ends keep their carrier. */
    void cut() {
        addFault("drop");
    }

    /** Sets CE on each ECN-capable packet, as a congested switch does. */
    void markCongestion(Port from) {
        addFault(roceFrom(from) + MARK);
    }

    /** Marks only this many frames in a row, after letting some through. */
    void markCongestion(Port from, int framesBefore, int frames) {
        addFault(roceFrom(from) + " " + only(framesBefore) + "-" + (framesBefore + frames - 1) + MARK);
    }

    /** Stops all dropping and marking, and keeps the counts. */
    void heal() {
        nft("flush chain " + TABLE + " faults");
    }

    long dropped(Port from) {
        return count("dropped_" + from);
    }

    long passed(Port from) {
        return count("passed_" + from);
    }

    void awaitPassed(Port from, long frames) {
        Wait.until(() -> frames + " frames from " + from + ", not " + passed(from), () -> passed(from) >= frames);
    }

    void assertDroppedBothWays() {
        for (Port port : Port.values()) {
            assertThat(dropped(port)).as("frames dropped from " + port).isPositive();
        }
    }

    /**
     * Records both directions at a port. Incoming frames are recorded before the rules apply, and outgoing frames
     * after.
     */
    Recorder record(Port port, Path file) {
        return new Recorder(namespace, port.device(), file);
    }

    private void drop(Port from, String condition) {
        addFault(roceFrom(from) + " " + condition + " counter name dropped_" + from + " drop");
    }

    private static String only(int framesBefore) {
        return "numgen inc mod " + Integer.MAX_VALUE + " " + framesBefore;
    }

    private static String roceFrom(Port port) {
        return "iifname " + port.device() + " " + ROCE;
    }

    private void addFault(String rule) {
        nft("add rule " + TABLE + " faults " + rule);
    }

    private long count(String counter) {
        Matcher matcher = PACKETS.matcher(nft("list counter " + TABLE + " " + counter));
        assertThat(matcher.find()).isTrue();
        return Long.parseLong(matcher.group(1));
    }

    private String nft(String command) {
        return namespace.run("nft", command).succeeded().out();
    }
}

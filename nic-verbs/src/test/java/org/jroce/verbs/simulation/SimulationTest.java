package org.jroce.verbs.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** Runs seeds {@code -Djroce.firstSeed} (1) onwards, {@code -Djroce.seeds} (2000) of them, on all cores. */
class SimulationTest {
    private static final long FIRST_SEED = Long.getLong("jroce.firstSeed", 1);
    private static final long SEEDS = Long.getLong("jroce.seeds", 2000);

    @Test
    void theModelAgreesWithEverySeed() {
        assertThat(LongStream.range(FIRST_SEED, FIRST_SEED + SEEDS)
                        .parallel()
                        .map(seed -> run(seed).get("rx_packets"))
                        .min()
                        .orElseThrow())
                .isPositive();
    }

    @Test
    void aSeedReplaysExactly() {
        assertThat(run(FIRST_SEED)).isEqualTo(run(FIRST_SEED)).isNotEqualTo(run(FIRST_SEED + 1));
    }

    @Test
    void theFaultsReachEveryWayOfRecovering() {
        Set<String> moved = new HashSet<>();
        for (long seed = 1; seed <= 50; seed++) {
            run(seed).forEach((name, value) -> moved.add(value > 0 ? name : ""));
        }
        assertThat(moved)
                .contains(
                        "packet_seq_err",
                        "implied_nak_seq_err",
                        "local_ack_timeout_err",
                        "rnr_nak_retry_err",
                        "duplicate_request",
                        "stale_response",
                        "rx_icrc_encapsulated",
                        "rx_atomic_requests",
                        "rp_rate_decreases",
                        "rp_rate_increases",
                        "port_held_timeout_err",
                        "discarded_work_requests",
                        "rx_pause_ctrl_phy",
                        "req_transport_retries_exceeded",
                        "cm_retransmits",
                        "cm_duplicates",
                        "fault_delays",
                        "ext_feedback_timeouts",
                        "sr_overtaken",
                        "sr_trims_reported",
                        "sr_late_arrivals",
                        "sr_resent_acks",
                        "sr_resent_responses",
                        "sr_rx_placed_early",
                        "sr_rx_duplicates",
                        "spray_ports_skipped",
                        "spray_ports_retired");
    }

    private static Map<String, Long> run(long seed) {
        try {
            Map<String, Long> counters = new SeededRun(seed, false).run();
            new SeededRun(seed, true).run().forEach((name, value) -> counters.merge(name, value, Long::sum));
            new Churn(seed).run().forEach((name, value) -> counters.merge(name, value, Long::sum));
            return counters;
        } catch (AssertionError | RuntimeException e) {
            throw new AssertionError(
                    "seed " + seed + " failed; replay it with -Djroce.firstSeed=" + seed + " -Djroce.seeds=1\n" + e, e);
        }
    }
}

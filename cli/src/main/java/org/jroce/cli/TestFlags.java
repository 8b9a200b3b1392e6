package org.jroce.cli;

import java.util.List;
import org.jroce.perf.plan.DataCheck;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.RunLength;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestDirection;
import org.jroce.perf.plan.TestOperation;
import org.jroce.perf.plan.TestParameters;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags that both ends of a test must agree on. */
final class TestFlags {
    @Option(
            names = {"-s", "--size"},
            paramLabel = "BYTES",
            description = "Message size, such as 4096, 64K or 1M (default: 65536; 2 for latency; 8 for atomics).")
    @Nullable
    String size;

    @Option(
            names = {"-a", "--all"},
            description = "Run every size from 2 bytes to 8 MiB.")
    private boolean allSizes;

    @Option(
            names = {"-n", "--iters"},
            paramLabel = "N",
            description = "Messages per QP (default: 1000; 5000 for write_bw).")
    private @Nullable Long iterations;

    @Option(
            names = {"-D", "--duration"},
            paramLabel = "SECONDS",
            description = "Run for a time instead, and measure the middle of it.")
    @Nullable
    Integer seconds;

    @Option(
            names = {"-f", "--margin"},
            paramLabel = "SECONDS",
            description = "Leave this much at each end of -D unmeasured (default: a quarter).")
    private @Nullable Integer marginSeconds;

    @Option(names = "--run_infinitely", description = "Run until Ctrl-C, with a row every -D seconds (default: 5).")
    private boolean endless;

    @Option(
            names = {"-q", "--qp"},
            paramLabel = "N",
            description = "Queue pairs (default: 1).")
    private int queuePairs = 1;

    @Option(
            names = {"-b", "--bidirectional"},
            description = "Send both ways at once.")
    private boolean bidirectional;

    @Option(names = "--reversed", description = "Let the server send, and the client receive.")
    private boolean reversed;

    @Option(
            names = {"-c", "--connection"},
            paramLabel = "RC|UC|UD",
            description = "The transport (default: RC).")
    private String transport = "RC";

    @Option(
            names = {"-A", "--atomic_type"},
            paramLabel = "TYPE",
            description = "FETCH_AND_ADD (default) or CMP_AND_SWAP.")
    private @Nullable String atomicType;

    @Option(names = "--write_with_imm", description = "WRITE with immediate data.")
    private boolean writeWithImmediate;

    @Option(names = "--send_with_imm", description = "SEND with immediate data.")
    private boolean sendWithImmediate;

    @Option(
            names = {"-R", "--rdma_cm"},
            description = "Connect the QPs by RDMA CM.")
    private boolean cmQps;

    @Option(
            names = {"-z", "--comm_rdma_cm", "--com_rdma_cm"},
            description = "Carry the handshake over RDMA CM, not TCP.")
    private boolean cmHandshake;

    @Option(names = "--verify", description = "Check every byte of every message. The peer must be jroce.")
    private boolean verify;

    @Option(names = "--data_validation", description = "Check WRITEs or READs as perftest 6.29 does.")
    private boolean validate;

    TestParameters toParameters(TestOperation family, Metric metric, int sendDepth) {
        TestOperation operation = operationOf(family);
        TestParameters test = new TestParameters(
                operation,
                metric,
                transport(),
                messageBytes(operation, metric),
                runsAllSizes(),
                runLength(operation.isWrite() && metric == Metric.BANDWIDTH ? 5000 : 1000),
                queuePairs,
                bidirectional ? TestDirection.BOTH : reversed ? TestDirection.REVERSED : TestDirection.FORWARD,
                cmQps ? SetupMethod.CM_QPS : cmHandshake ? SetupMethod.CM_HANDSHAKE : SetupMethod.TCP,
                new DataCheck(verify, validate ? sendDepth : 0));
        if (verify) {
            test.verified(); // Throws now if --verify cannot be combined with the other flags.
        }
        return test;
    }

    private TestOperation operationOf(TestOperation family) {
        Flags.require(atomicType == null || family.isAtomic(), "-A is for atomic_bw and atomic_lat");
        Flags.require(!writeWithImmediate || family.isWrite(), "--write_with_imm is for write_bw and write_lat");
        Flags.require(!sendWithImmediate || family.isSend(), "--send_with_imm is for send_bw and send_lat");
        if (atomicType != null) {
            return Flags.oneOf("-A", atomicType, List.of(TestOperation.FETCH_AND_ADD, TestOperation.CMP_AND_SWAP));
        }
        return writeWithImmediate
                ? TestOperation.WRITE_IMMEDIATE
                : sendWithImmediate ? TestOperation.SEND_IMMEDIATE : family;
    }

    /** As in perftest, --run_infinitely overrides -a. */
    private boolean runsAllSizes() {
        return allSizes && !endless;
    }

    private Transport transport() {
        return Flags.oneOf("-c", transport, List.of(Transport.values()));
    }

    private int messageBytes(TestOperation operation, Metric metric) {
        String text = size;
        long bytes = operation.isAtomic() ? Long.BYTES : metric == Metric.LATENCY ? 2 : 65_536;
        if (text != null) {
            bytes = Flags.range("-s", Flags.bytes("-s", text), 1, TestParameters.MAX_MESSAGE_BYTES);
        }
        return runsAllSizes() ? TestParameters.LAST_OF_ALL_SIZES : (int) bytes;
    }

    /** As in perftest, -D overrides -n. */
    private RunLength runLength(long defaultIterations) {
        long count =
                iterations == null ? defaultIterations : Flags.range("-n", iterations, 1, RunLength.MAX_ITERATIONS);
        int duration = seconds == null ? RunLength.DEFAULT_SECONDS : Flags.range("-D", seconds, 1, Integer.MAX_VALUE);
        if (endless) {
            return new RunLength(RunLength.Limit.ENDLESS, count, duration, 0);
        }
        if (seconds == null) {
            return RunLength.counted(count);
        }
        int margin = marginSeconds == null ? duration / 4 : Flags.range("-f", marginSeconds, 0, Integer.MAX_VALUE);
        return new RunLength(RunLength.Limit.TIMED, count, duration, margin);
    }
}

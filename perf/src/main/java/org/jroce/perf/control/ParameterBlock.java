package org.jroce.perf.control;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import org.jroce.perf.plan.DataCheck;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.RunLength;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestDirection;
import org.jroce.perf.plan.TestOperation;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.plan.Tuning;
import org.jroce.verbs.Transport;

/** The test's parameters as perftest sends them from 6.28 on. It is a raw C structure, with numbers for its enums. */
final class ParameterBlock {
    /** A build without mlx5's extensions ends here. */
    static final int SHORT_LENGTH = 312;

    static final int LENGTH = 320;

    private static final int METHOD = 0;
    private static final int TRANSPORT = 4;
    private static final int VERB = 8;
    private static final int METRIC = 12;
    private static final int ATOMIC = 16;
    private static final int TIMED = 20;
    private static final int UNIT = 24;
    private static final int SIZE = 32;
    private static final int ITERATIONS = 40;
    private static final int QUEUE_PAIRS = 52;
    private static final int SECONDS = 56;
    private static final int RDMA_CM = 60;

    // The field at 64 is named after --write_with_imm, but perftest leaves it 0 and says so in the verb.
    private static final int NO_ENHANCED_REORDER = 68;
    private static final int DATA_VALIDATION = 76;

    /** From here on it is the sender's {@code ibv_device_attr}, in the sender's own byte order. */
    private static final int DEVICE = 80;

    private static final int MAX_OUTSTANDING_READS = 224;

    private static final int ALL_SIZES = 1;
    private static final int ENDLESS = 2;
    private static final List<Transport> TRANSPORTS = List.of(Transport.RC, Transport.UC, Transport.UD);

    private ParameterBlock() {}

    static byte[] of(TestParameters test, boolean gigabits, Tuning tuning, int length) {
        RunLength runLength = test.runLength();

        int verb = switch (test.operation()) {
            case SEND -> 0;
            case SEND_IMMEDIATE -> 1;
            case WRITE -> 2;
            case WRITE_IMMEDIATE -> 3;
            case READ -> 4;
            case FETCH_AND_ADD, CMP_AND_SWAP -> 5;
        };
        return ByteBuffer.allocate(length)
                .putInt(METHOD, test.allSizes() ? ALL_SIZES : test.isEndless() ? ENDLESS : 0)
                .putInt(TRANSPORT, TRANSPORTS.indexOf(test.transport()))
                .putInt(VERB, verb)
                .putInt(METRIC, bit(test.metric() == Metric.BANDWIDTH))
                .putInt(ATOMIC, bit(test.operation() == TestOperation.FETCH_AND_ADD))
                .putInt(TIMED, bit(test.isTimed()))
                .putInt(UNIT, bit(!gigabits))
                .putLong(SIZE, test.messageBytes())
                .putLong(ITERATIONS, test.isTimed() ? 0 : runLength.iterations())
                .putInt(QUEUE_PAIRS, test.queuePairs())
                .putInt(SECONDS, runLength.seconds())
                .putInt(RDMA_CM, bit(test.setup() != SetupMethod.TCP))
                .putInt(NO_ENHANCED_REORDER, bit(!tuning.enhancedReorder()))
                .putInt(DATA_VALIDATION, bit(test.validates()))
                .order(ByteOrder.LITTLE_ENDIAN)
                .putInt(MAX_OUTSTANDING_READS, tuning.outstandingReads())
                .array();
    }

    /** The answer to a compatible client. perftest requires every field to match, so its own fields are sent back. */
    static byte[] echo(byte[] theirs, byte[] own) {
        byte[] answer = own.clone();
        System.arraycopy(theirs, 0, answer, 0, DEVICE);
        return answer;
    }

    /** The block says nothing of -b, --reversed and -t, and does not tell -R from -z, so those are taken from us. */
    static TestParameters parse(byte[] record, TestParameters own) {
        ByteBuffer block = ByteBuffer.wrap(record);
        int transport = block.getInt(TRANSPORT);
        TestOperation operation = switch (block.getInt(VERB)) {
            case 0 -> TestOperation.SEND;
            case 1 -> TestOperation.SEND_IMMEDIATE;
            case 2 -> TestOperation.WRITE;
            case 3 -> TestOperation.WRITE_IMMEDIATE;
            case 4 -> TestOperation.READ;
            case 5 -> block.getInt(ATOMIC) == 0 ? TestOperation.CMP_AND_SWAP : TestOperation.FETCH_AND_ADD;
            default -> throw ControlChannel.malformed("a parameter block", Arrays.copyOf(record, SIZE));
        };
        if (transport < 0 || transport >= TRANSPORTS.size()) {
            throw new IllegalArgumentException("a transport other than RC, UC and UD");
        }
        int validationDepth = own.validates() ? own.checks().validationDepth() : Tuning.DEFAULT.sendDepth();
        RunLength.Limit limit = block.getInt(METHOD) == ENDLESS
                ? RunLength.Limit.ENDLESS
                : block.getInt(TIMED) == 0 ? RunLength.Limit.COUNTED : RunLength.Limit.TIMED;
        Metric metric = block.getInt(METRIC) == 0 ? Metric.LATENCY : Metric.BANDWIDTH;
        return new TestParameters(
                operation,
                metric,
                TRANSPORTS.get(transport),
                (int) Math.max(0, Math.min(block.getLong(SIZE), Integer.MAX_VALUE)),
                block.getInt(METHOD) == ALL_SIZES,
                new RunLength(limit, Math.max(1, block.getLong(ITERATIONS)), block.getInt(SECONDS), 0),
                block.getInt(QUEUE_PAIRS),
                own.bidirectional() && metric == Metric.LATENCY ? TestDirection.FORWARD : own.direction(),
                own.setup(),
                block.getInt(DATA_VALIDATION) == 0 ? DataCheck.NONE : new DataCheck(false, validationDepth));
    }

    static boolean sameSettings(byte[] one, byte[] other) {
        return Arrays.equals(one, 0, UNIT + Integer.BYTES, other, 0, UNIT + Integer.BYTES)
                && Arrays.equals(one, SIZE, DEVICE, other, SIZE, DEVICE);
    }

    static boolean reportsGigabits(byte[] record) {
        return ByteBuffer.wrap(record).getInt(UNIT) == 0;
    }

    private static int bit(boolean set) {
        return set ? 1 : 0;
    }
}

package org.jroce.perf.report;

import java.net.InetAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jroce.perf.plan.Metric;
import org.jroce.perf.plan.Plan;
import org.jroce.perf.plan.SetupMethod;
import org.jroce.perf.plan.TestParameters;
import org.jroce.perf.traffic.Layout;

/**
 * The test as it is really run once both ends have agreed: what perftest prints above its table.
 *
 * @param peer which program is at the other end
 * @param gidIndex the index of the address in the device's address list
 */
public record TestInfo(
        Plan plan,
        String device,
        List<String> dataPathOfEngines,
        InetAddress address,
        int gidIndex,
        Layout layout,
        int pathMtuBytes,
        int hopLimit,
        String peer,
        InetAddress peerAddress) {
    String dataPath() {
        return dataPathOfEngines.stream().distinct().collect(Collectors.joining(" and "));
    }

    /** The title line of perftest's output. */
    String title() {
        TestParameters test = layout.test();
        String operation = switch (test.operation()) {
            case SEND -> "Send";
            case SEND_IMMEDIATE -> "Send_imm";
            case WRITE -> "RDMA_Write";
            case WRITE_IMMEDIATE -> "RDMA_Write_imm";
            case READ -> "RDMA_Read";
            case FETCH_AND_ADD, CMP_AND_SWAP -> "Atomic " + test.operation();
        };
        return operation
                + (test.bidirectional() ? " Bidirectional" : "")
                + (layout.postList() > 1 ? " Post List" : "")
                + (test.metric() == Metric.BANDWIDTH ? " BW" : " Latency")
                + " Test";
    }

    /** The JSON's {@code test_info} object. Stock perftest has more keys, and leaves out some that do not apply. */
    Map<String, Object> toJson(boolean stock) {
        TestParameters test = layout.test();
        boolean reads = test.operation().isReadOrAtomic();
        Map<String, Object> info = new LinkedHashMap<>();
        info.put("test", title().replace(' ', '_'));
        info.put("Dual_port", "OFF");
        info.put("Device", device);
        info.put("Number_of_qps", test.queuePairs());
        info.put("Transport_type", "IB");
        info.put("Connection_type", test.transport().name());
        info.put("Using_SRQ", sharedReceives());
        putIf(stock, info, "PCIe_relax_order", "Unsupported");
        putIf(stock, info, "ibv_wr_API", "OFF");
        putIf(!stock || showsSendDepth(), info, "TX_depth", layout.sendDepth());
        putIf(stock && layout.postList() > 1, info, "Post_List", layout.postList());
        putIf(!stock || showsReceiveDepth(), info, "RX_depth", layout.receiveDepth());
        putIf(!stock || test.metric() == Metric.BANDWIDTH, info, "CQ_Moderation", layout.completionInterval());
        info.put("Mtu", pathMtuBytes);
        info.put("Link_type", "Ethernet");
        putIf(stock, info, "GID_index", gidIndex);
        putIf(!stock || !reads, info, "Max_inline_data", layout.inlineBytes());
        putIf(!stock || reads, info, "Outstand_reads", layout.tuning().outstandingReads());
        info.put("rdma_cm_QPs", cmQps());
        info.put("Data_ex_method", exchangeMethod());
        putIf(stock && showsTos(), info, "TOS", plan.path().trafficClass());
        return info;
    }

    private static void putIf(boolean shown, Map<String, Object> info, String key, Object value) {
        if (shown) {
            info.put(key, value);
        }
    }

    String sharedReceives() {
        return layout.tuning().sharedReceiveQueue() ? "ON" : "OFF";
    }

    String cmQps() {
        return layout.test().setup() == SetupMethod.CM_QPS ? "ON" : "OFF";
    }

    String exchangeMethod() {
        return layout.test().setup() == SetupMethod.TCP ? "Ethernet" : "rdma_cm";
    }

    /** In a ping-pong perftest shows only the client's send queue, and only the server's receive queue. */
    boolean showsSendDepth() {
        return plan.isRequester() || plan.test().bidirectional();
    }

    boolean showsReceiveDepth() {
        return layout.receiveDepth() > 0 && (!plan.isRequester() || plan.test().bidirectional());
    }

    boolean showsTos() {
        return plan.test().setup() == SetupMethod.CM_QPS && plan.path().trafficClass() != 0;
    }
}

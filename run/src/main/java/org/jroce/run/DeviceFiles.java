package org.jroce.run;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import org.jroce.core.address.Gid;
import org.jroce.core.observe.Counter;
import org.jroce.linux.net.RdmaDevice;

/**
 * What Linux shows of an RDMA device under {@code /sys/class} and {@code /dev}, as ordinary files in the service's
 * folder. The audit library leads programs there, and first asks for an {@link #update}. An unused device so writes
 * nothing.
 */
final class DeviceFiles {
    private static final String DEVICE = "sys/class/infiniband/" + RdmaDevice.OWN_NAME + "/";
    private static final String PORT = DEVICE + "ports/1/";
    private static final String VERBS = "sys/class/infiniband_verbs/";

    /** InfiniBand counts data in words. */
    private static final int WORD_BYTES = 4;

    private final Path root;
    private final SharedDevice device;
    private Map<String, FileContent> written = Map.of();

    private record FileContent(String textOrTarget, boolean isLink) {}

    DeviceFiles(Path root, SharedDevice device) {
        this.root = root;
        this.device = device;
    }

    /** Each file changes in one step, so that a reader never finds it empty. */
    void update() throws IOException {
        Map<String, FileContent> files = describe();
        for (String name : written.keySet()) {
            if (!files.containsKey(name)) {
                Files.deleteIfExists(root.resolve(name));
            }
        }
        for (Map.Entry<String, FileContent> file : files.entrySet()) {
            if (!file.getValue().equals(written.get(file.getKey()))) {
                replace(root.resolve(file.getKey()), file.getValue());
            }
        }
        written = files;
    }

    private void replace(Path file, FileContent content) throws IOException {
        Path draft = root.resolve("draft");
        Files.deleteIfExists(draft);
        if (content.isLink) {
            Files.createSymbolicLink(draft, Path.of(content.textOrTarget));
        } else {
            Files.writeString(draft, content.textOrTarget + "\n");
        }
        Files.createDirectories(file.getParent());
        Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }

    private Map<String, FileContent> describe() {
        Map<String, Object> texts = new HashMap<>();
        describeDevice(texts);
        describeGids(texts);
        describeCounters(texts);
        Map<String, FileContent> files = new HashMap<>();
        texts.forEach((name, text) -> files.put(name, new FileContent(text.toString(), false)));
        String interfaceName = device.port.interfaceName();
        files.put(DEVICE + "device/net/" + interfaceName, new FileContent("/sys/class/net/" + interfaceName, true));
        // Programs check only that these are character devices, since the library does the talking.
        files.put("dev/infiniband/uverbs0", new FileContent("/dev/null", true));
        files.put("dev/infiniband/rdma_cm", new FileContent("/dev/null", true));
        return files;
    }

    private void describeDevice(Map<String, Object> texts) {
        Replies.DeviceAttributes attributes = device.describe();
        String guid = inGroupsOfFour(attributes.guid());
        texts.put(VERBS + "abi_version", 6);
        texts.put(VERBS + "uverbs0/abi_version", 1);
        texts.put(VERBS + "uverbs0/ibdev", RdmaDevice.OWN_NAME);
        texts.put(DEVICE + "node_type", "1: CA");
        texts.put(DEVICE + "node_desc", "jroce");
        texts.put(DEVICE + "node_guid", guid);
        texts.put(DEVICE + "sys_image_guid", guid);
        texts.put(DEVICE + "fw_ver", "0.0.0");
        texts.put(DEVICE + "device/numa_node", -1);
        texts.put(PORT + "state", attributes.isUp() ? "4: ACTIVE" : "1: DOWN");
        texts.put(PORT + "phys_state", attributes.isUp() ? "5: LinkUp" : "3: Disabled");
        texts.put(PORT + "link_layer", "Ethernet");
        texts.put(PORT + "rate", PortSpeed.covering(device.port.speedBps()).inSysfs);
        texts.put(PORT + "cap_mask", "0x04010000");
        texts.put(PORT + "lid", "0x0");
        texts.put(PORT + "lid_mask_count", 0);
        texts.put(PORT + "sm_lid", "0x0");
        texts.put(PORT + "sm_sl", 0);
        texts.put(PORT + "pkeys/0", "0xffff");
    }

    private void describeGids(Map<String, Object> texts) {
        for (int index = 0; index < device.gids.size(); index++) {
            Gid gid = device.gids.get(index);
            texts.put(PORT + "gids/" + index, inGroupsOfFour(gid.high()) + ":" + inGroupsOfFour(gid.low()));
            if (!gid.equals(GidTable.EMPTY)) {
                texts.put(PORT + "gid_attrs/types/" + index, "RoCE v2");
                texts.put(PORT + "gid_attrs/ndevs/" + index, device.port.interfaceName());
            }
        }
    }

    private void describeCounters(Map<String, Object> texts) {
        Map<String, Long> counters = device.api.counters();
        counters.forEach((name, value) -> texts.put(PORT + "hw_counters/" + name, value));
        Map.of(
                        "port_xmit_packets", Counter.TX_PACKETS,
                        "port_rcv_packets", Counter.RX_PACKETS,
                        "port_xmit_data", Counter.TX_BYTES,
                        "port_rcv_data", Counter.RX_BYTES,
                        "port_xmit_discards", Counter.TX_LINK_DOWN_DISCARDS,
                        "port_rcv_errors", Counter.RX_ICRC_ENCAPSULATED,
                        "link_downed", Counter.LINK_DOWNED)
                .forEach((name, counter) -> texts.put(
                        PORT + "counters/" + name,
                        counters.getOrDefault(counter.label(), 0L) / (name.endsWith("_data") ? WORD_BYTES : 1)));
    }

    private static String inGroupsOfFour(long bits) {
        return HexFormat.of().toHexDigits(bits).replaceAll("(....)(?!$)", "$1:");
    }
}

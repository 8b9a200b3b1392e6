package org.jroce.qp;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntPredicate;
import java.util.stream.Collectors;
import org.agrona.CloseHelper;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.linux.net.HostInterface;
import org.jroce.linux.packet.PromiscuousPort;
import org.jspecify.annotations.Nullable;

/**
 * Looks at every frame that reaches an interface, as tcpdump would. A device never sees a frame with a wrong address,
 * port or QP number, because its filter in the kernel drops those.
 */
public final class FrameWatch implements AutoCloseable {
    private static final int BATCH_FRAMES = 4096;

    private final HostInterface hostInterface;
    private @Nullable PromiscuousPort port;
    private final Map<String, WrongField> firstByField = new LinkedHashMap<>();
    private @Nullable FieldCheck check;
    private IntPredicate isOldQpn = qpn -> false;
    private long frames;

    public FrameWatch(String interfaceName) {
        this.hostInterface = HostInterface.usable(interfaceName);
        this.port = new PromiscuousPort(hostInterface);
    }

    public MacAddress ownMac() {
        return hostInterface.mac();
    }

    /**
     * Forgets all that has come so far, whether or not it was looked at.
     *
     * @param isOldQpn true for the QPs of earlier connections, whose late packets are no mistake
     */
    public void clear(IntPredicate isOldQpn) {
        this.isOldQpn = isOldQpn;
        check = null;
        poll(wrong -> {});
        firstByField.clear();
        frames = 0;
    }

    /** @param vlanId that of the tag that the QP adds, or 0 */
    public void expect(OwnQp own, Gid peer, QpNumbers theirs, int vlanId) {
        // A VLAN interface has taken its tag off already.
        check = new FieldCheck(own, peer, theirs, hostInterface.vlanId() == 0 ? vlanId : 0, isOldQpn);
    }

    /** Looks at the frames that wait, and tells of each field the first time that it is wrong. */
    public void poll(Consumer<WrongField> listener) {
        frames += port == null
                ? 0
                : port.receive(
                        frame -> {
                            if (check != null) {
                                check.of(frame)
                                        .filter(wrong -> firstByField.putIfAbsent(wrong.field(), wrong) == null)
                                        .ifPresent(listener);
                            }
                        },
                        BATCH_FRAMES);
    }

    /** How many it has looked at. */
    long frames() {
        return frames;
    }

    /** Frames that may be other traffic count only while no RoCE packet is wrong. */
    public List<WrongField> wrongFields() {
        List<WrongField> ofRoce =
                firstByField.values().stream().filter(WrongField::isRoce).toList();
        return ofRoce.isEmpty() ? List.copyOf(firstByField.values()) : ofRoce;
    }

    Optional<String> lastResponse() {
        return check == null ? Optional.empty() : check.lastResponse();
    }

    /** Why no packet of the peer's was accepted, as far as the frames show. */
    public String explainSilence() {
        return firstByField.isEmpty()
                ? "No wrong frame reached " + hostInterface.name()
                        + " either. Check that the peer runs, and that its numbers and its MAC address are right"
                : "Its frames have a "
                        + wrongFields().stream().map(Object::toString).collect(Collectors.joining("\nand a "));
    }

    /** What it has found stays readable. */
    @Override
    public void close() {
        CloseHelper.close(port);
        port = null;
    }
}

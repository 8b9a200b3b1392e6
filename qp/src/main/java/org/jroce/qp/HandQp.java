package org.jroce.qp;

import static java.util.Objects.requireNonNull;

import java.security.SecureRandom;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import java.util.Optional;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Service;
import org.jroce.perf.plan.Addresses;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Access;
import org.jroce.verbs.AddressHandle;
import org.jroce.verbs.Completion;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.CompletionQueue;
import org.jroce.verbs.Device;
import org.jroce.verbs.DeviceException;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.QueuePairOptions;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Transport;
import org.jspecify.annotations.Nullable;

/** A QP and its region, with the numbers that the user gave. It uses only the public API. */
final class HandQp {
    private static final int USUAL_QKEY = 0x1111_1111;
    private static final int GRH_BYTES = 40;
    private static final int SEND_DEPTH = 128;
    private static final int READS_OF_PEER = 128;
    private static final long USUAL_ADDRESS = 0x1000_0000L;

    final QueuePair qp;
    final MemoryRegion region;
    final OwnQp numbers;

    private final QpPlan plan;
    private final Console console;
    private final ProtectionDomain domain;
    private final CompletionQueue completions;
    private final Inbox inbox;
    private final Deque<Transfer> transfers = new ArrayDeque<>();
    private final Completion completion = new Completion();
    private final SendRequest request = new SendRequest();
    private QpNumbers theirs = QpNumbers.NONE;
    private @Nullable AddressHandle host;

    HandQp(QpPlan plan, Device device, MacAddress mac, Console console) {
        this.plan = plan;
        this.console = console;
        this.domain = device.createProtectionDomain();
        QpNumbers own = plan.own();
        int sizeBytes = plan.region().sizeBytes();
        this.region = domain.allocateAt(
                Objects.requireNonNullElse(own.va(), USUAL_ADDRESS),
                Objects.requireNonNullElseGet(own.rkey(), new SecureRandom()::nextInt),
                sizeBytes,
                Access.LOCAL_WRITE,
                Access.REMOTE_WRITE,
                Access.REMOTE_READ,
                Access.REMOTE_ATOMIC);
        Optional.ofNullable(plan.region().load())
                .ifPresent(content -> region.buffer().put(content.load()));

        boolean isDatagram = plan.transport() == Transport.UD;
        int chosenBytes = plan.transfers().messageBytes();
        if (isDatagram && chosenBytes > device.pathMtu()) {
            throw new IllegalArgumentException("-s: a datagram holds at most the path MTU, " + device.pathMtu());
        }
        int messageBytes = chosenBytes > 0 ? chosenBytes : isDatagram ? device.pathMtu() : Content.MAX_BYTES;
        this.inbox = isDatagram
                ? new Inbox(domain, region, GRH_BYTES, device.pathMtu())
                : new Inbox(domain, region, 0, chosenBytes > 0 ? chosenBytes : sizeBytes);
        addTransfer(CompletionKind.WRITE, plan.transfers().write(), messageBytes);
        addTransfer(CompletionKind.SEND, plan.transfers().send(), messageBytes);
        addTransfer(CompletionKind.READ, plan.transfers().read(), messageBytes);

        this.completions = device.createCompletionQueue(SEND_DEPTH + inbox.depth());
        QueuePairOptions.Builder options = QueuePairOptions.builder(completions)
                .transport(plan.transport())
                .sendDepth(SEND_DEPTH)
                .receiveDepth(inbox.depth())
                .address(Addresses.toReach(plan.peer(), device, plan.path()));
        Optional.ofNullable(own.qpn()).ifPresent(options::number);
        Optional.ofNullable(own.psn()).ifPresent(options::firstPsn);
        this.qp = domain.createQueuePair(options.build());
        this.numbers = new OwnQp(
                Gid.of(qp.endpoint().address()),
                mac,
                Service.valueOf(plan.transport().name()),
                device.pathMtu(),
                qp.endpoint().queuePairNumber(),
                qp.endpoint().firstPsn(),
                Objects.requireNonNullElse(own.qkey(), USUAL_QKEY),
                new OwnQp.OwnRegion(region.remoteKey(), region.address(), sizeBytes));
    }

    private void addTransfer(CompletionKind kind, @Nullable Content content, int messageBytes) {
        if (content != null) {
            transfers.add(new Transfer(kind, content, messageBytes, domain));
        }
    }

    void connect(QpNumbers peerNumbers) {
        theirs = peerNumbers;
        PathOptions.Builder path = plan.path().pathBuilderOf(0);
        Optional.ofNullable(theirs.mac()).map(MacAddress::toString).ifPresent(path::destinationMac);
        try {
            if (plan.transport() == Transport.UD) {
                qp.bind(numbers.qkey());
                host = transfers.isEmpty()
                        ? null
                        : domain.createAddressHandle(qp.endpoint().address(), plan.peer(), path.build());
            } else {
                // A simple core serves one READ at a time.
                qp.connect(
                        new Endpoint(plan.peer(), requireNonNull(theirs.qpn()), requireNonNull(theirs.psn())),
                        plan.path()
                                .optionsOf(0)
                                .path(path.build())
                                .initiatorDepth(1)
                                .responderResources(READS_OF_PEER)
                                .build());
            }
        } catch (DeviceException e) {
            throw new RunFailure(e.getMessage() + QpNumbers.ADVICE_WITHOUT_ARP, e);
        }
        inbox.postAll(qp);
    }

    /** The first of this end's transfers that has not finished. */
    Optional<Transfer> unfinished() {
        return Optional.ofNullable(transfers.peekFirst());
    }

    /** Posts what there is room for. A transfer begins when the one before it has ended. */
    void post() {
        unfinished().ifPresent(transfer -> transfer.post(qp, offset -> startRequest(transfer.kind, offset)));
    }

    private SendRequest startRequest(CompletionKind kind, long offset) {
        if (kind == CompletionKind.READ) {
            return request.read(requireNonNull(theirs.va()) + offset, requireNonNull(theirs.rkey()));
        }
        if (kind == CompletionKind.WRITE) {
            request.write(requireNonNull(theirs.va()) + offset, requireNonNull(theirs.rkey()));
        } else if (host == null) {
            request.send();
        } else {
            request.sendTo(
                    host, requireNonNull(theirs.qpn()), Objects.requireNonNullElse(theirs.qkey(), numbers.qkey()));
        }
        Integer immediate = plan.transfers().immediate();
        return immediate == null ? request : request.immediate(immediate);
    }

    /** Runs the device until something completes or the time is over, and handles all that has completed. */
    void run(Duration time) throws InterruptedException {
        int left = SEND_DEPTH + inbox.depth();
        for (boolean has = completions.await(completion, time); has; has = --left > 0 && completions.poll(completion)) {
            if (completion.kind() == CompletionKind.RECEIVE || completion.kind() == CompletionKind.RECEIVE_WRITE) {
                if (completion.isSuccess() && completion.hasImmediate()) {
                    console.notice(String.format("received immediate data 0x%08x", completion.immediate()));
                }
                inbox.onReceived(completion);
            } else if (completion.isSuccess() && transfers.getFirst().onCompleted()) {
                console.notice(transfers.removeFirst().finish());
            }
        }
    }
}

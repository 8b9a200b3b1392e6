package org.jroce.transport.engine;

import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.Agent;
import org.agrona.concurrent.MessageHandler;
import org.agrona.concurrent.NanoClock;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.ringbuffer.ManyToOneRingBuffer;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.jroce.cc.Pacer;
import org.jroce.core.link.Link;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.observe.Probe;
import org.jroce.core.observe.TraceListener;
import org.jroce.core.units.Time;
import org.jroce.core.wire.Frame;
import org.jroce.core.wire.GsoBatch;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.transport.cm.CmHost;
import org.jroce.transport.cm.ConnectionManager;
import org.jroce.transport.memory.RegionTable;
import org.jroce.transport.qp.AddressVector;
import org.jroce.transport.qp.Nic;
import org.jroce.transport.qp.NicSettings;
import org.jroce.transport.qp.QpConfig;
import org.jroce.transport.qp.QpContext;
import org.jroce.transport.queue.Handles;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.ReceiveQueue;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.schedule.SendWindows;
import org.jroce.transport.schedule.Timers;
import org.jroce.transport.schedule.Transmitter;
import org.jroce.transport.unreliable.MulticastGroups;
import org.jspecify.annotations.Nullable;

/**
 * One NIC. Work requests, frames and the time go in; frames, completions and the next deadline come out.
 *
 * <p>One thread owns it and calls every method, be it the device's own, the application's or a simulator's. Other
 * threads only write to the ring of {@link #posts} and read from completion rings.
 */
public final class Engine implements Agent {
    /** Small, because an ACK or CNP waits while a batch goes through the kernel, at some 5 us a frame. */
    private static final int SEND_BATCH = 16;

    private static final int RECEIVE_BATCH = 64;
    private static final int POST_RING_BYTES = 1 << 16;

    /** A link gives no sign when it has room again. */
    private static final long FULL_LINK_RETRY_NS = 20 * Time.MICROSECOND_NS;

    private final Link link;
    private final NanoClock clock;
    private final Nic nic;
    private final QpTable qps;
    private final Handles<ReceiveQueue> sharedReceiveQueues = new Handles<>();
    private final MulticastGroups multicastGroups = new MulticastGroups();
    private final Transmitter transmitter;
    private final Receiver receiver;
    private final FlowControl flowControl;

    private final AtomicLong busyPasses = new AtomicLong();
    private final StallMeter stalls = new StallMeter();
    private final @Nullable RingBuffer posts;
    private final MessageHandler postHandler = this::post;
    private final Consumer<Frame> frameHandler;

    private final @Nullable ExternalPosts externalPosts;
    private final @Nullable ConnectionManager connectionManager;
    private final boolean postsDuringPass;
    private final boolean repliesBeforeAcks;

    private long nowNs;
    private boolean linkIsFull;

    public Engine(
            NicSettings settings,
            PfcSettings pfc,
            EngineMode mode,
            Link link,
            QpnRange qpns,
            NanoClock clock,
            RandomGenerator random,
            @Nullable TraceListener listener) {
        this.link = link;
        this.clock = clock;
        this.nic = new Nic(settings, link, clock, new Probe(clock, listener), random);
        this.qps = new QpTable(qpns, random);
        Pacer linePacer = new Pacer(settings.pacerSlackNs());
        if (settings.paceToLineRate()) {
            linePacer.setRate(settings.lineRateBps(), clock.nanoTime());
        }
        this.transmitter = new Transmitter(link, linePacer);
        this.posts = mode.hasPostRing()
                ? new ManyToOneRingBuffer(new UnsafeBuffer(
                        ByteBuffer.allocateDirect(POST_RING_BYTES + RingBufferDescriptor.TRAILER_LENGTH)))
                : null;
        this.postsDuringPass = mode.postsDuringPass();
        this.repliesBeforeAcks = mode.repliesBeforeAcks();
        this.externalPosts = mode.externalPosts();
        CmHost cmHost = mode.cmHost();
        this.connectionManager = cmHost == null ? null : new ConnectionManager(nic, cmHost, qpns.first(), random);
        this.flowControl = new FlowControl(pfc, link, nic);
        this.receiver =
                new Receiver(qps, multicastGroups, nic.probe(), flowControl, connectionManager, link.carriesPayload());
        this.frameHandler = this::onFrame;
    }

    /** One pass. Frames come before timers, so that an ACK that is waiting here is not taken for lost. */
    @Override
    public int doWork() {
        nowNs = clock.nanoTime();
        stalls.onPass(nowNs);
        int work = takePosts();
        if (repliesBeforeAcks) {
            work += flowControl.beforeSending(nowNs) + nic.scheduler().serveData(transmitter, nowNs) + send();
        }
        work += link.receive(frameHandler, RECEIVE_BATCH);
        work += nic.timers().expire(nowNs);
        if (!repliesBeforeAcks) {
            work += flowControl.beforeSending(nowNs) + send();
        }
        failQpsOfOverrunQueues();
        if (externalPosts != null) {
            externalPosts.afterPass();
        }
        if (work > 0) {
            busyPasses.setRelease(busyPasses.getPlain() + 1);
        }
        return work;
    }

    private int takePosts() {
        return (posts == null ? 0 : posts.read(postHandler)) + (externalPosts == null ? 0 : externalPosts.takePosts());
    }

    /** One read of a ring stops where the ring wraps, so it takes two to reach all that has been posted. */
    private void catchUpWithPosts() {
        takePosts();
        takePosts();
    }

    /** A receive that was posted before the peer sent must be found, even if both happened during this pass. */
    private void onFrame(Frame frame) {
        if (postsDuringPass) {
            catchUpWithPosts();
        }
        receiver.onFrame(frame, nowNs);
    }

    private int send() {
        int work = nic.scheduler().serve(transmitter, link.usesGso() ? GsoBatch.MAX_PACKETS : SEND_BATCH, nowNs);
        linkIsFull = !link.flush(nowNs);
        return work;
    }

    /** How many passes have found work. Any thread may ask. */
    public long busyPasses() {
        return busyPasses.getAcquire();
    }

    /** Waits on the link, for a driver that has found nothing to do. */
    public void sleep(long timeoutNs) {
        long startNs = clock.nanoTime();
        if (externalPosts == null || externalPosts.beforeSleep()) {
            link.await(timeoutNs);
        }
        if (externalPosts != null) {
            externalPosts.afterSleep();
        }
        stalls.onSlept(Math.min(timeoutNs, clock.nanoTime() - startNs));
    }

    public StallMeter stalls() {
        return stalls;
    }

    public ConnectionManager connectionManager() {
        return requireNonNull(connectionManager, "this engine has no connection manager");
    }

    public void forEachQueuePair(Consumer<QpContext> action) {
        qps.forEach(action);
    }

    /** When the next pass is needed, if no frame and no work request comes first. It may have passed already. */
    public long nextDeadlineNs() {
        long sendNs = Math.min(flowControl.nextDeadlineNs(), link.nextDeadlineNs());
        if (linkIsFull) {
            sendNs = nowNs + FULL_LINK_RETRY_NS;
        } else if (!nic.scheduler().isIdle()) {
            sendNs = Math.min(sendNs, transmitter.releaseNs());
        }
        return Math.min(sendNs, nic.timers().nextDeadlineNs());
    }

    /** The ring of {@link PostRecord}s. */
    public RingBuffer posts() {
        return requireNonNull(posts, "this engine has no ring of posts");
    }

    /** Takes in all that was posted so far, so that a control call comes after it. */
    public void drainPosts() {
        RingBuffer ring = posts();
        long end = ring.producerPosition();
        while (ring.consumerPosition() < end) {
            ring.read(postHandler);
        }
    }

    public QpContext createQueuePair(QpConfig config) {
        return createQueuePair(nextFreeQpn(), config);
    }

    /** The same number comes again only after all the others, so a QP may be given it later. */
    public int nextFreeQpn() {
        return qps.nextFreeQpn();
    }

    /** The number may be outside the device's range, if the link passes its packets. */
    public QpContext createQueuePair(int qpn, QpConfig config) {
        return qps.create(nic, qpn, config);
    }

    public void destroy(QpContext qp) {
        qp.toReset();
        qps.remove(qp);
    }

    public RegionTable regions() {
        return nic.regions();
    }

    public Handles<ReceiveQueue> sharedReceiveQueues() {
        return sharedReceiveQueues;
    }

    public MulticastGroups multicastGroups() {
        return multicastGroups;
    }

    /** Returns the number by which work requests name it. */
    public int addAddressVector(int protectionDomain, Route route, int trafficClass) {
        int sentClass = nic.trafficClassOf(Service.UD, route, trafficClass);
        return addressVectors().add(new AddressVector(protectionDomain, route, sentClass));
    }

    public NicSettings settings() {
        return nic.settings();
    }

    public Handles<AddressVector> addressVectors() {
        return nic.addressVectors();
    }

    public void onPortState(boolean isUp) {
        nic.onPortState(isUp);
    }

    public Timers timers() {
        return nic.timers();
    }

    public SendWindows sendWindows() {
        return nic.windows();
    }

    public Probe probe() {
        return nic.probe();
    }

    public Counters counters() {
        flowControl.updateCounters(clock.nanoTime());
        return nic.counters();
    }

    /** How long PFC has held this priority back, in all. */
    public long pausedNs(int priority) {
        return flowControl.pausedNs(priority, clock.nanoTime());
    }

    public Link link() {
        return link;
    }

    public long clockNs() {
        return clock.nanoTime();
    }

    @Override
    public String roleName() {
        return "jroce-engine";
    }

    @Override
    public void onClose() {
        try (link) {
            // What the connection manager said as the connections were closed still leaves.
            while (nic.scheduler().serve(transmitter, SEND_BATCH, clock.nanoTime()) > 0) {
                link.flush(clock.nanoTime());
            }
        }
    }

    /** Takes one {@link PostRecord}. */
    public void post(int type, DirectBuffer record, int index, int length) {
        if (length < PostRecord.HEADER_LENGTH) {
            return;
        }
        int number = record.getInt(index + PostRecord.QPN);
        if (type == PostRecord.TYPE_SRQ) {
            ReceiveQueue shared = sharedReceiveQueues.find(number);
            if (shared != null && !shared.requests().add(Verb.RECEIVE, record, index, length)) {
                shared.requests().discardPost();
                nic.probe().count(Counter.DISCARDED_WORK_REQUESTS);
            }
        } else {
            QpContext qp = qps.find(number);
            if (qp != null) {
                qp.post(record, index, length);
            }
        }
    }

    /** Done between passes, since a QP cannot be failed in the middle of completing a request. */
    private void failQpsOfOverrunQueues() {
        // Failing a QP flushes its queues, which may overrun another CQ.
        while (nic.takeCqOverrun()) {
            qps.forEach(QpContext::checkCompletionQueues);
        }
    }
}

package org.jroce.transport.cm;

import org.jroce.core.cm.CmMessage;
import org.jroce.core.cm.IpCmHeader;
import org.jroce.core.cm.Mad;
import org.jroce.core.cm.PrivateData;
import org.jroce.core.cm.RejectReason;
import org.jroce.core.cm.Req;
import org.jroce.core.cm.ServiceId;
import org.jroce.core.observe.Counter;
import org.jroce.core.observe.Counters;
import org.jroce.core.units.TimeoutCode;
import org.jroce.core.units.Units;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.transport.schedule.Timer;
import org.jspecify.annotations.Nullable;

/**
 * One exchange with another connection manager, named by our communication ID. Any thread may read its state, and once
 * that has moved on, what the peer said.
 */
public abstract sealed class CmId permits CmConnection, CmLookup {
    /** What a peer that we cannot answer yet is asked to wait: 69 s, as Linux asks. */
    static final int SERVICE_TIMEOUT_CODE = 24;

    final CmContext context;
    final int localId;
    final Route route;
    final long serviceId;

    int remoteId = CmMessage.NO_ID;
    int trafficClass;
    long transactionId;
    Req.Retransmission retransmission = new Req.Retransmission(0, 0);
    int peerPort;
    int peerQpn;
    PrivateData peerData = PrivateData.NONE;

    /** The answer to send again if the request is repeated after this ID has closed. */
    @Nullable
    CmMessage finalAnswer;

    /** Null at the active end. */
    CmTable.@Nullable RequestName requestName;

    private final Timer timer;
    private @Nullable CmMessage unanswered;
    private int retriesLeft;
    private @Nullable Counters deviceAtFirstRetry;
    private @Nullable CmFailure failure;
    private Runnable watcher = () -> {};
    private volatile CmState state;

    CmId(CmContext context, Route route, long serviceId, CmState state) {
        this.context = context;
        this.route = route;
        this.serviceId = serviceId;
        this.state = state;
        this.timer = new Timer(context.timers, this::onTimeout);
        this.peerPort = ServiceId.port(serviceId);
        this.localId = context.table.add(this);
    }

    public abstract Service service();

    /** Turns the peer's request down. */
    public abstract void reject(PrivateData privateData);

    /** Ends it from any state, and tells the peer if it needs to know. */
    public abstract void disconnect();

    abstract void onMessage(Mad mad);

    /** Our answer was lost, or is late. */
    abstract void onRepeatedRequest();

    abstract void onNoAnswer(CmFailure failure);

    /** Has the engine's thread run this after each change of state. */
    public final void watch(Runnable watcher) {
        this.watcher = watcher;
    }

    public final int trafficClass() {
        return trafficClass;
    }

    public final CmState state() {
        return state;
    }

    /** Null unless it closed without ever being established. */
    public final @Nullable CmFailure failure() {
        return state == CmState.CLOSED ? failure : null;
    }

    public final Route route() {
        return route;
    }

    public final int peerPort() {
        return peerPort;
    }

    public final int peerQpn() {
        return peerQpn;
    }

    public final PrivateData peerData() {
        return peerData;
    }

    /** Takes note of the request that began it. */
    final void onRequest(Mad mad, IpCmHeader addresses, PrivateData privateData) {
        remoteId = mad.message().senderId();
        transactionId = mad.transactionId();
        peerPort = addresses.sourcePort();
        peerData = IpCmHeader.applicationPart(privateData);
        requestName = new CmTable.RequestName(route.remoteGid(), mad);
        context.table.addRequest(requestName, this);
    }

    /** The private data of the request that begins it. */
    final PrivateData withAddresses(ConnectionParameters parameters) {
        int sourcePort = parameters.sourcePort() == 0 ? context.newSourcePort() : parameters.sourcePort();
        return new IpCmHeader(route.localGid(), sourcePort, route.remoteGid()).followedBy(parameters.privateData());
    }

    final void enter(CmState next) {
        timer.cancel();
        unanswered = null;
        deviceAtFirstRetry = null;
        state = next;
        if (next == CmState.CLOSED) {
            context.table.remove(this);
        }
        watcher.run();
    }

    final void fail(CmFailure cause) {
        failure = cause;
        enter(CmState.CLOSED);
    }

    final CmFailure refusal(int reason, PrivateData privateData) {
        return new CmFailure(this + " refused the connection: " + RejectReason.describe(reason), reason, privateData);
    }

    final void send(CmMessage message) {
        context.qp1.send(route, trafficClass, new Mad(transactionId, message));
    }

    /** The answer ends the resending, by moving to another state. */
    final void sendUntilAnswered(CmMessage message) {
        unanswered = message;
        retriesLeft = retransmission.retries();
        send(message);
        waitForAnswer(0);
    }

    final void waitForAnswer(long extraNs) {
        timer.arm(context.clock.nanoTime() + TimeoutCode.toNs(retransmission.timeoutCode()) + extraNs);
    }

    final void repeatUnanswered() {
        if (unanswered != null) {
            context.probe.count(Counter.CM_RETRANSMITS);
            send(unanswered);
        }
    }

    private void onTimeout() {
        Counters device = context.nic.counters();
        if (deviceAtFirstRetry == null) {
            deviceAtFirstRetry = new Counters();
            deviceAtFirstRetry.copyFrom(device);
        }
        if (retriesLeft-- > 0) {
            repeatUnanswered();
            waitForAnswer(0);
        } else {
            onNoAnswer(CmFailure.local(this + " did not answer over RDMA CM in " + (retransmission.retries() + 1)
                    + " attempts, " + Units.formatTime(TimeoutCode.toNs(retransmission.timeoutCode()))
                    + " apart. Dropped on this device meanwhile: "
                    + device.since(deviceAtFirstRetry).describeDrops()
                    + ". The cause is not known: check for a RoCEv2 device on that address,"
                    + " and for a firewall on UDP 4791"));
        }
    }

    @Override
    public final String toString() {
        return route.remoteGid() + " port " + peerPort;
    }
}

package org.jroce.run;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.agrona.concurrent.ringbuffer.RingBuffer;
import org.jroce.core.address.Gid;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.linux.sys.Struct;
import org.jroce.transport.memory.Region;
import org.jroce.transport.memory.Rights;
import org.jroce.transport.qp.QpConnection;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Verb;
import org.jroce.transport.rc.RequesterPolicy;
import org.jroce.transport.rc.ResponderPolicy;
import org.jroce.verbs.DeviceOptions;
import org.jroce.verbs.internal.core.Context;
import org.jroce.verbs.internal.core.Mr;
import org.jroce.verbs.internal.core.Pd;
import org.jroce.verbs.internal.core.QpAttributes;
import org.jspecify.annotations.Nullable;

/**
 * A NIC of its own, and this process as its one program. It posts and polls as the C library does, and its memory is
 * reached as another process's is, so that the engine runs the same code.
 */
final class WarmUpProgram implements AutoCloseable {
    static final int PATH_MTU_BYTES = 1024;
    static final int LONGEST_MESSAGE_BYTES = 4 * PATH_MTU_BYTES;

    private static final int IBV_QPT_RC = 2;
    private static final int DEPTH = 16;
    private static final int INLINE_BYTES = 64;
    private static final int ALL_RIGHTS = Rights.LOCAL_WRITE | Rights.REMOTE_WRITE | Rights.REMOTE_READ;
    private static final long TIMEOUT_NS = TimeUnit.SECONDS.toNanos(3);

    private final SharedDevice device;
    private final Struct memory = new Struct(LONGEST_MESSAGE_BYTES);
    private final Struct record = new Struct(PostRecord.HEADER_LENGTH + INLINE_BYTES);
    private final ClientProcess program;
    private final UserObject pd;
    private final UserCq cq;
    private final Region region;
    private int awaitedCompletions;

    /** One of its QPs. */
    record WarmUpQp(WarmUpProgram owner, UserQp qp, int qpn) {}

    WarmUpProgram(@Nullable String interfaceName, DeviceOptions options, WarningPrinter warnings) {
        device = SharedDevice.open(new ServicePort(interfaceName), options);
        try {
            int pid = (int) ProcessHandle.current().pid();
            program = device.driver.call(() -> device.programs.add(new ClientProcess(device, pid, () -> {}, warnings)));
            UserContext context = device.driver.call(() -> program.handles.add(new UserContext(program)));
            pd = device.driver.call(
                    () -> program.handles.add(new UserObject(program, new Pd((Context) context.object))));
            cq = device.driver.call(() -> program.handles.add(
                    UserCq.create(program, new Requests.CreateCq(context.handle, 0, 4 * DEPTH, false))));
            region = device.driver.call(() -> {
                program.attachMemory(memory.address());
                return new Mr((Pd) pd.object, ALL_RIGHTS, 0, program.memoryAt(memory.address(), memory.capacity()))
                        .region();
            });
        } catch (RuntimeException e) {
            close();
            throw e;
        }
    }

    WarmUpQp createQp() {
        Requests.QueueCapacity queue = new Requests.QueueCapacity(DEPTH, 1, INLINE_BYTES);
        Requests.CreateQp request = new Requests.CreateQp(pd.handle, cq.handle, cq.handle, 0, IBV_QPT_RC, queue, queue);
        UserQp qp = device.driver.call(() -> program.handles.add(UserQp.create(program, request)));
        return new WarmUpQp(this, qp, qp.describe().number());
    }

    /** This looks up a route, so it must run on this NIC's host. */
    void connect(WarmUpQp own, WarmUpQp peer) {
        Route route = device.port.route(address(), peer.owner.address(), 0);
        QpConnection connection = new QpConnection(route, peer.qpn, 0, PATH_MTU_BYTES, 0);
        for (QpAttributes step : List.of(
                QpAttributes.toInit(Service.RC, ALL_RIGHTS),
                QpAttributes.toRtr(Service.RC, connection, new ResponderPolicy(1, DEPTH, true)),
                QpAttributes.toRts(Service.RC, 0, new RequesterPolicy(14, 7, 7, DEPTH)))) {
            device.driver.run(() -> own.qp.modify(step, AddressAttributes.NONE));
        }
    }

    private Gid address() {
        return device.port.gids().get(0);
    }

    /** A short SEND or WRITE goes inline. */
    void post(WarmUpQp own, Verb verb, int bytes, WarmUpQp peer) {
        boolean isInline = bytes <= INLINE_BYTES && (verb == Verb.SEND || verb == Verb.WRITE);
        record.putInt(PostRecord.QPN, own.qpn);
        record.putShort(PostRecord.VERB, (short) verb.code());
        record.putShort(
                PostRecord.FLAGS, (short) (PostRecord.FLAG_SIGNALLED | (isInline ? PostRecord.FLAG_INLINE : 0)));
        record.putInt(PostRecord.REMOTE_KEY, peer.owner.region.key());
        record.putInt(PostRecord.HEADER_LENGTH + PostRecord.ENTRY_BYTES, bytes);
        record.putInt(PostRecord.HEADER_LENGTH + PostRecord.ENTRY_LKEY, region.key());
        program.posts.put(record, PostRecord.HEADER_LENGTH + (isInline ? bytes : PostRecord.ENTRY_LENGTH));
        awaitedCompletions++;
        device.driver.onPosted();
    }

    void awaitCompletions() throws InterruptedException {
        RingBuffer completions = cq.cq.ring.ring();
        while (awaitedCompletions > 0) {
            if (!device.driver.await(() -> completions.size() > 0, TIMEOUT_NS)) {
                throw new IllegalStateException("a request did not complete");
            }
            awaitedCompletions -= completions.read((type, buffer, index, length) -> {});
        }
    }

    @Override
    public void close() {
        device.close();
    }
}

package org.jroce.run;

import static java.util.Objects.requireNonNull;

import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.collections.IntHashSet;
import org.jroce.linux.process.ProcessMemory;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.transport.memory.Memory;
import org.jroce.transport.queue.PostRecord;
import org.jspecify.annotations.Nullable;

/** One process that uses the NIC. Only the engine's thread uses this class. */
final class ClientProcess {
    /** A program with a thousand failing QPs would otherwise bury its own output. */
    private static final int MAX_WARNINGS_PER_TOPIC = 3;

    final SharedDevice device;
    final HandleTable handles = new HandleTable();
    final PostRing posts = new PostRing(this::onPost);
    final IntHashSet qpns = new IntHashSet();
    final IntHashSet srqNumbers = new IntHashSet();

    private final Runnable hangUp;
    private final int pid;
    private final WarningPrinter warnings;
    private final Map<String, Integer> warningsByTopic = new HashMap<>();

    /** The last refusal of each call that may have been a probe. It is told at the end, unless the call succeeded. */
    private final Map<Call, String> failedProbes = new EnumMap<>(Call.class);

    private final Set<Call> succeeded = EnumSet.noneOf(Call.class);
    private final List<Descriptor> doorbell;
    private @Nullable ProcessMemory memory;
    private boolean isClosed;

    ClientProcess(SharedDevice device, int pid, Runnable hangUp, WarningPrinter warnings) {
        this.device = device;
        this.hangUp = hangUp;
        this.pid = pid;
        this.warnings = warnings;
        try {
            this.doorbell = Descriptor.socketPair(LibC.SOCK_DGRAM);
        } catch (LinuxException e) {
            posts.close();
            throw e;
        }
        device.port.sleeper().listenTo(doorbell.get(0));
    }

    /** Checks that the service can reach the program's memory, by way of a page that only this program has. */
    void attachMemory(long identityPageAddress) {
        ProcessMemory offered = new ProcessMemory(pid, identityPageAddress);
        if (!offered.isReachable()) {
            throw new ErrnoException(
                    Errno.EPERM,
                    LinuxException.of(Errno.last(), "reach its memory").getMessage()
                            + ". That needs process_vm_readv, which seccomp, kernel.yama.ptrace_scope above 1,"
                            + " or a program that is setuid or not dumpable forbids");
        }
        ErrnoException.check(memory == null, "it has said hello before");
        memory = offered;
    }

    /** The end of the doorbell's socket pair that the program writes to. */
    Descriptor doorbellEnd() {
        return doorbell.get(1);
    }

    Memory memoryAt(long address, long lengthBytes) {
        ErrnoException.check(memory != null, "it has not said hello");
        return device.memoryBuffer.new RemoteMemory(requireNonNull(memory), address, lengthBytes);
    }

    int takePosts() {
        if (posts.isDamaged()) {
            return 0;
        }
        int taken = posts.take();
        if (posts.isDamaged()) {
            tell("its ring", "it has overwritten its ring of work requests, and loses the device");
            hangUp.run();
        }
        return taken;
    }

    /** Takes in all that was posted so far, which takes two reads if the ring has wrapped around. */
    int drainPosts() {
        return takePosts() + takePosts();
    }

    private void onPost(int type, DirectBuffer record, int length) {
        if ((type == PostRecord.TYPE_QP ? qpns : srqNumbers).contains(record.getInt(PostRecord.QPN))) {
            device.engine.post(type, record, 0, length);
        }
    }

    /** Prints the reason for a failure, which an errno or a completion status cannot carry. */
    void tell(String topic, String what) {
        int given = warningsByTopic.merge(topic, 1, (before, one) -> Math.min(before + 1, MAX_WARNINGS_PER_TOPIC + 2));
        if (given <= MAX_WARNINGS_PER_TOPIC) {
            warnings.tellAbout(pid, what);
        } else if (given == MAX_WARNINGS_PER_TOPIC + 1) {
            warnings.tellAbout(pid, "no more will be said about " + topic);
        }
    }

    void onSuccess(Call call) {
        succeeded.add(call);
    }

    void onFailedProbe(Call call, String what) {
        failedProbes.put(call, what);
    }

    boolean isClosed() {
        return isClosed;
    }

    void close() {
        isClosed = true;
        failedProbes.keySet().removeAll(succeeded);
        failedProbes.forEach((call, what) -> tell(call.toString(), what));
        handles.all(UserObject.class).forEach(each -> each.object.close());
        device.port.sleeper().stopListeningTo(doorbell.get(0));
        CloseHelper.closeAll(doorbell);
        posts.close();
    }
}

package org.jroce.run;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.agrona.CloseHelper;
import org.agrona.DirectBuffer;
import org.agrona.collections.IntHashSet;
import org.jroce.linux.process.ProcessMemory;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.unix.Caller;
import org.jroce.transport.memory.Memory;
import org.jroce.transport.queue.PostRecord;
import org.jspecify.annotations.Nullable;

/** One process that uses the NIC. All of it belongs to the engine's thread. */
final class ClientProcess {
    /** A program with a thousand failing QPs would otherwise bury its own output. */
    private static final int MAX_NOTICES_PER_TOPIC = 3;

    final Adapter adapter;
    final HandleTable holdings;
    final PostRing posts = new PostRing(this::onPost);
    final IntHashSet qpns = new IntHashSet();
    final IntHashSet srqNumbers = new IntHashSet();

    private final Caller caller;
    private final int pid;
    private final WarningPrinter notices;
    private final Map<String, Integer> noticesByTopic = new HashMap<>();
    private final List<Descriptor> doorbell;
    private @Nullable ProcessMemory memory;
    private boolean isClosed;

    ClientProcess(Adapter adapter, Caller caller, WarningPrinter notices) {
        this.adapter = adapter;
        this.holdings = new HandleTable(adapter.usedByAll);
        this.caller = caller;
        this.pid = caller.pid();
        this.notices = notices;
        try {
            this.doorbell = Descriptor.socketPair(LibC.SOCK_DGRAM);
        } catch (LinuxException e) {
            posts.close();
            throw e;
        }
        adapter.port.sleeper().listenTo(doorbell.get(0));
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
        return adapter.courier.new RemoteMemory(requireNonNull(memory), address, lengthBytes);
    }

    int takePosts() {
        if (posts.isDamaged()) {
            return 0;
        }
        int taken = posts.take();
        if (posts.isDamaged()) {
            tell("its ring", "it has overwritten its ring of work requests, and loses the device");
            caller.hangUp();
        }
        return taken;
    }

    /** Takes in all that was posted so far, on both sides of the ring's end. */
    int drainPosts() {
        return takePosts() + takePosts();
    }

    private void onPost(int type, DirectBuffer record, int length) {
        if ((type == PostRecord.TYPE_QP ? qpns : srqNumbers).contains(record.getInt(PostRecord.QPN))) {
            adapter.engine.post(type, record, 0, length);
        }
    }

    /** Says to the user what an errno or a completion status cannot. */
    void tell(String topic, String what) {
        int given = noticesByTopic.merge(topic, 1, (before, one) -> Math.min(before + 1, MAX_NOTICES_PER_TOPIC + 2));
        if (given <= MAX_NOTICES_PER_TOPIC) {
            notices.tell("process " + pid + ": " + what);
        } else if (given == MAX_NOTICES_PER_TOPIC + 1) {
            notices.tell("process " + pid + ": no more will be said about " + topic);
        }
    }

    boolean isClosed() {
        return isClosed;
    }

    void close() {
        isClosed = true;
        holdings.releaseAll(held -> true);
        adapter.port.sleeper().stopListeningTo(doorbell.get(0));
        CloseHelper.closeAll(doorbell);
        posts.close();
    }
}

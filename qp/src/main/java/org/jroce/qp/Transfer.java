package org.jroce.qp;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.function.LongFunction;
import org.jroce.report.Cells;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Access;
import org.jroce.verbs.CompletionKind;
import org.jroce.verbs.MemoryRegion;
import org.jroce.verbs.ProtectionDomain;
import org.jroce.verbs.QueuePair;
import org.jroce.verbs.SendRequest;
import org.jspecify.annotations.Nullable;

/** Moves one file, or the pattern, in as many messages as it takes. */
final class Transfer {
    final CompletionKind kind;

    private final Content content;
    private final ByteBuffer bytes;
    private final @Nullable MemoryRegion memory;
    private final int messageBytes;
    private final int messages;
    private int posted;
    private int completed;

    Transfer(CompletionKind kind, Content content, int messageBytes, ProtectionDomain domain) {
        this.kind = kind;
        this.content = content;
        this.bytes = kind == CompletionKind.READ ? ByteBuffer.allocateDirect(content.lengthBytes()) : content.load();
        this.memory = bytes.hasRemaining() ? domain.register(bytes, Access.LOCAL_WRITE) : null;
        this.messageBytes = messageBytes;
        this.messages = Math.max(1, (content.lengthBytes() - 1) / messageBytes + 1);
    }

    /** @param startRequest names the operation and the peer's end of it, for the message at an offset */
    void post(QueuePair qp, LongFunction<SendRequest> startRequest) {
        for (; posted < messages && qp.sendRoom() > 0; posted++) {
            long offset = (long) posted * messageBytes;
            SendRequest request = startRequest.apply(offset);
            qp.post(
                    memory == null
                            ? request
                            : request.buffer(
                                    memory, offset, (int) Math.min(messageBytes, content.lengthBytes() - offset)));
        }
    }

    /** Returns whether that was the last message. */
    boolean onCompleted() {
        return ++completed == messages;
    }

    /** Saves or checks what was read, and returns a line for the user. */
    String finish() {
        String size = Cells.count(content.lengthBytes(), "byte");
        if (kind != CompletionKind.READ) {
            return (kind == CompletionKind.WRITE ? "wrote " : "sent ") + size + " of " + content;
        }
        Path file = content.file();
        if (file != null) {
            Content.save(bytes, file);
            return "read " + size + " into " + file;
        }
        Content.difference(bytes, content.load()).ifPresent(difference -> {
            throw new RunFailure("what was read is not the pattern: " + difference);
        });
        return "read " + size + ", which are the pattern";
    }

    @Override
    public String toString() {
        return "the " + kind + " of " + content
                + (messages > 1 ? ", after " + completed + " of " + messages + " messages" : "");
    }
}

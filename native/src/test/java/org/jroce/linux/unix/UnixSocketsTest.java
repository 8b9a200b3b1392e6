package org.jroce.linux.unix;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jroce.linux.Prerequisites;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.LibC;
import org.jroce.linux.sys.Struct;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** The other end of each socket is the JDK's own implementation, where the test needs one. */
@Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class UnixSocketsTest {
    private static final Duration TIMEOUT = Duration.ofDays(1);

    private SocketFolder folder;

    @BeforeAll
    static void requireLinux() {
        Prerequisites.requireLinux();
    }

    @BeforeEach
    void chooseFolder(@TempDir Path directory) {
        folder = new SocketFolder(directory.resolve("run"));
    }

    @Test
    void eachSocketAnswersUntilItIsClosed() {
        String longerThanASocketBuffer = "\u00b5s".repeat(200_000);
        assertThat(folder.askAll(TIMEOUT)).isEmpty();

        try (AnsweringSocket first = folder.answerWith(() -> "first");
                AnsweringSocket second = folder.answerWith(() -> longerThanASocketBuffer)) {
            assertThat(folder.askAll(TIMEOUT)).containsExactlyInAnyOrder("first", longerThanASocketBuffer);
        }

        assertThat(folder.path()).isEmptyDirectory();
    }

    @Test
    void theSocketOfADeadProcessIsRemoved() throws IOException {
        try (AnsweringSocket live = folder.answerWith(() -> "live")) {
            Path dead = folder.path().resolve("dead.sock");
            ServerSocketChannel.open(StandardProtocolFamily.UNIX)
                    .bind(UnixDomainSocketAddress.of(dead))
                    .close();

            assertThat(folder.askAll(TIMEOUT)).containsExactly("live");
            assertThat(dead).doesNotExist();
        }
    }

    @Test
    void aFolderThatOthersMayEnterIsRefused() throws IOException {
        Files.createDirectory(folder.path());
        Files.setPosixFilePermissions(folder.path(), PosixFilePermissions.fromString("rwx--x---"));

        assertThatThrownBy(folder::newService).hasMessageContaining("with mode 700");
        assertThatThrownBy(() -> folder.askAll(TIMEOUT)).hasMessageContaining("with mode 700");
    }

    @Test
    void aPathThatIsTooLongIsExplainedAndLeavesNothing() {
        SocketFolder deep = new SocketFolder(folder.path().resolve("x".repeat(100)));

        assertThatThrownBy(deep::newService).hasMessageContaining("too long for a Unix socket");
        assertThat(deep.path()).isEmptyDirectory();
    }

    @Test
    void aServiceKnowsItsCallerAndReadsWholeMessagesUntilTheCallerLeaves() throws IOException {
        try (ServiceSocket service = folder.newService();
                SocketChannel client = connect(service);
                Caller caller = accept(service)) {
            client.write(ByteBuffer.wrap(new byte[] {1, 2, 3}));
            client.write(ByteBuffer.wrap(new byte[] {4, 5}));
            client.close();
            Struct message = new Struct(4);

            assertThat(caller.pid()).isEqualTo(ProcessHandle.current().pid());
            assertThat(caller.receive(message)).isTrue();
            assertThat(message.getInt(0, ByteOrder.BIG_ENDIAN)).isEqualTo(0x0102_0304);
            assertThat(caller.receive(message)).isFalse();
            assertThat(caller.send(message, List.of())).isFalse();
        }
        assertThat(folder.path()).isEmptyDirectory();
    }

    @Test
    void aMessageCarriesACopyOfADescriptor() throws IOException {
        List<Descriptor> pair = Descriptor.socketPair(LibC.SOCK_STREAM);
        try (Descriptor kept = pair.get(0);
                ServiceSocket service = folder.newService();
                SocketChannel client = connect(service);
                Caller caller = accept(service)) {
            assertThat(caller.send(Struct.ofBytes(new byte[] {7}), List.of(pair.get(1))))
                    .isTrue();
            pair.get(1).close();
            assertThat(isOtherEndClosed(kept))
                    .as("while the copy waits in the message")
                    .isFalse();

            // The JDK does not ask for descriptors, so the kernel closes the copy when the message is read.
            ByteBuffer message = ByteBuffer.allocate(1);
            client.read(message);

            assertThat(message.get(0)).isEqualTo((byte) 7);
            assertThat(isOtherEndClosed(kept)).isTrue();
        }
    }

    private static SocketChannel connect(ServiceSocket service) throws IOException {
        return SocketChannel.open(UnixDomainSocketAddress.of(service.folder().resolve("socket")));
    }

    private static Caller accept(ServiceSocket service) {
        CompletableFuture<Caller> first = new CompletableFuture<>();
        service.serve(first::complete);
        return first.join();
    }

    private static boolean isOtherEndClosed(Descriptor socket) {
        Struct room = new Struct(1);
        return LibC.get().recv(socket.fd(), room.address(), room.capacity(), LibC.MSG_DONTWAIT) == 0;
    }
}

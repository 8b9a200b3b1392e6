package org.jroce.it;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import org.agrona.CloseHelper;
import org.jroce.it.End.Operation;
import org.jroce.it.End.Range;
import org.jroce.it.End.Remote;
import org.jroce.verbs.Endpoint;
import org.jroce.verbs.PathOptions;
import org.jroce.verbs.RoceVersion;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** A client that speaks perftest's handshake, and then sends other frames than it has announced. */
class MismatchIT {
    private static final int MESSAGE_BYTES = 4096;

    @RegisterExtension
    final Lan lan = new Lan();

    private RuntimeFolder folder;
    private Program server;
    private JroceEnd client;
    private Socket handshake;

    @BeforeEach
    void start(@TempDir Path directory) {
        folder = new RuntimeFolder(directory.resolve("run"));
        server = folder.jroce(lan.server, "write_bw -d wire0 --warm_up 0 --no_live -s " + MESSAGE_BYTES);
        client = new JroceEnd(lan.client);
        server.awaitOutput("listening");
    }

    @AfterEach
    void close() {
        CloseHelper.closeAll(handshake, client);
    }

    @Test
    void roceVersionOne() throws IOException {
        write(new QpSettings().path(PathOptions.builder().roceVersion(RoceVersion.V1)), Lan.CLIENT);

        assertThat(messageOnceTheClientGivesUp()).contains("the peer sends RoCEv1", "-x");
    }

    @Test
    void anotherAddress() throws IOException {
        lan.client.ip("address add 198.18.0.77/24 dev wire0");

        write(new QpSettings(), "198.18.0.77");

        assertThat(messageOnceTheClientGivesUp())
                .contains("the peer sends from " + Lan.CLIENT + ", not from the 198.18.0.77 that it announced");
    }

    @Test
    void anotherPathMtu() throws IOException {
        write(new QpSettings().pathMtu(512), Lan.CLIENT);

        assertThat(Failure.of(server, 1)).contains("the peer uses a path MTU of 512, and this QP one of 1024", "-m");
    }

    private String messageOnceTheClientGivesUp() throws IOException {
        folder.awaitCount(server, "rx_wrong_address");
        handshake.close();
        return Failure.of(server, 1);
    }

    /** It always announces a path MTU of 1024. */
    private void write(QpSettings settings, String announcedAddress) throws IOException {
        Endpoint own = client.createQueuePair(settings);
        byte[] gid = ByteBuffer.allocate(16)
                .putShort(10, (short) 0xFFFF)
                .put(12, InetAddress.getByName(announcedAddress).getAddress())
                .array();
        byte[] keys = "0000:0001:%06x:%06x:%08x:%016x:%s:00000000:\0"
                .formatted(
                        own.queuePairNumber(),
                        own.firstPsn(),
                        0,
                        0,
                        HexFormat.ofDelimiter(":").formatHex(gid))
                .getBytes(ISO_8859_1);

        handshake = lan.client.call(() -> new Socket(Lan.SERVER, 18_515));
        handshake.setSoTimeout((int) Wait.TIMEOUT.toMillis());
        trade(Arrays.copyOf("6.06".getBytes(ISO_8859_1), 16));
        trade(ByteBuffer.allocate(4).putInt(4096).array()); // the page
        trade(ByteBuffer.allocate(4).putInt(64).array()); // the cache line
        trade("3\0".getBytes(ISO_8859_1)); // the MTU
        String[] theirs = trade(keys).split(":");
        trade(keys); // the second round
        trade(keys); // the start signal

        client.connect(
                new Endpoint(
                        InetAddress.getByName(Lan.SERVER),
                        Integer.parseInt(theirs[2], 16),
                        Integer.parseInt(theirs[3], 16)),
                settings);
        Remote memory = new Remote(Long.parseUnsignedLong(theirs[5], 16), Integer.parseUnsignedInt(theirs[4], 16));
        client.post(Operation.WRITE, 0, new Range(0, MESSAGE_BYTES), memory, 0);
    }

    private String trade(byte[] record) throws IOException {
        handshake.getOutputStream().write(record);
        return new String(handshake.getInputStream().readNBytes(record.length), ISO_8859_1);
    }
}

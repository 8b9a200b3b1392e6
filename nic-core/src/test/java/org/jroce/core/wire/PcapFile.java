package org.jroce.core.wire;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads the frames of a little-endian pcap file. */
final class PcapFile {
    private PcapFile() {}

    static List<byte[]> frames(Path file) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file)).order(LITTLE_ENDIAN);
        assertThat(bytes.getInt(0)).as("magic of %s", file).isIn(0xA1B2C3D4, 0xA1B23C4D);
        List<byte[]> frames = new ArrayList<>();
        for (bytes.position(24); bytes.hasRemaining(); ) {
            byte[] frame = new byte[bytes.getInt(bytes.position() + 8)];
            bytes.position(bytes.position() + 16).get(frame);
            frames.add(frame);
        }
        return frames;
    }
}

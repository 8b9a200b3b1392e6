package org.jroce.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Verb;
import org.junit.jupiter.api.Test;

/** The C library and the service each have their own copy of the protocol's numbers. */
class ProtocolTest {
    private static final Path LIBRARY = Path.of("src", "main", "c");

    @Test
    void callsVerbsAndAttributesAreInTheSameOrder() throws IOException {
        assertThat(all("protocol.h", "CALL_(\\w+)")).isEqualTo(names(Call.values()));
        assertThat(all("protocol.h", "VERB_(\\w+)")).isEqualTo(names(Verb.values()));
        assertThat(all("message.c", "DO\\((\\w+),")).isEqualTo(names(QpAttribute.values()));
    }

    @Test
    void everyConstantHasItsClassesValue() throws Exception {
        Map<String, Class<?>> owners = Map.of(
                "MESSAGE", Message.class, "POSTS", PostRing.class, "POST", PostRecord.class, "CQ", HostedCq.class);
        List<String> constants = all("protocol.h", "\\b((?:MESSAGE|POSTS|POST|CQ)_\\w+ = \\d+)");
        assertThat(constants).hasSize(20);
        for (String constant : constants) {
            String[] parts = constant.split("_| = ", 2);
            String[] nameAndValue = parts[1].split(" = ");
            assertThat(owners.get(parts[0]).getDeclaredField(nameAndValue[0]).getInt(null))
                    .as(constant)
                    .isEqualTo(Integer.parseInt(nameAndValue[1]));
        }
        assertThat(all("protocol.h", "\\bRING_\\w+ = (\\d+)"))
                .map(Integer::valueOf)
                .containsExactly(
                        RingBufferDescriptor.TAIL_POSITION_OFFSET,
                        RingBufferDescriptor.HEAD_POSITION_OFFSET,
                        RingBufferDescriptor.TRAILER_LENGTH);
    }

    private static List<String> names(Enum<?>[] values) {
        return Stream.of(values).map(Enum::name).toList();
    }

    private static List<String> all(String file, String regex) throws IOException {
        return Pattern.compile(regex)
                .matcher(Files.readString(LIBRARY.resolve(file)))
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}

package org.jroce.run;

import static java.util.stream.Collectors.joining;

import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.agrona.concurrent.ringbuffer.RingBufferDescriptor;
import org.jroce.core.address.Gid;
import org.jroce.core.cm.PrivateData;
import org.jroce.core.wire.Feth;
import org.jroce.transport.queue.CompletionRing;
import org.jroce.transport.queue.PostRecord;
import org.jroce.transport.queue.Verb;
import org.jroce.verbs.internal.core.QpAttribute;

/** Generates the C library's {@code protocol.h} from {@link Call} and from the constants of the shared memory. */
final class ProtocolHeader {
    private final Set<Class<?>> declared = new HashSet<>();
    private final StringBuilder text = new StringBuilder("""
            /* Generated from Call.java by ProtocolHeader.java. Do not edit: ProtocolTest says how to update it. */
            // clang-format off
            #pragma once

            #include <infiniband/verbs.h>
            """);

    static String generate() throws ReflectiveOperationException {
        ProtocolHeader header = new ProtocolHeader();
        header.calls();
        header.sharedMemory();
        return header.text.toString();
    }

    private void calls() throws ReflectiveOperationException {
        constants("", CallCodec.class, ".*_BYTES");
        block("enum", Stream.of(Call.values()).map(call -> "CALL_" + call + ","), "CALL_COUNT");
        block("enum", Stream.of(QpAttribute.values()).map(each -> "QP_" + each.name() + ","), "QP_ATTRIBUTE_COUNT");
        block("struct private_data", Stream.of("uint64_t length;", "uint8_t bytes[PRIVATE_DATA_ROOM_BYTES];"));
        message("request", "call", call -> call.request);
        message("reply", "error", call -> call.reply);
    }

    private void sharedMemory() throws ReflectiveOperationException {
        block("enum", Stream.of(Verb.values()).map(verb -> "VERB_" + verb.name() + " = " + verb.code() + ","));
        constants("RING_", RingBufferDescriptor.class, "(TAIL|HEAD)_POSITION_OFFSET|TRAILER_LENGTH");
        constants("POSTS_", PostRing.class, "RING_BYTES|ASLEEP|HEARTBEAT|SLOT.*");
        constants("POST_", PostRecord.class, "(TYPE|MAX|FLAG|HEADER)_.*");
        constants("FETH_", Feth.class, "GLOBAL_VISIBILITY|PERSISTENCE|WHOLE_REGION");
        constants("CQ_", UserCq.class, "ARMED.*|OVERRUN|TAIL_BYTES");
        layout("slot", PostRing.class, """
                _Alignas(POSTS_SLOT_BYTES) _Atomic uint64_t sends_retired; _Atomic uint64_t receives_retired;
                _Atomic uint32_t state""");
        layout("post_header", PostRecord.class, """
                uint32_t qpn; uint16_t verb; uint16_t flags; uint64_t id; uint64_t remote_address; uint32_t remote_key;
                uint32_t immediate|key_to_invalidate; uint64_t swap_or_add|range_bytes;
                uint64_t compare|window_rights|flush_type; uint32_t address_handle|region_key;
                uint32_t remote_qpn|remote_srq""");
        text.append("_Static_assert(sizeof(struct post_header) == POST_HEADER_LENGTH, \"size\");\n");
        layout("completion", CompletionRing.class, """
                uint64_t id; uint32_t qpn; uint32_t bytes; uint32_t immediate; uint8_t status; uint8_t verb;
                uint16_t flags; uint32_t source_qpn; uint64_t time_ns""");
    }

    /** Declares a structure with one member of a union for each call. */
    private void message(String name, String firstField, Function<Call, Class<?>> body) {
        String members = Stream.of(Call.values())
                .map(call -> "        " + declaration(body.apply(call), call.toString()) + "\n")
                .collect(joining("", "union {\n", "        uint8_t room[MESSAGE_BYTES - sizeof(uint64_t)];\n    };"));
        block("struct " + name, Stream.of("uint64_t " + firstField + ";", members));
        text.append("_Static_assert(sizeof(struct %s) == MESSAGE_BYTES, \"a call is too large\");\n".formatted(name));
    }

    /** Returns a field's declaration. The first use of a record also declares its structure. */
    private String declaration(Class<?> type, String name) {
        if (type.isPrimitive()) {
            return "uint64_t " + name + ";";
        } else if (type == Gid.class) {
            return "union ibv_gid " + name + ";";
        } else if (type == Map.class) {
            return "uint64_t " + name + "[QP_ATTRIBUTE_COUNT];";
        }
        String struct = "struct " + snakeCase(type.getSimpleName());
        if (type != PrivateData.class && declared.add(type)) {
            block(struct, Stream.of(type.getRecordComponents()).map(this::declaration));
        }
        return struct + " " + name + ";";
    }

    private String declaration(RecordComponent component) {
        return declaration(component.getType(), snakeCase(component.getName()));
    }

    private void constants(String prefix, Class<?> owner, String names) throws ReflectiveOperationException {
        Map<String, Integer> values = new TreeMap<>();
        for (Field field : owner.getDeclaredFields()) {
            if (field.getName().matches(names)) {
                values.put(prefix + field.getName(), field.getInt(null));
            }
        }
        block("enum", values.entrySet().stream().map(entry -> entry.getKey() + " = " + entry.getValue() + ","));
    }

    /** The C compiler checks each field's offset against the owner's constant of the same name. */
    private void layout(String name, Class<?> owner, String declarations) throws ReflectiveOperationException {
        String[] fields = declarations.split(";\\s+", -1);
        block("struct " + name, Stream.of(fields).map(ProtocolHeader::fieldOrUnion));
        for (String field : fields) {
            for (String member : field.substring(field.lastIndexOf(' ') + 1).split("\\|", -1)) {
                int offset =
                        owner.getDeclaredField(member.toUpperCase(Locale.ROOT)).getInt(null);
                text.append(
                        "_Static_assert(offsetof(struct %s, %s) == %s, \"offset\");\n".formatted(name, member, offset));
            }
        }
    }

    /** Names that are joined by a bar share one place. */
    private static String fieldOrUnion(String field) {
        return field.contains("|") ? "union { " + field.replace("|", ", ") + "; };" : field + ";";
    }

    private void block(String head, Stream<String> lines, String... lastLines) {
        String body = Stream.concat(lines, Stream.of(lastLines))
                .map(line -> "    " + line + "\n")
                .collect(joining());
        text.append("\n" + head + " {\n" + body + "};\n");
    }

    private static String snakeCase(String name) {
        return name.replaceAll("(?<=.)(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
    }
}

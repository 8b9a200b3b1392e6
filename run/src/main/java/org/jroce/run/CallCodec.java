package org.jroce.run;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.RecordComponent;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jroce.core.address.Gid;
import org.jroce.core.cm.PrivateData;
import org.jroce.linux.sys.Struct;
import org.jroce.verbs.internal.core.QpAttribute;

/**
 * Converts between the records of a {@link Call} and their C structures. A message starts with the call's number, or in
 * a reply with 0 or an errno. The record's components follow in order, and every number or boolean takes 64 bits.
 */
final class CallCodec {
    static final int MESSAGE_BYTES = 640;
    static final int PRIVATE_DATA_ROOM_BYTES = 256;

    private static final ClassValue<RecordAccess> ACCESS = new ClassValue<>() {
        @Override
        protected RecordAccess computeValue(Class<?> type) {
            return RecordAccess.of(type);
        }
    };

    /**
     * Fields are read directly, because the JDK generates a class for each method that is often called by reflection.
     */
    private record RecordAccess(Constructor<?> constructor, List<Field> fields) {
        static RecordAccess of(Class<?> type) {
            RecordComponent[] components = type.getRecordComponents();
            Class<?>[] types = new Class<?>[components.length];
            Field[] fields = new Field[components.length];
            try {
                for (int i = 0; i < components.length; i++) {
                    types[i] = components[i].getType();
                    fields[i] = type.getDeclaredField(components[i].getName());
                    fields[i].setAccessible(true);
                }
                return new RecordAccess(type.getDeclaredConstructor(types), List.of(fields));
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    /** Holds the request, and afterwards the reply. */
    final Struct message = new Struct(MESSAGE_BYTES);

    private final ByteBuffer bytes = message.byteBuffer().duplicate().order(ByteOrder.nativeOrder());

    Call readCall() {
        return Call.of((int) bytes.getLong(0));
    }

    Record readRequest(Call call) {
        bytes.position(Long.BYTES);
        return (Record) read(call.request);
    }

    void writeReply(int errno, Record reply) {
        message.setMemory(0, MESSAGE_BYTES, (byte) 0);
        bytes.clear().putLong(errno);
        write(reply);
    }

    private Object read(Class<?> type) {
        if (type == long.class) {
            return bytes.getLong();
        } else if (type == int.class) {
            return (int) bytes.getLong();
        } else if (type == boolean.class) {
            return bytes.getLong() != 0;
        } else if (type == Gid.class) {
            return Gid.of(readBytes(Gid.LENGTH, Gid.LENGTH));
        } else if (type == PrivateData.class) {
            int length = ErrnoException.upTo("private_data_len", bytes.getLong(), 255);
            return PrivateData.of(readBytes(length, PRIVATE_DATA_ROOM_BYTES));
        } else if (type == Map.class) {
            Map<QpAttribute, Long> values = new EnumMap<>(QpAttribute.class);
            for (QpAttribute attribute : QpAttribute.values()) {
                values.put(attribute, bytes.getLong());
            }
            return values;
        }
        RecordAccess access = ACCESS.get(type);
        Object[] values = new Object[access.fields.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = read(access.fields.get(i).getType());
        }
        try {
            return access.constructor.newInstance(values);
        } catch (ReflectiveOperationException e) {
            // A record's constructor may check the range of its values.
            throw e.getCause() instanceof IllegalArgumentException refusal ? refusal : new IllegalStateException(e);
        }
    }

    private byte[] readBytes(int length, int roomBytes) {
        byte[] value = new byte[length];
        bytes.get(value).position(bytes.position() + roomBytes - length);
        return value;
    }

    private void write(Object value) {
        if (value instanceof Number number) {
            bytes.putLong(number.longValue());
        } else if (value instanceof Boolean flag) {
            bytes.putLong(flag ? 1 : 0);
        } else if (value instanceof Gid gid) {
            bytes.put(gid.toBytes());
        } else if (value instanceof PrivateData data) {
            byte[] content = data.toBytes();
            bytes.putLong(content.length).put(Arrays.copyOf(content, PRIVATE_DATA_ROOM_BYTES));
        } else if (value instanceof Map<?, ?> values) {
            for (QpAttribute attribute : QpAttribute.values()) {
                bytes.putLong(values.get(attribute) instanceof Long number ? number : 0);
            }
        } else {
            try {
                for (Field field : ACCESS.get(value.getClass()).fields) {
                    write(field.get(value));
                }
            } catch (ReflectiveOperationException e) {
                throw new IllegalStateException(e);
            }
        }
    }
}

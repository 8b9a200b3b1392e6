package org.jroce.qp;

import java.math.BigInteger;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Bth;
import org.jroce.core.wire.Psn;
import org.jspecify.annotations.Nullable;

/** What one end must know of the other's QP and region. Each number is null while it is not known. */
public record QpNumbers(
        @Nullable Integer qpn,
        @Nullable Integer psn,
        @Nullable Integer rkey,
        @Nullable Long va,
        @Nullable Integer qkey,
        @Nullable MacAddress mac) {
    public static final QpNumbers NONE = new QpNumbers(null, null, null, null, null, null);

    public static final String ADVICE_WITHOUT_ARP = ". For a peer that has no ARP, or is slow, give --peer-mac";

    private static final long MAX_KEY = 0xFFFF_FFFFL;
    private static final long MAX_ADDRESS = -1;
    private static final Pattern NAMED_VALUE =
            Pattern.compile("(?i)(?<![\\w-])(qpn|psn|r_?key|va|q_?key|mac)[\"']?\\h*[=:]\\h*(?:\""
                    + "|'(?!h))?(\\d{0,2}'h\\w+|[^\\s,;\"'}]+)");

    /**
     * @param texts by the names of the components; a missing one stays unknown
     * @param prefix stands before the name in an error message, such as {@code --peer-}
     */
    public static QpNumbers of(Function<String, @Nullable String> texts, String prefix) {
        Function<Long, Integer> narrow = Long::intValue;
        return new QpNumbers(
                read(texts, prefix, "qpn", narrow.compose(text -> number(text, Bth.MAX_QPN))),
                read(texts, prefix, "psn", narrow.compose(text -> number(text, Psn.MAX))),
                read(texts, prefix, "rkey", narrow.compose(text -> number(text, MAX_KEY))),
                read(texts, prefix, "va", text -> number(text, MAX_ADDRESS)),
                read(texts, prefix, "qkey", narrow.compose(text -> number(text, MAX_KEY))),
                read(texts, prefix, "mac", MacAddress::parse));
    }

    /** Finds words such as {@code qpn=0x11} or {@code "psn": 7} among any other text. The last of each name counts. */
    static QpNumbers findIn(String output) {
        Map<String, String> texts = new HashMap<>();
        NAMED_VALUE
                .matcher(output)
                .results()
                .forEach(found ->
                        texts.put(found.group(1).toLowerCase(Locale.ROOT).replace("_", ""), found.group(2)));
        return of(texts::get, "");
    }

    private static <T> @Nullable T read(
            Function<String, @Nullable String> texts, String prefix, String name, Function<String, T> parser) {
        String text = texts.apply(name);
        try {
            return text == null ? null : parser.apply(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(prefix + name + ": " + e.getMessage(), e);
        }
    }

    /** Decimal, or hexadecimal as C or Verilog writes it. */
    public static long number(String text, long maxUnsigned) {
        Matcher digits = Pattern.compile("(?i)(?:0x|\\d{0,2}'h)([0-9a-f]{1,32})|(\\d{1,32})")
                .matcher(text.strip().replace("_", ""));
        BigInteger value = !digits.matches()
                ? null
                : digits.group(1) == null ? new BigInteger(digits.group(2)) : new BigInteger(digits.group(1), 16);
        if (value == null
                || value.bitLength() > Long.SIZE
                || Long.compareUnsigned(value.longValue(), maxUnsigned) > 0) {
            throw new IllegalArgumentException(
                    String.format("'%s' is not a number from 0 to 0x%x, such as 17 or 0x11", text, maxUnsigned));
        }
        return value.longValue();
    }

    /** Takes from the others what is not known here. */
    public QpNumbers or(QpNumbers others) {
        return new QpNumbers(
                qpn == null ? others.qpn : qpn,
                psn == null ? others.psn : psn,
                rkey == null ? others.rkey : rkey,
                va == null ? others.va : va,
                qkey == null ? others.qkey : qkey,
                mac == null ? others.mac : mac);
    }

    public QpNumbers withPsnOrZero() {
        return or(new QpNumbers(null, 0, null, null, null, null));
    }

    /** For a number of the peer's, without which the work cannot be done. */
    public static <T> T required(@Nullable T number, String name) {
        if (number == null) {
            throw new IllegalArgumentException("the peer's " + name + " is not known. Give --peer-" + name
                    + ", or have --peer-setup print " + name + "=NUMBER");
        }
        return number;
    }
}

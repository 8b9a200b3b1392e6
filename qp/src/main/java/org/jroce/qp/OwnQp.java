package org.jroce.qp;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.jroce.core.address.Gid;
import org.jroce.core.address.MacAddress;
import org.jroce.core.wire.Service;
import org.jroce.report.Json;

/** This end's QP and region, as the peer must be set up for them. */
public record OwnQp(
        Gid address, MacAddress mac, Service service, int pathMtuBytes, int qpn, int psn, int qkey, OwnRegion region) {

    /** The memory that the peer may name. */
    public record OwnRegion(int rkey, long va, long sizeBytes) {}

    /** By the names under which they are printed. */
    private Map<String, String> texts() {
        Map<String, String> texts = new LinkedHashMap<>();
        texts.put("qpn", String.format("0x%06x", qpn));
        texts.put("psn", String.format("0x%06x", psn));
        texts.put("rkey", String.format("0x%08x", region.rkey));
        texts.put("va", String.format("0x%016x", region.va));
        texts.put("size", String.valueOf(region.sizeBytes));
        texts.put("qkey", String.format("0x%08x", qkey));
        texts.put("mtu", String.valueOf(pathMtuBytes));
        texts.put("transport", service.name().toLowerCase(Locale.ROOT));
        texts.put("address", address.toString());
        texts.put("mac", mac.toString());
        return texts;
    }

    public Map<String, String> toEnvironment() {
        Map<String, String> variables = new HashMap<>();
        texts().forEach((name, text) -> variables.put("JROCE_" + name.toUpperCase(Locale.ROOT), text));
        return variables;
    }

    String toText() {
        return texts().entrySet().stream().map(Object::toString).collect(Collectors.joining(" "));
    }

    /** One line, so that a script can read it while the QP runs. */
    String toJson() {
        ObjectNode json = Json.versioned();
        texts().forEach((name, text) -> {
            if (text.matches("0x.*|\\d+")) {
                json.put(name, text.startsWith("0x") ? new BigInteger(text.substring(2), 16) : new BigInteger(text));
            } else {
                json.put(name, text);
            }
        });
        return json.toString();
    }
}

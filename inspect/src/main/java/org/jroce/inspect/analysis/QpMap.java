package org.jroce.inspect.analysis;

import static org.jroce.inspect.capture.CaptureRecord.NO_TUNNEL_ID;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A map by QP and tunnel. Two tenants of an overlay may have the same addresses and QP numbers, so different tunnel IDs
 * keep them apart. A packet without an ID matches any, since it may be the same packet outside its tunnel.
 */
final class QpMap<T> {
    private final Map<QpKey, Map<Long, T>> tenantsByQp = new HashMap<>();
    private int size;

    @Nullable
    T get(QpKey key, long tunnelId) {
        Map<Long, T> tenants = tenantsByQp.get(key);
        return tenants == null ? null : tenants.get(tenantOf(tenants, tunnelId));
    }

    void put(QpKey key, long tunnelId, T value) {
        Map<Long, T> tenants = tenantsByQp.computeIfAbsent(key, absent -> new LinkedHashMap<>(2));
        size += tenants.put(tunnelId, value) == null ? 1 : 0;
    }

    @Nullable
    T remove(QpKey key, long tunnelId) {
        Map<Long, T> tenants = tenantsByQp.get(key);
        if (tenants == null) {
            return null;
        }
        T removed = tenants.remove(tenantOf(tenants, tunnelId));
        size -= removed == null ? 0 : 1;
        if (tenants.isEmpty()) {
            tenantsByQp.remove(key);
        }
        return removed;
    }

    int size() {
        return size;
    }

    private long tenantOf(Map<Long, T> tenants, long tunnelId) {
        if (tenants.containsKey(tunnelId)) {
            return tunnelId;
        }
        return tunnelId == NO_TUNNEL_ID ? tenants.keySet().iterator().next() : NO_TUNNEL_ID;
    }
}

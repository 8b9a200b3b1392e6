package org.jroce.fabric.cable;

import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.agrona.collections.MutableLong;

/** The frames lost at one place, by reason. */
public final class Drops {
    private final Map<DropReason, MutableLong> counts = new EnumMap<>(DropReason.class);

    public void add(DropReason reason, long frames) {
        counts.computeIfAbsent(reason, key -> new MutableLong()).addAndGet(frames);
    }

    public void addAll(Drops others) {
        others.counts.forEach((reason, frames) -> add(reason, frames.get()));
    }

    public long of(DropReason reason) {
        MutableLong frames = counts.get(reason);
        return frames == null ? 0 : frames.get();
    }

    public long total() {
        return counts.values().stream().mapToLong(MutableLong::get).sum();
    }

    /** Returns the counts that are not zero. */
    public Map<String, Long> byLabel() {
        Map<String, Long> byLabel = new LinkedHashMap<>();
        counts.forEach((reason, frames) -> byLabel.put(reason.label(), frames.get()));
        byLabel.values().removeIf(frames -> frames == 0);
        return byLabel;
    }
}

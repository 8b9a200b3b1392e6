package org.jroce.fabric.site;

import static java.util.Objects.requireNonNull;

import java.util.List;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.switching.PortSettings;
import org.jroce.fabric.switching.QueueSettings;

/**
 * One kind of port of a simulated switch.
 *
 * @param keys those of the scenario that apply to it
 * @param cableMetres 0 if the scenario gives no length
 * @param count how many such ports the switch has
 */
record RunPort(PortSettings settings, Entry keys, double rateBps, long cableMetres, int count) {
    QueueSettings queue(int priority) {
        return settings.queues().get(priority);
    }

    List<Integer> lossless() {
        return SiteText.priorities().stream()
                .filter(each -> queue(each).pfc() != null)
                .toList();
    }

    /** Whether the scenario sets this key of a queue, and does not leave it to the simulator. */
    boolean gives(int priority, String key) {
        Entry queues = keys.section("queues");
        return queues.section(String.valueOf(priority))
                .find(key)
                .or(() -> queues.section("all").find(key))
                .filter(value -> !value.is("auto"))
                .isPresent();
    }

    boolean givesAny(String key) {
        return SiteText.priorities().stream().anyMatch(priority -> gives(priority, key));
    }

    /** Of all its lossless queues, as far as the scenario gives it. */
    long headroomBytes() {
        return lossless().stream()
                .filter(priority -> gives(priority, "headroom"))
                .mapToLong(priority -> requireNonNull(queue(priority).pfc()).headroomBytes())
                .sum();
    }
}

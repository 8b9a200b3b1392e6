package org.jroce.fabric.report;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jroce.fabric.result.MessageLatency;
import org.jroce.fabric.result.Result;
import org.jroce.fabric.result.TenantResult;
import org.jroce.report.Cells;
import org.jspecify.annotations.Nullable;

/**
 * Says whose messages a latency is of. A group of flows with probes has the latency of those alone, which shows in that
 * it counts fewer messages than its flows do.
 */
final class WhoseLatency {
    static final String HEADING = "latency of";

    private final Result result;
    private final List<String> probedTenants;
    private final boolean totalIsProbed;

    WhoseLatency(Result result) {
        Map<String, Long> messages = new HashMap<>();
        result.flows().forEach(flow -> messages.merge(flow.tenant(), messagesOf(flow.latency()), Long::sum));
        this.result = result;
        this.probedTenants = result.tenants().stream()
                .filter(tenant -> messagesOf(tenant.latency()) < messages.getOrDefault(tenant.name(), 0L))
                .map(TenantResult::name)
                .toList();
        this.totalIsProbed = messagesOf(result.total().latency())
                < messages.values().stream().mapToLong(Long::longValue).sum();
    }

    private static long messagesOf(@Nullable MessageLatency latency) {
        return latency == null ? 0 : latency.messages();
    }

    /** Whether the latency of all flows together is that of the probes alone. */
    boolean isOfProbes() {
        return totalIsProbed;
    }

    /** Of all flows together, in words that can follow "the latency of". */
    String ofTotal() {
        if (totalIsProbed) {
            return "the probes";
        }
        List<String> measured = result.tenants().stream()
                .filter(tenant -> tenant.latency() != null)
                .map(TenantResult::name)
                .toList();
        return measured.size() == 1 && result.tenants().size() > 1 ? measured.get(0) : "all flows";
    }

    /** For a table's column, which is left out if no row's latency is of probes alone. */
    String cellFor(String tenant) {
        boolean isTotal =
                result.tenants().stream().noneMatch(each -> each.name().equals(tenant));
        return (isTotal ? totalIsProbed : probedTenants.contains(tenant)) ? "probes alone" : Cells.NONE;
    }

    /** For the figures by which a sweep or a search is judged. */
    String sentence() {
        return "The latency is the 99th percentile over the messages of " + ofTotal()
                + (totalIsProbed ? " alone, and the goodput is that of all flows." : ".");
    }
}

package org.jroce.net;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jroce.core.observe.Counter;
import org.jroce.core.units.Units;
import org.jroce.fabric.report.Summary;
import org.jroce.fabric.result.SwitchResult;
import org.jroce.report.Cells;
import org.jroce.report.Table;
import org.jroce.report.TerminalText;

/** A network at one moment. Its counters run from its start. */
record NetStatus(
        String name,
        long pid,
        double rateBps,
        List<HostStatus> hosts,
        @JsonProperty("switch") SwitchResult ofSwitch) {
    /** @param programs the processes that have the device open */
    record HostStatus(String name, String address, String mac, String port, int programs, Map<String, Long> counters) {
        private String count(Counter counter) {
            return Cells.count(counters.getOrDefault(counter.label(), 0L));
        }

        private String describeCounters() {
            return counters.entrySet().stream()
                    .filter(counter -> counter.getValue() != 0)
                    .map(counter -> counter.getKey() + "=" + counter.getValue())
                    .collect(Collectors.joining(" "));
        }
    }

    String asText() {
        TerminalText text = new TerminalText();
        text.add("The network '" + name + "' is up, in process " + pid + ". Its ports send at "
                + Units.formatRate(rateBps) + ".");
        text.add(new Table<>(hosts, hosts.size())
                .names("host", HostStatus::name)
                .names("address", HostStatus::address)
                .names("port", HostStatus::port)
                .figures("programs", host -> Cells.count(host.programs))
                .figures("sent", host -> host.count(Counter.TX_PACKETS))
                .figures("received", host -> host.count(Counter.RX_PACKETS))
                .figures("resent", host -> host.count(Counter.RETRANSMITTED_PACKETS))
                .figures("CNPs in", host -> host.count(Counter.RP_CNP_HANDLED)));
        text.add("");
        hosts.stream()
                .filter(host -> !host.describeCounters().isEmpty())
                .forEach(host -> text.addPoint(host.name + ": " + host.describeCounters()));
        return text.toString().stripTrailing() + "\n\n" + Summary.of(ofSwitch);
    }
}

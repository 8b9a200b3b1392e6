package org.jroce.fabric.scenario;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jroce.core.units.Time;
import org.jroce.fabric.document.Entry;
import org.jroce.fabric.document.Values;
import org.jroce.fabric.host.Marking;
import org.jroce.fabric.host.QpPair;
import org.jroce.fabric.job.AllPairs;
import org.jroce.fabric.result.SimFinding;
import org.jroce.fabric.traffic.Messages;
import org.jroce.fabric.traffic.PoissonArrivals;
import org.jroce.fabric.traffic.SizeDistribution;
import org.jroce.fabric.traffic.Workload;
import org.jroce.report.Cells;
import org.jroce.transport.queue.WorkRequest;

/** The section {@code traffic}. */
final class TrafficReader {
    static final int MAX_FLOWS = 32_768;

    private static final int MAX_POISSON_CONNECTIONS = 32_768;
    private static final int BYTES_IN_FLIGHT = 1 << 20;
    private static final int PROBE_BYTES = 64;
    private static final long PROBE_PERIOD_NS = 20 * Time.MICROSECOND_NS;

    private static final String COMMON = "pattern name tenant size start priority dscp vlan source_port";
    private static final String STREAM = COMMON + " op stop repeat depth every burst rate qps";
    private static final String COLLECTIVE = COMMON + " hosts rings order repeat compute qps";
    private static final Map<String, String> KEYS_BY_PATTERN = new TreeMap<>(Map.of(
            "flows", STREAM + " from to",
            "incast", STREAM + " from to",
            "probe", STREAM + " from to",
            "permutation", STREAM + " hosts shift",
            "all-to-all", STREAM + " hosts",
            "job", "pattern name tenant start priority dscp vlan source_port hosts parallel steps repeat qps",
            "poisson", COMMON + " op stop hosts from to load sizes",
            "trace", "pattern name tenant start priority dscp vlan source_port op stop file"));

    /** Keys that turn an all-to-all into something other than one exchange of messages. */
    private static final List<String> TIMED_KEYS = List.of("stop", "every", "rate", "burst");

    private final Nodes nodes;
    private final MarkingReader markings;
    private final Random random;
    private final List<Workload> traffic = new ArrayList<>();
    private final List<SimFinding> notices;
    private int flows;

    /** @param notices takes a note of what a file has and the run leaves out */
    TrafficReader(Nodes nodes, MarkingReader markings, long seed, List<SimFinding> notices) {
        this.notices = notices;
        this.nodes = nodes;
        this.markings = markings;
        this.random = new Random(new SplittableRandom(seed).nextLong());
    }

    List<Workload> readAll(Entry section) {
        List<Entry> entries = section.asList();
        IntStream.range(0, entries.size()).forEach(place -> read(entries.get(place), place));
        if (traffic.isEmpty()) {
            throw section.refuse("needs at least one entry, such as {from: 0, to: 1, size: 1MB}");
        }
        return traffic;
    }

    private void read(Entry entry, int place) {
        List<String> patterns = Stream.concat(KEYS_BY_PATTERN.keySet().stream(), JobReader.NAMES.stream())
                .distinct()
                .toList();
        String pattern =
                entry.read("pattern", name -> Values.oneOf(name, patterns), entry.has("steps") ? "job" : "flows");
        String keys = KEYS_BY_PATTERN.get(pattern);
        if (keys == null || entry.has("collective")) {
            addCollective(entry, place);
            return;
        }
        entry.allowing(List.of(keys.split(" ")));
        Workload.Common common = common(entry, pattern, place);
        switch (pattern) {
            case "job" -> add(entry, new JobReader(entry, nodes.topology(), common, hosts(entry)).readSteps());
            case "poisson" -> addArrivals(entry, common);
            case "trace" -> addTrace(entry, common);
            case "permutation" -> permute(entry, messages(entry, common, false));
            case "all-to-all" -> addAllPairs(entry, common);
            default -> connectListed(entry, pattern.equals("incast"), messages(entry, common, pattern.equals("probe")));
        }
    }

    private Workload.Common common(Entry entry, String pattern, int place) {
        String tenant = entry.read("tenant", Values::name, pattern.equals("probe") ? "probes" : "default");
        long startNs = entry.read("start", start -> Values.timeNs(start, 0), 0L);
        QpPair.Op op = entry.find("op")
                .map(value -> Values.oneOf(value, List.of("write", "write_imm", "send", "read")))
                .map(value -> QpPair.Op.valueOf(value.toUpperCase(Locale.ROOT)))
                .orElse(QpPair.Op.WRITE);
        String name = entry.read("name", Values::name, "");
        Marking marking = markings.read(entry);
        long stopNs = entry.read("stop", stop -> Values.timeNs(stop, startNs + 1), Time.NEVER);
        return new Workload.Common(name, tenant, op, marking, startNs, stopNs, place);
    }

    /** Returns a function that adds this entry's flows from one host to another. */
    private BiConsumer<Integer, Integer> messages(Entry entry, Workload.Common common, boolean probe) {
        int size = probe && !entry.has("size") ? PROBE_BYTES : SizesReader.size(entry.get("size"));
        int burst = entry.read("burst", count -> Values.integer(count, 1, 1_000_000), 1);
        double paceBps = entry.read("rate", Values::rateBps, Double.POSITIVE_INFINITY);
        double usualPeriodNs = probe && !entry.has("rate") ? PROBE_PERIOD_NS : 8e9 * size * burst / paceBps;
        double periodNs = entry.read("every", every -> (double) Values.timeNs(every, 1), usualPeriodNs);
        if (entry.has("every") ? entry.has("rate") : burst > 1 && periodNs == 0) {
            throw entry.refuse("takes 'every' or 'rate' but not both, and 'burst' only with one of them");
        }
        long usualCount = periodNs > 0 || common.stopNs() != Time.NEVER ? Workload.FOREVER : 1;
        long count = entry.read("repeat", TrafficReader::repeat, usualCount);
        int usualDepth = (int) Math.min(Math.min(count, QpPair.MAX_DEPTH), Math.max(2, BYTES_IN_FLIGHT / size));
        int depth = entry.read("depth", messages -> Values.integer(messages, 1, QpPair.MAX_DEPTH), usualDepth);
        int qps = entry.read("qps", TrafficReader::qps, 1);
        double spreadBps = burst == 1 ? paceBps : Double.POSITIVE_INFINITY;
        return (from, to) -> {
            if (from.equals(to)) {
                throw entry.refuse("host " + nodes.topology().idOf(from) + " cannot send to itself");
            }
            for (int i = 0; i < qps; i++) {
                add(entry, new Messages(common, from, to, size, count, depth, periodNs, burst, spreadBps, probe));
            }
        };
    }

    private void connectListed(Entry entry, boolean incast, BiConsumer<Integer, Integer> connect) {
        List<Integer> to = nodes.hosts(entry.get("to"));
        if (incast) {
            List<Integer> from = entry.find("from").map(nodes::hosts).orElseGet(() -> nodes.hosts(entry, "all"));
            connectAll(from, to, connect);
            return;
        }
        List<Integer> from = nodes.hosts(entry.get("from"));
        if (from.size() != to.size() && from.size() > 1 && to.size() > 1) {
            throw entry.get("to")
                    .refuse("needs one host, or one for each of the " + from.size() + " senders, not " + to.size()
                            + ". For each to each, give pattern: incast");
        }
        for (int i = 0; i < Math.max(from.size(), to.size()); i++) {
            connect.accept(from.get(i % from.size()), to.get(i % to.size()));
        }
    }

    private static void connectAll(List<Integer> from, List<Integer> to, BiConsumer<Integer, Integer> connect) {
        for (Integer sender : from) {
            to.stream()
                    .filter(receiver -> !receiver.equals(sender))
                    .forEach(receiver -> connect.accept(sender, receiver));
        }
    }

    /** Without a shift the hosts form one cycle at random, so that none sends to itself. */
    private void permute(Entry entry, BiConsumer<Integer, Integer> connect) {
        List<Integer> hosts = entry.has("shift") ? hosts(entry) : shuffled(hosts(entry));
        int distance = entry.read("shift", value -> Values.integer(value, 1, hosts.size() - 1), 1);
        IntStream.range(0, hosts.size())
                .boxed()
                .sorted(Comparator.comparing(hosts::get))
                .forEach(i -> connect.accept(hosts.get(i), hosts.get((i + distance) % hosts.size())));
    }

    private void addCollective(Entry entry, int place) {
        String key = entry.has("collective") ? "collective" : "pattern";
        entry.allowing(List.of(COLLECTIVE.replace("pattern", key).split(" ")));
        JobReader reader = new JobReader(entry, nodes.topology(), common(entry, key, place), hosts(entry));
        add(entry, reader.readCollective(JobReader.collectiveOf(entry.get(key)), this::shuffled));
    }

    /** With more pairs than a scenario may have flows, it runs as the collective, which has a flow for each host. */
    private void addAllPairs(Entry entry, Workload.Common common) {
        List<Integer> hosts = hosts(entry);
        BiConsumer<Integer, Integer> connect = messages(entry, common, false);
        int qps = entry.read("qps", TrafficReader::qps, 1);
        long pairBytes = (long) SizesReader.size(entry.get("size")) * qps;
        boolean isTimed = TIMED_KEYS.stream().anyMatch(entry::has);
        long pairFlows = (long) hosts.size() * (hosts.size() - 1) * qps;
        if (flows + pairFlows > MAX_FLOWS
                && !isTimed
                && common.op() != QpPair.Op.READ
                && pairBytes <= WorkRequest.MAX_MESSAGE_BYTES) {
            add(entry, new JobReader(entry, nodes.topology(), common, hosts).readAllPairs(pairBytes));
            notices.add(new SimFinding(
                    "all_to_all",
                    Cells.count(pairFlows, "flow") + " are too many to list, so the all-to-all ran as the"
                            + " synchronised collective, with one flow for each host.",
                    List.of()));
            return;
        }
        connectAll(hosts, hosts, connect);
        long count = entry.read("repeat", TrafficReader::repeat, 1L);
        if (!isTimed && (double) count * pairBytes * hosts.size() < Long.MAX_VALUE) {
            add(entry, new AllPairs(common, hosts, count * pairBytes));
        }
    }

    private static int qps(Entry count) {
        return Values.integer(count, 1, MAX_FLOWS);
    }

    private void addArrivals(Entry entry, Workload.Common common) {
        List<Integer> from = entry.find("from").map(nodes::hosts).orElseGet(() -> hosts(entry));
        List<Integer> to = entry.find("to").map(nodes::hosts).orElseGet(() -> hosts(entry));
        double load = Values.share(entry.get("load"));
        if (load == 0 || entry.has("size") == entry.has("sizes")) {
            throw entry.refuse("needs a load above 0, and either 'size' or 'sizes'");
        }
        SizeDistribution sizes = entry.has("size")
                ? SizeDistribution.always(SizesReader.size(entry.get("size")))
                : SizesReader.read(entry.get("sizes"));
        for (Integer host : from) {
            if (to.equals(List.of(host))) {
                throw entry.refuse("host " + nodes.topology().idOf(host) + " cannot send to itself");
            }
            add(entry, new PoissonArrivals(common, host, to, sizes, load, MAX_POISSON_CONNECTIONS / from.size()));
        }
    }

    /** The entry's priority or DSCP, if it gives one, replaces those of the file. */
    private void addTrace(Entry entry, Workload.Common common) {
        add(
                entry,
                TraceReader.read(
                        entry.get("file"),
                        nodes.topology(),
                        common,
                        priority -> markings.read(entry, priority),
                        notices));
    }

    private List<Integer> hosts(Entry entry) {
        List<Integer> hosts = entry.find("hosts").map(nodes::hosts).orElseGet(() -> nodes.hosts(entry, "all"));
        if (hosts.size() < 2) {
            throw entry.get("hosts").refuse("needs at least two hosts, such as 0-7");
        }
        return hosts;
    }

    private List<Integer> shuffled(List<Integer> hosts) {
        List<Integer> shuffled = new ArrayList<>(hosts);
        Collections.shuffle(shuffled, random);
        return shuffled;
    }

    static long repeat(Entry count) {
        if (!count.is("forever") && !count.text().matches("[1-9]\\d{0,11}")) {
            throw count.refuse("must be forever, or a whole number from 1 up, not " + Entry.quote(count.text()));
        }
        return count.is("forever") ? Workload.FOREVER : Long.parseLong(count.text());
    }

    private void add(Entry entry, Workload workload) {
        flows += workload.flows();
        if (flows > MAX_FLOWS) {
            throw entry.refuse("a scenario may have at most " + MAX_FLOWS + " flows");
        }
        traffic.add(workload);
    }
}

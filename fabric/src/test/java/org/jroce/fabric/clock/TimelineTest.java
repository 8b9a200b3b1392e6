package org.jroce.fabric.clock;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.jroce.core.units.Time;

class TimelineTest {
    private static final int NODES = 5;

    @Property(seed = "1", tries = 100)
    void eventsFireInTheOrderOfTheirLatestTimes(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        EventQueue queue = new EventQueue();
        List<Long> fired = new ArrayList<>();
        List<Event> events = Stream.generate(() -> Event.of(() -> fired.add(queue.nowPs())))
                .limit(60)
                .toList();
        Map<Event, Long> latest = new HashMap<>();
        for (int i = 0; i < 200; i++) {
            Event event = events.get(random.nextInt(events.size()));
            latest.put(event, random.nextInt(5) == 0 ? Time.NEVER : random.nextLong(1000));
            queue.schedule(event, latest.get(event));
        }
        queue.runUntil(1000);
        assertThat(fired)
                .isEqualTo(latest.values().stream()
                        .filter(ps -> ps != Time.NEVER)
                        .sorted()
                        .toList());
    }

    @Property(seed = "2", tries = 50)
    void runningAheadChangesNothingThatANodeSees(@ForAll long seed) {
        assertThat(arrivals(seed, 1000)).isEqualTo(arrivals(seed, 0)).allMatch(times -> times.size() > 20);
    }

    /** Tokens go from node to node, at least a microsecond at a time, and each node's dice choose the next. */
    private static List<List<Long>> arrivals(long seed, long leadNs) {
        Timeline timeline = new Timeline(1, 0, 0);
        SplittableRandom random = new SplittableRandom(seed);
        List<EventQueue> clocks =
                Stream.generate(() -> timeline.addClock(0, leadNs)).limit(NODES).toList();
        List<List<Long>> seen =
                Stream.<List<Long>>generate(ArrayList::new).limit(NODES).toList();
        List<Runnable> nodes = new ArrayList<>();
        for (int node = 0; node < NODES; node++) {
            EventQueue own = clocks.get(node);
            List<Long> times = seen.get(node);
            SplittableRandom dice = random.split();
            nodes.add(() -> {
                times.add(own.nowPs());
                int next = dice.nextInt(NODES);
                clocks.get(next).schedule(Event.of(nodes.get(next)), own.nowPs() + dice.nextLong(1_000_001, 1_500_000));
            });
            IntStream.range(0, 3).forEach(token -> own.at(token, nodes.get(nodes.size() - 1)));
        }
        timeline.common().at(20_500, () -> seen.forEach(times -> times.add(-1L)));
        assertThat(timeline.runUntil(EventQueue.toPs(50_000), Integer.MAX_VALUE))
                .isTrue();
        return seen;
    }
}

package org.jroce.transport.schedule;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class TimersTest {
    @Property(seed = "1", tries = 200)
    void timersFireInTheOrderOfTheirLatestDeadlines(@ForAll long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        Timers timers = new Timers();
        List<Long> fired = new ArrayList<>();
        Map<Integer, Long> deadlines = new HashMap<>();
        List<Timer> all = IntStream.range(0, 40)
                .mapToObj(i -> new Timer(timers, () -> fired.add(deadlines.get(i))))
                .toList();
        for (int step = 0; step < 200; step++) {
            int i = random.nextInt(all.size());
            if (random.nextInt(3) == 0) {
                all.get(i).cancel();
                deadlines.remove(i);
            } else {
                deadlines.put(i, random.nextLong(100));
                all.get(i).arm(deadlines.get(i));
            }
        }
        timers.expire(70);
        assertThat(fired)
                .isEqualTo(deadlines.values().stream()
                        .filter(deadline -> deadline <= 70)
                        .sorted()
                        .toList());
    }
}

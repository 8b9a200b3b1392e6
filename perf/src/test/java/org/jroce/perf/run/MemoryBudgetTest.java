package org.jroce.perf.run;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MemoryBudgetTest {
    private static final long MIB = 1 << 20;

    @Test
    void testsShareTheLimitAndGiveTheirPartsBack() {
        MemoryBudget budget = new MemoryBudget(10 * MIB);
        MemoryBudget.Reservation first = budget.newReservation();
        MemoryBudget.Reservation second = budget.newReservation();

        assertThat(first.tryTake(11 * MIB))
                .contains("the test needs 11 MiB of the server's memory, and its --max_memory is 10 MiB");
        assertThat(first.tryTake(6 * MIB)).isEmpty();
        assertThat(second.tryTake(5 * MIB).orElseThrow()).contains("other clients have 6 MiB");
        first.close();
        assertThat(second.tryTake(10 * MIB)).isEmpty();
    }
}

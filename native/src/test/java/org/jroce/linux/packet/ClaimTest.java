package org.jroce.linux.packet;

import static org.assertj.core.api.Assertions.assertThat;

import org.jroce.linux.Prerequisites;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ClaimTest {
    @BeforeAll
    static void requireLinux() {
        Prerequisites.requireLinux();
    }

    @Test
    void aNameHasOneHolderAtATime() {
        String name = "test/" + ProcessHandle.current().pid();
        assertThat(Claim.isTaken(name)).isFalse();

        try (Claim claim = Claim.tryTake(name).orElseThrow()) {
            assertThat(Claim.isTaken(name)).isTrue();
            assertThat(Claim.tryTake(name)).isEmpty();
            assertThat(Claim.isTaken(name + "/other")).isFalse();
        }

        assertThat(Claim.isTaken(name)).isFalse();
        Claim.tryTake(name).orElseThrow().close();
    }
}

package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.agrona.CloseHelper;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Debian's programs on jroce, against the same programs on Soft-RoCE. */
@ExtendWith(SoftRoce.Shared.class)
class RunInteropIT {
    private static SoftRoce guest;
    private static RunningService run;

    @BeforeAll
    static void open() {
        guest = SoftRoce.Shared.booted();
        guest.setMtu(1500);
        run = new RunningService(guest.host, "-d", "wire0");
    }

    @AfterEach
    void endPrograms() {
        run.endPrograms();
    }

    @AfterAll
    static void close() {
        CloseHelper.close(run);
    }

    @ParameterizedTest
    @MethodSource("org.jroce.it.Unmodified#all")
    void asClient(Unmodified program) {
        int port = Stock.freshPort();
        try (Program server = Stock.server(guest, program.server("rxe0", port), port)) {
            program.assertWentWell(run.start(Program.words(program.client("jroce0", port, SoftRoce.GUEST))), server);
        }
        assertThat(guest.bridge.passed(Bridge.Port.PORT1)).isGreaterThanOrEqualTo(10);
    }

    @ParameterizedTest
    @MethodSource("org.jroce.it.Unmodified#all")
    void asServer(Unmodified program) {
        int port = Stock.freshPort();
        Program server = run.server(program.server("jroce0", port), port);
        try (Program client = Stock.client(guest, program.client("rxe0", port, SoftRoce.HOST))) {
            program.assertWentWell(client, server);
        }
        assertThat(guest.bridge.passed(Bridge.Port.PORT1)).isPositive();
    }
}

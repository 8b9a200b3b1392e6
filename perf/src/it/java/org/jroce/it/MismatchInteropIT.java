package org.jroce.it;

import static org.assertj.core.api.Assertions.assertThat;

import org.jroce.it.StockPair.Role;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** perftest 6.06 compares no flags, and often hangs when they differ. Our end must stop, and say what it saw. */
@ExtendWith(SoftRoce.Shared.class)
class MismatchInteropIT {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            CLIENT | write_bw                 | read_bw          | its QP may not allow the operation
            CLIENT | atomic_bw                | read_bw          | and no test or size. This end runs 'atomic_bw
            SERVER | write_bw                 | read_bw          | the region does not allow the operation
            CLIENT | send_bw --peer-timeout 5 | write_bw         | It runs another test
            CLIENT | write_bw                 | write_bw -s 1000 | its region is too small for the message
            SERVER | send_bw -s 1000          | send_bw -s 2000  | expects 1000. Give both the same -s
            CLIENT | read_bw -q 2             | read_bw          | only 1. Give both the same -q
            SERVER | send_bw                  | send_bw -q 2     | more. Give both the same -q
            CLIENT | read_lat -R              | read_lat -z      | It has -z, and this end -R
            """)
    void ourEndStopsAndSaysWhy(Role role, String ours, String theirs, String words, SoftRoce guest) {
        guest.setMtu(9000);
        try (StockPair pair = StockPair.start(guest, role, ours + " -n 20 -u 17", theirs + " -n 20 -u 17")) {
            assertThat(Failure.of(pair.jroce(), 1)).contains(words);
        }
    }
}

package org.jroce.verbs;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.UnaryOperator;
import org.jroce.core.units.Time;

/** Two connected QPs under virtual time. */
final class VirtualConnection {
    final VirtualPair pair;
    final ConnectionEnd near;
    final ConnectionEnd far;

    VirtualConnection() {
        this(Transport.RC, 1, options -> options);
    }

    VirtualConnection(Transport transport, long seed, UnaryOperator<DeviceOptions.Builder> options) {
        pair = new VirtualPair(seed, false, options, options);
        near = new ConnectionEnd(pair.devices.get(0), qp -> qp.transport(transport));
        far = new ConnectionEnd(pair.devices.get(1), qp -> qp.transport(transport));
        ConnectionEnd.connect(near, far);
    }

    Completion next(CompletionQueue cq) {
        Completion completion = new Completion();
        assertThat(pair.runUntil(() -> cq.poll(completion), 60 * Time.SECOND_NS))
                .as("a completion")
                .isTrue();
        return completion;
    }

    CompletionStatus perform(ConnectionEnd end, SendRequest request) {
        end.qp.post(request);
        return next(end.cq).status();
    }

    void settle() {
        pair.runUntil(() -> false, Time.SECOND_NS);
    }
}

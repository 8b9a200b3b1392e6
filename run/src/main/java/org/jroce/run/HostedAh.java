package org.jroce.run;

import org.jroce.core.wire.Route;
import org.jroce.transport.engine.Engine;
import org.jroce.transport.qp.AddressVector;
import org.jroce.transport.queue.Handles;

/** An {@code ibv_ah}. */
final class HostedAh extends Held {
    final int number;
    private final Handles<AddressVector> table;

    HostedAh(Engine engine, HostedPd pd, Route route, int trafficClass) {
        super(pd);
        this.table = engine.addressVectors();
        this.number = table.add(new AddressVector(pd.id, route, trafficClass));
    }

    @Override
    void release() {
        table.remove(number);
    }
}

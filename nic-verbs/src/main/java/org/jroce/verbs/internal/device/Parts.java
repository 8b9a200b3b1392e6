package org.jroce.verbs.internal.device;

import java.util.random.RandomGenerator;
import org.jroce.transport.cm.ConnectionManager;
import org.jroce.transport.engine.Engine;

/** What is inside an open device. Only the driver may be used from another thread than the engine's. */
public record Parts(
        Engine engine, Driver driver, ConnectionManager connectionManager, Services services, RandomGenerator random) {}

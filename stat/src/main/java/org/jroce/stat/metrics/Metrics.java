package org.jroce.stat.metrics;

import java.util.function.Consumer;
import org.jroce.verbs.Device;

/** What a command shows to Prometheus. Nothing is read until a scrape asks for it. */
public interface Metrics extends AutoCloseable {
    /** For a command without {@code --metrics}. It keeps nothing, and loads none of Prometheus's classes. */
    Metrics OFF = new Metrics() {};

    /** Shows a device under its own name. */
    default void publish(Device device) {
        publish(device.name(), device);
    }

    /** The devices of one name are added up, and what a device has counted stays in the sum when it is closed. */
    default void publish(String name, Device device) {}

    /** Each scrape runs the source, on the scraper's thread. One source runs at a time. */
    default void add(Consumer<Samples> source) {}

    /** Stops serving at once, whatever a scraper is doing. */
    @Override
    default void close() {}
}

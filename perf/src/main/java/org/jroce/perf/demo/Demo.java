package org.jroce.perf.demo;

import java.io.PrintWriter;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jroce.core.link.CaptureLink;
import org.jroce.core.wire.Packet;
import org.jroce.perf.RunFailure;
import org.jroce.perf.traffic.Lanes;
import org.jroce.perf.traffic.Layout;
import org.jroce.perf.traffic.WriteStream;
import org.jroce.perf.traffic.WriteTarget;
import org.jroce.verbs.Device;
import org.jspecify.annotations.Nullable;

/** Two NICs exchange verified WRITEs: on a clean link, then with loss, then with congestion marks. */
public final class Demo {
    private static final int SENDER = 0;
    private static final int RECEIVER = 1;
    private static final Layout LAYOUT = Layout.verified(1, 65_536, 32);
    private static final Duration TICK = Duration.ofMillis(1);

    private final Weather weather = new Weather();
    private final Stage stage;
    private final @Nullable Path pcap;
    private final PrintWriter out;

    public Demo(Stage stage, @Nullable Path pcap, PrintWriter out) {
        this.stage = stage;
        this.pcap = pcap;
        this.out = out;
    }

    /** @throws RunFailure if a byte arrives wrong or a QP fails */
    public void run() throws InterruptedException {
        try (Sampler sampler = pcap == null ? null : new Sampler(pcap);
                Device sender = stage.open(SENDER, link -> weather.applyTo(link, 1));
                Device receiver = stage.open(
                        RECEIVER,
                        link -> weather.applyTo(sampler == null ? link : new CaptureLink(link, sampler), 2))) {
            Lanes sending = new Lanes(sender, sender.addresses().get(0), LAYOUT, Lanes.Role.WRITER);
            Lanes receiving = new Lanes(receiver, receiver.addresses().get(0), LAYOUT, Lanes.Role.TARGET);
            stage.connect(SENDER, sending, receiving);
            stage.connect(RECEIVER, receiving, sending);
            WriteTarget target = new WriteTarget(receiving);
            WriteStream stream = new WriteStream(sending, receiving.keys(), WriteStream.Observer.NONE);
            out.println("Two RoCEv2 NICs over " + stage.description() + ".");
            out.printf(
                    "%s writes 64 KiB messages to %s at path MTU %d, and every byte is checked.%n",
                    sender.addresses().get(0).getHostAddress(),
                    receiver.addresses().get(0).getHostAddress(),
                    sender.pathMtu());

            Consumer<Predicate<Packet>> takeSample = sampler == null ? sign -> {} : sampler::takeSample;
            whileServing(target, new Phases(stream, sending, weather, takeSample, out));
            if (target.wrong() > 0 || target.arrived() != stream.completed()) {
                throw new RunFailure(
                        "verification failed: " + target.firstFault().orElse("messages are missing"));
            }
            out.printf(
                    Locale.ROOT,
                    "%nVerified %d messages, %.2f GB: all intact.%n",
                    target.arrived(),
                    target.arrived() * LAYOUT.messageBytes() / 1e9);
        }
        if (pcap != null) {
            out.println("A sample of each phase, as the receiver saw it, is in " + pcap);
        }
        out.flush();
    }

    /** The receiver gets a thread, and the sender keeps this one. */
    private static void whileServing(WriteTarget target, Phases phases) throws InterruptedException {
        AtomicBoolean serving = new AtomicBoolean(true);
        CompletableFuture<Void> server = CompletableFuture.runAsync(
                () -> {
                    try {
                        while (serving.get()) {
                            target.serve(TICK);
                        }
                        target.finish();
                    } catch (InterruptedException e) {
                        Thread.currentThread().interrupt();
                    }
                },
                task -> new Thread(task, "demo-receiver").start());
        try {
            phases.run();
        } finally {
            serving.set(false);
            awaitEnd(server);
        }
    }

    private static void awaitEnd(CompletableFuture<Void> server) {
        try {
            server.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        }
    }
}

package org.jroce.perf.rping;

import java.nio.ByteBuffer;
import java.util.Optional;
import org.jroce.perf.DamagedPacketWarning;
import org.jroce.perf.plan.Addresses;
import org.jroce.report.Console;
import org.jroce.report.RunFailure;
import org.jroce.verbs.Access;
import org.jroce.verbs.ConnectionRequest;
import org.jroce.verbs.Device;
import org.jroce.verbs.Listener;
import org.jroce.verbs.SendRequest;
import org.jroce.verbs.Transport;

/** READs each text that a client offers, and WRITEs it back. It serves one client at a time. */
public record RpingServer(RpingPlan plan, Device device, Console console) {

    public void run() throws InterruptedException {
        Addresses.requireOwn(device, plan.address());
        try (Listener listener = device.listen(plan.port())) {
            console.notice("listening on RDMA CM port " + plan.port() + " for a client, with RoCE on " + device.name());
            boolean served = false;
            while (!served || plan.persistent()) {
                try (ConnectionRequest request = awaitRequest(listener)) {
                    if (accepts(request)) {
                        served = true;
                        serve(request);
                    }
                } catch (RunFailure e) {
                    if (!plan.persistent()) {
                        throw e;
                    }
                    console.notice(String.valueOf(e.getMessage()));
                }
            }
        }
    }

    private ConnectionRequest awaitRequest(Listener listener) throws InterruptedException {
        DamagedPacketWarning damageWarning = new DamagedPacketWarning(device, console::notice);
        while (true) {
            Optional<ConnectionRequest> request = listener.await(DamagedPacketWarning.INTERVAL);
            if (request.isPresent()) {
                return request.get();
            }
            damageWarning.poll();
        }
    }

    private boolean accepts(ConnectionRequest request) {
        return request.transport() == Transport.RC
                && (plan.address() == null || request.localAddress().equals(plan.address()));
    }

    private void serve(ConnectionRequest request) throws InterruptedException {
        String client = request.peer().getAddress().getHostAddress();
        try (RpingEnd end = new RpingEnd(device, request.localAddress(), plan.peerTimeout(), Access.LOCAL_WRITE)) {
            end.accept(request);
            long pings = 0;
            try {
                while (true) {
                    echo(end, pings);
                    pings++;
                }
            } catch (RpingEnd.Disconnected e) {
                console.notice("the client " + client + " disconnected after " + pings + " pings");
            }
        }
    }

    private void echo(RpingEnd end, long number) throws InterruptedException, RpingEnd.Disconnected {
        RpingEnd.Buffer source = end.awaitSignal("before ping " + number);
        if (source.length() < 0 || source.length() > RpingPlan.MAX_MESSAGE_BYTES) {
            throw new RunFailure(
                    "the client offers " + Integer.toUnsignedString(source.length()) + " bytes. Is it rping?");
        }
        end.post(new SendRequest().read(source.address(), source.remoteKey()).buffer(end.data, 0, source.length()));
        end.awaitCompletions("while reading ping " + number);
        ByteBuffer text = end.data.buffer(0, source.length());
        if (plan.verbose()) {
            console.out().println("server ping data: " + RpingEnd.show(text));
            console.out().flush();
        }
        end.signal(RpingEnd.Buffer.NONE);

        RpingEnd.Buffer sink = end.awaitSignal("in the middle of ping " + number);
        end.post(new SendRequest()
                .write(sink.address(), sink.remoteKey())
                .buffer(end.data, 0, RpingEnd.textLength(text)));
        end.awaitCompletions("while writing ping " + number + " back");
        end.signal(RpingEnd.Buffer.NONE);
    }
}

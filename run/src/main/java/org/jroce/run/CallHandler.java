package org.jroce.run;

import org.jroce.core.wire.Route;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.sys.Struct;
import org.jroce.linux.unix.Caller;

/**
 * Answers one program's control calls, on a thread that waits for it, and for the kernel, so that the engine never
 * does.
 */
final class CallHandler {
    private final Caller caller;
    private final ClientProcess program;
    private final Adapter adapter;
    private final HandleTable holdings;

    CallHandler(Caller caller, ClientProcess program) {
        this.caller = caller;
        this.program = program;
        this.adapter = program.adapter;
        this.holdings = program.holdings;
    }

    /** Returns when the program has gone. */
    void run() {
        Struct wire = new Struct(Message.BYTES);
        boolean isThere = true;
        while (isThere) {
            isThere = caller.receive(wire) && answer(Message.copyOf(wire)).sendTo(caller, wire);
        }
    }

    private Message answer(Message request) {
        Message reply = new Message().put(0);
        String name = "a call";
        try {
            Call call = Call.of(request.nextInt());
            name = call.toString();
            onEngine(prepare(call, request, reply));
            return reply;
        } catch (ErrnoException e) {
            return refuse(name, e.errno(), e);
        } catch (LinuxException e) {
            return refuse(name, e.errno() == 0 ? Errno.EINVAL : e.errno(), e);
        } catch (IllegalArgumentException e) {
            return refuse(name, Errno.EINVAL, e);
        }
    }

    private Message refuse(String call, int errno, RuntimeException reason) {
        // These say all there is to say, and healthy programs meet them and carry on.
        if (errno != Errno.EOPNOTSUPP && errno != Errno.EBUSY && errno != Errno.EINPROGRESS) {
            onEngine(() -> program.tell(call, call + ": " + reason.getMessage()));
        }
        return new Message().put(errno);
    }

    private void onEngine(Runnable step) {
        adapter.onEngine(() -> {
            if (program.isClosed()) {
                throw new IllegalStateException("the service is closing");
            }
            program.drainPosts();
            try {
                step.run();
            } catch (OutOfMemoryError e) {
                throw new ErrnoException(
                        Errno.ENOMEM, "the service's heap is full; JROCE_JAVA_OPTS=-Xmx sets its size");
            }
        });
    }

    /** Looks up the route, for the calls that need one, and returns the rest of the work. */
    private Runnable prepare(Call call, Message request, Message reply) {
        switch (call) {
            case CREATE_AH -> {
                int pd = request.nextInt();
                AddressAttributes address = AddressAttributes.read(request);
                Route route = address.resolve(adapter, request);
                return () -> {
                    HostedAh ah = holdings.add(new HostedAh(
                            adapter.engine, holdings.get(pd, HostedPd.class), route, address.trafficClass()));
                    reply.put(ah.handle, ah.number);
                };
            }
            case MODIFY_QP -> {
                int qp = request.nextInt();
                QpAttributes change = QpAttributes.read(request, adapter);
                return () -> holdings.get(qp, HostedQp.class).modify(change);
            }

            default -> {
                return () -> execute(call, request, reply);
            }
        }
    }

    private void execute(Call call, Message request, Message reply) {
        switch (call) {
            case HELLO -> program.greet(request, reply);
            case DESTROY -> holdings.destroy(program.take(request, Held.class));
            case TAKE_EVENT -> program.take(request, EventSource.class).take(reply);
            case QUERY_DEVICE -> adapter.describe(reply);
            case QUERY_GID -> reply.put(adapter.gids.get(request.nextInt()));
            case OPEN_CONTEXT -> addEventSource(new Context(program), reply);
            case ALLOC_PD ->
                reply.put(
                        holdings.add(new HostedPd(program.take(request, Context.class), adapter.newProtectionDomain()))
                                .handle);
            case REG_MR ->
                holdings.add(new HostedRegion(adapter.engine.regions(), HostedRegion.Terms.read(program, request)))
                        .describe(reply);
            case REREG_MR ->
                program.take(request, HostedRegion.class)
                        .change(HostedRegion.Terms.read(program, request))
                        .describe(reply);
            case CREATE_COMP_CHANNEL -> {
                CompletionChannel channel =
                        holdings.add(new CompletionChannel(adapter.engine, program.take(request, Context.class)));
                reply.put(channel.handle).giveAway(channel.pipe.readingEnd());
            }
            case CREATE_CQ ->
                holdings.add(new HostedCq(
                                program,
                                program.take(request, Context.class),
                                holdings.getOptional(request.nextInt(), CompletionChannel.class),
                                request.nextUpTo("cqe", Adapter.MAX_CQ_DEPTH)))
                        .describe(reply);
            case CREATE_SRQ ->
                holdings.add(new HostedSrq(
                                program, program.take(request, HostedPd.class), QueueSizes.read(request, "srq")))
                        .describe(reply);
            case MODIFY_SRQ -> program.take(request, HostedSrq.class).armLimit(request);
            case QUERY_SRQ -> reply.put(program.take(request, HostedSrq.class).limit());
            case CREATE_QP -> holdings.add(HostedQp.create(program, request)).describe(reply);
            case QUERY_QP -> program.take(request, HostedQp.class).query(reply);
            case CREATE_EVENT_CHANNEL -> addEventSource(new CmEventChannel(), reply);
            case CREATE_ID ->
                reply.put(holdings.add(new HostedCmId(
                                program, program.take(request, CmEventChannel.class), request.nextBoolean()))
                        .handle);
            default -> executeOnId(call, program.take(request, HostedCmId.class), request, reply);
        }
    }

    private void executeOnId(Call call, HostedCmId id, Message request, Message reply) {
        switch (call) {
            case MIGRATE_ID -> id.migrate(program.take(request, CmEventChannel.class));
            case SET_OPTION -> id.options.set(request);
            case BIND_ADDR -> id.bind(CmAddress.read(request)).write(reply);
            case RESOLVE_ADDR -> id.resolveAddress(CmAddress.read(request), CmAddress.read(request), request.nextInt());
            case RESOLVE_ROUTE -> id.resolveRoute();
            case INIT_QP_ATTR -> id.qpAttributes(request.nextInt()).write(reply);
            case LISTEN -> id.listen(request.nextInt()).write(reply);
            case CONNECT -> id.connect(ConnectParameters.read(program, request));
            case ACCEPT -> id.accept(ConnectParameters.read(program, request));
            case REJECT -> id.reject(request.nextData());
            case ESTABLISH -> id.exchange().establish();
            case DISCONNECT -> reply.put(id.exchange().disconnect() ? 1 : 0);
            default -> throw new IllegalStateException(call + " has no answer");
        }
    }

    private void addEventSource(EventSource source, Message reply) {
        reply.put(holdings.add(source).handle).share(source.descriptor());
    }
}

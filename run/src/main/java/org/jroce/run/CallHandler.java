package org.jroce.run;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jroce.core.wire.Route;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.unix.Caller;

/**
 * Answers one program's control calls. It has a thread of its own, so that the engine's thread never waits for the
 * program or for a route from the kernel.
 */
final class CallHandler {
    private static final Record NO_FIELDS = new Call.NoFields();

    private final Caller caller;
    private final ClientProcess program;
    private final Adapter adapter;
    private final HandleTable holdings;
    private final CallCodec codec = new CallCodec();
    private final List<Descriptor> replyDescriptors = new ArrayList<>();
    private final List<Descriptor> closedAfterReply = new ArrayList<>();

    CallHandler(Caller caller, ClientProcess program) {
        this.caller = caller;
        this.program = program;
        this.adapter = program.adapter;
        this.holdings = program.holdings;
    }

    /** Returns when the program has gone. */
    void run() {
        boolean isConnected = true;
        while (isConnected && caller.receive(codec.message)) {
            answer();
            isConnected = caller.send(codec.message, replyDescriptors);
            CloseHelper.closeAll(closedAfterReply);
            replyDescriptors.clear();
            closedAfterReply.clear();
        }
    }

    private void answer() {
        String name = "a call";
        try {
            Call call = codec.readCall();
            name = call.toString();
            codec.writeReply(0, call.reply.cast(onEngine(prepare(call, codec.readRequest(call)))));
        } catch (ErrnoException e) {
            refuse(name, e.errno(), e);
        } catch (LinuxException e) {
            refuse(name, e.errno() == 0 ? Errno.EINVAL : e.errno(), e);
        } catch (IllegalArgumentException e) {
            refuse(name, Errno.EINVAL, e);
        }
    }

    private void refuse(String call, int errno, RuntimeException reason) {
        // Correct programs get these three errors too and handle them, so a warning would only be noise.
        if (errno != Errno.EOPNOTSUPP && errno != Errno.EBUSY && errno != Errno.EINPROGRESS) {
            onEngine(() -> {
                program.tell(call, call + ": " + reason.getMessage());
                return NO_FIELDS;
            });
        }
        codec.writeReply(errno, NO_FIELDS);
    }

    private Record onEngine(Supplier<Record> step) {
        return adapter.parts.driver().call(() -> {
            if (program.isClosed()) {
                throw new IllegalStateException("the service is closing");
            }
            program.drainPosts();
            try {
                return step.get();
            } catch (OutOfMemoryError e) {
                throw new ErrnoException(
                        Errno.ENOMEM, "the service's heap is full; JROCE_JAVA_OPTS=-Xmx sets its size");
            }
        });
    }

    /** Looks up the route, for the calls that need one, and returns the rest of the work. */
    private Supplier<Record> prepare(Call call, Record request) {
        if (request instanceof Requests.CreateAh create) {
            Route route = create.address().resolve(adapter, create.waitedMs());
            return () -> {
                HostedPd pd = holdings.get(create.pd(), HostedPd.class);
                HostedAh ah = holdings.add(
                        new HostedAh(adapter.engine, pd, route, create.address().trafficClass()));
                return new Replies.CreatedAh(ah.handle, ah.number);
            };
        }
        if (request instanceof Requests.ModifyQp modify) {
            QpAttributes change = QpAttributes.from(modify.attributes(), adapter, modify.waitedMs());
            return () -> {
                holdings.get(modify.qp(), HostedQp.class).modify(change);
                return NO_FIELDS;
            };
        }
        return () -> request instanceof Requests.IdRequest onId
                ? executeOnId(call, holdings.get(onId.id(), HostedCmId.class), request)
                : execute(call, request);
    }

    private Record execute(Call call, Record request) {
        return switch (call) {
            case HELLO -> {
                program.attachMemory(((Requests.Hello) request).identityPageAddress());
                yield new Replies.HelloReply(sendAndClose(program.posts.file()), sendAndClose(program.doorbellEnd()));
            }
            case DESTROY -> {
                holdings.destroy(named(request, Held.class));
                yield NO_FIELDS;
            }
            case TAKE_EVENT -> named(request, EventSource.class).take();
            case QUERY_DEVICE -> adapter.describe();
            case QUERY_GID -> new Replies.GidEntry(adapter.gids.get(((Requests.QueryGid) request).index()));
            case OPEN_CONTEXT -> addEventSource(new Context(program));
            case ALLOC_PD -> add(new HostedPd(named(request, Context.class), adapter.newProtectionDomain()));
            case REG_MR -> {
                HostedRegion.Terms terms = HostedRegion.Terms.from(program, ((Requests.RegMr) request).attributes());
                yield holdings.add(new HostedRegion(adapter.engine.regions(), terms))
                        .describe();
            }
            case REREG_MR -> {
                Requests.ReregMr rereg = (Requests.ReregMr) request;
                HostedRegion region = holdings.get(rereg.mr(), HostedRegion.class);
                yield region.change(HostedRegion.Terms.from(program, rereg.attributes()))
                        .describe();
            }
            case CREATE_COMP_CHANNEL -> {
                CompletionChannel channel =
                        holdings.add(new CompletionChannel(adapter.engine, named(request, Context.class)));
                sendAndClose(channel.pipe.readingEnd());
                yield new Replies.CreatedWithFd(channel.handle, 0);
            }
            case CREATE_CQ -> createCq((Requests.CreateCq) request);
            case CREATE_SRQ -> {
                Requests.CreateSrq create = (Requests.CreateSrq) request;
                HostedPd pd = holdings.get(create.pd(), HostedPd.class);
                yield holdings.add(new HostedSrq(program, pd, QueueSizes.check(create.capacity(), "srq")))
                        .describe();
            }
            case MODIFY_SRQ -> {
                Requests.ModifySrq modify = (Requests.ModifySrq) request;
                holdings.get(modify.srq(), HostedSrq.class).armLimit(modify.limit());
                yield NO_FIELDS;
            }
            case QUERY_SRQ ->
                new Replies.SrqLimit(named(request, HostedSrq.class).limit());
            case CREATE_QP ->
                holdings.add(HostedQp.create(program, (Requests.CreateQp) request))
                        .describe();
            case QUERY_QP -> named(request, HostedQp.class).query();
            case CREATE_EVENT_CHANNEL -> addEventSource(new CmEventChannel());
            case CREATE_ID -> {
                Requests.CreateId create = (Requests.CreateId) request;
                CmEventChannel channel = holdings.get(create.channel(), CmEventChannel.class);
                yield add(new HostedCmId(program, channel, create.isForDatagrams()));
            }
            default -> throw new IllegalStateException(call + " has no answer");
        };
    }

    private Record executeOnId(Call call, HostedCmId id, Record request) {
        if (request instanceof Requests.BindAddr bind) {
            return id.bind(bind.address());
        } else if (request instanceof Requests.ListenOnId listen) {
            return id.listen(listen.backlog());
        } else if (request instanceof Requests.InitQpAttr init) {
            return id.qpAttributes(init.state()).toValues();
        } else if (call == Call.DISCONNECT) {
            return new Replies.DisconnectReply(id.exchange().disconnect());
        } else if (request instanceof Requests.MigrateId migrate) {
            id.migrate(holdings.get(migrate.channel(), CmEventChannel.class));
        } else if (request instanceof Requests.SetOption option) {
            id.options.set(option.name(), option.value());
        } else if (request instanceof Requests.ResolveAddr resolve) {
            id.resolveAddress(resolve.source(), resolve.destination(), resolve.timeoutMs());
        } else if (call == Call.RESOLVE_ROUTE) {
            id.resolveRoute();
        } else if (call == Call.CONNECT && request instanceof Requests.ConnectOrAccept connect) {
            id.connect(ConnectParameters.from(program, connect.parameters()));
        } else if (call == Call.ACCEPT && request instanceof Requests.ConnectOrAccept accept) {
            id.accept(ConnectParameters.from(program, accept.parameters()));
        } else if (request instanceof Requests.RejectPeer reject) {
            id.reject(reject.privateData());
        } else if (call == Call.ESTABLISH) {
            id.exchange().establish();
        } else {
            throw new IllegalStateException(call + " has no answer");
        }
        return NO_FIELDS;
    }

    private Record createCq(Requests.CreateCq request) {
        HostedCq cq = holdings.add(new HostedCq(
                program,
                holdings.get(request.context(), Context.class),
                holdings.getOptional(request.channel(), CompletionChannel.class),
                ErrnoException.upTo("cqe", request.depth(), Adapter.MAX_CQ_DEPTH)));
        sendAndClose(cq.file());
        return new Replies.CreatedWithFd(cq.handle, cq.ring.ring().capacity());
    }

    private <T extends Held> T named(Record request, Class<T> kind) {
        return holdings.get(((Requests.ByHandle) request).handle(), kind);
    }

    private Record add(Held held) {
        return new Replies.Created(holdings.add(held).handle);
    }

    private Record addEventSource(EventSource source) {
        replyDescriptors.add(holdings.add(source).descriptor());
        return new Replies.CreatedWithFd(source.handle, 0);
    }

    /** Sends the descriptor with the reply, and then closes the service's copy. Returns its position in the reply. */
    private int sendAndClose(Descriptor descriptor) {
        closedAfterReply.add(descriptor);
        replyDescriptors.add(descriptor);
        return replyDescriptors.size() - 1;
    }
}

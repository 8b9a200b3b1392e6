package org.jroce.run;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.agrona.CloseHelper;
import org.jroce.core.wire.Route;
import org.jroce.core.wire.Service;
import org.jroce.linux.sys.Descriptor;
import org.jroce.linux.sys.Errno;
import org.jroce.linux.sys.LinuxException;
import org.jroce.linux.unix.Caller;
import org.jroce.run.XrcDomains.UserXrcd;
import org.jroce.verbs.internal.core.Ah;
import org.jroce.verbs.internal.core.Arguments;
import org.jroce.verbs.internal.core.Context;
import org.jroce.verbs.internal.core.Mr;
import org.jroce.verbs.internal.core.Mw;
import org.jroce.verbs.internal.core.Pd;
import org.jroce.verbs.internal.core.Qp;
import org.jroce.verbs.internal.core.QpAttributes;
import org.jroce.verbs.internal.core.Srq;
import org.jroce.verbs.internal.core.VerbsObject;
import org.jspecify.annotations.Nullable;

/**
 * Answers one program's control calls. It has a thread of its own, so that the engine's thread never waits for the
 * program or for a route from the kernel.
 */
final class CallHandler {
    private static final Record NO_FIELDS = new Call.NoFields();

    private final Caller caller;
    private final ClientProcess program;
    private final ServiceWarmUp warmUp;
    private final SharedDevice device;
    private final HandleTable handles;
    private final CallCodec codec = new CallCodec();
    private final List<Descriptor> replyDescriptors = new ArrayList<>();
    private final List<Descriptor> closedAfterReply = new ArrayList<>();

    CallHandler(Caller caller, ClientProcess program, ServiceWarmUp warmUp) {
        this.caller = caller;
        this.warmUp = warmUp;
        this.program = program;
        this.device = program.device;
        this.handles = program.handles;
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
        Call call = null;
        try {
            call = codec.readCall();
            answer(call, codec.readRequest(call));
        } catch (ErrnoException e) {
            refuse(call, e);
        } catch (LinuxException e) {
            refuse(call, new ErrnoException(e.errno() == 0 ? Errno.EINVAL : e.errno(), String.valueOf(e.getMessage())));
        } catch (IllegalArgumentException e) {
            refuse(call, new ErrnoException(Errno.EINVAL, String.valueOf(e.getMessage())));
        }
    }

    private void answer(Call call, Record request) {
        Supplier<Record> work = prepare(call, request);
        codec.writeReply(0, call.reply.cast(onEngine(() -> {
            Record reply = work.get();
            program.onSuccess(call);
            return reply;
        })));
        if (request instanceof Requests.ModifyQp modify && UserQp.isToReadyToReceive(modify)) {
            // Traffic is about to begin. A server is listening by now, and the QP answers its peer meanwhile.
            warmUp.await();
        }
    }

    private void refuse(@Nullable Call call, ErrnoException refusal) {
        int errno = refusal.errno();
        // Correct programs get these three errors too and handle them, so a warning would only be noise.
        if (call != null && errno != Errno.EOPNOTSUPP && errno != Errno.EBUSY && errno != Errno.EINPROGRESS) {
            String what = call + ": " + refusal.getMessage();
            onEngine(() -> {
                if (refusal.mayBeProbe()) {
                    program.onFailedProbe(call, what);
                } else {
                    program.tell(call.toString(), what);
                }
                return NO_FIELDS;
            });
        }
        codec.writeReply(errno, NO_FIELDS);
    }

    private Record onEngine(Supplier<Record> step) {
        return device.driver.call(() -> {
            if (program.isClosed()) {
                throw new IllegalStateException("the service is closing");
            }
            program.drainPosts();
            try {
                return step.get();
            } catch (IllegalStateException e) {
                throw new ErrnoException(Errno.EINVAL, String.valueOf(e.getMessage()));
            } catch (UnsupportedOperationException e) {
                throw new ErrnoException(Errno.EOPNOTSUPP, String.valueOf(e.getMessage()));
            } catch (OutOfMemoryError e) {
                throw new ErrnoException(
                        Errno.ENOMEM, "the service's heap is full; JROCE_JAVA_OPTS=-Xmx sets its size");
            }
        });
    }

    /** Looks up the route, for the calls that need one, and returns the rest of the work. */
    private Supplier<Record> prepare(Call call, Record request) {
        if (request instanceof Requests.CreateAh create) {
            Route route = create.address().resolve(device, create.waitedMs());
            return () -> {
                Ah ah = new Ah(
                        handles.get(create.pd(), Pd.class),
                        route,
                        create.address().trafficClass());
                return new Replies.CreatedAh(add(ah), ah.number);
            };
        }
        if (request instanceof Requests.ModifyQp modify) {
            QpAttributes change = UserQp.attributesIn(modify, device);
            return () -> {
                handles.get(modify.qp(), UserQp.class)
                        .modify(change, modify.attributes().address());
                return NO_FIELDS;
            };
        }
        return () -> request instanceof Requests.IdRequest onId
                ? executeOnId(call, handles.get(onId.id(), UserCmId.class), request)
                : execute(call, request);
    }

    private Record execute(Call call, Record request) {
        return switch (call) {
            case HELLO -> {
                program.attachMemory(((Requests.Hello) request).identityPageAddress());
                yield new Replies.HelloReply(sendAndClose(program.posts.file()), sendAndClose(program.doorbellEnd()));
            }
            case DESTROY -> {
                handles.destroy(named(request, UserObject.class));
                yield NO_FIELDS;
            }
            case TAKE_EVENT -> named(request, EventChannel.class).take();
            case QUERY_DEVICE -> device.describe();
            case QUERY_GID -> new Replies.GidEntry(device.gids.get(((Requests.QueryGid) request).index()));
            case OPEN_CONTEXT -> addEventChannel(new UserContext(program));
            case ALLOC_PD -> new Replies.Created(add(new Pd(named(request, Context.class))));
            case ALLOC_PARENT_DOMAIN -> new Replies.Created(add(new Pd(named(request, Pd.class))));
            case ALLOC_MW -> {
                Requests.AllocMw alloc = (Requests.AllocMw) request;
                int type = Arguments.range("a window's type", alloc.type(), 1, 2);
                Mw mw = new Mw(handles.get(alloc.pd(), Pd.class), type == 2);
                yield new Replies.CreatedMr(add(mw), mw.window.key());
            }
            case ADVISE_MR ->
                new Replies.ProgramAddress(Registration.addressOfAdvice(program, (Requests.AdviseMr) request));
            case REG_MR -> {
                Registration wanted = Registration.from(program, ((Requests.RegMr) request).attributes());
                Mr mr = new Mr(wanted.pd(), wanted.rights(), wanted.iova(), wanted.memory());
                yield new Replies.CreatedMr(add(mr), mr.region().key());
            }
            case REREG_MR -> {
                Requests.ReregMr rereg = (Requests.ReregMr) request;
                Mr mr = handles.get(rereg.mr(), Mr.class);
                Registration wanted = Registration.from(program, rereg.attributes());
                mr.reregister(wanted.pd(), wanted.rights(), wanted.iova(), wanted.memory());
                yield new Replies.CreatedMr(rereg.mr(), mr.region().key());
            }
            case CREATE_EVENT_CHANNEL -> addEventChannel(new EventChannel(program, new VerbsObject("event channel")));
            case CREATE_ID -> {
                Requests.CreateId create = (Requests.CreateId) request;
                Service service = create.isForDatagrams() ? Service.UD : Service.RC;
                yield new Replies.Created(
                        handles.add(new UserCmId(handles.get(create.channel(), EventChannel.class), service)).handle);
            }
            default -> executeOnQueue(call, request);
        };
    }

    private Record executeOnQueue(Call call, Record request) {
        return switch (call) {
            case CREATE_COMP_CHANNEL -> {
                CompletionChannel channel = handles.add(new CompletionChannel(program, named(request, Context.class)));
                sendAndClose(channel.pipe.readingEnd());
                yield new Replies.CreatedWithFd(channel.handle, 0);
            }
            case CREATE_CQ -> describeCq(handles.add(UserCq.create(program, (Requests.CreateCq) request)));
            case CREATE_SRQ ->
                handles.add(UserSrq.create(program, (Requests.CreateSrq) request))
                        .describe();
            case MODIFY_SRQ -> {
                Requests.ModifySrq modify = (Requests.ModifySrq) request;
                handles.get(modify.srq(), Srq.class).armLimit(modify.limit());
                yield NO_FIELDS;
            }
            case QUERY_SRQ -> new Replies.SrqLimit(named(request, Srq.class).limit());
            case CREATE_QP ->
                handles.add(UserQp.create(program, (Requests.CreateQp) request)).describe();
            case QUERY_QP -> named(request, UserQp.class).query();
            case RESIZE_CQ -> {
                Requests.Resize resize = (Requests.Resize) request;
                UserCq cq = handles.get(resize.queue(), UserCq.class);
                cq.resize(resize.depth());
                yield describeCq(cq);
            }
            case RESIZE_SRQ -> {
                Requests.Resize resize = (Requests.Resize) request;
                handles.get(resize.queue(), UserSrq.class).resize(resize.depth());
                yield NO_FIELDS;
            }
            case OPEN_XRCD ->
                new Replies.Created(handles.add(device.xrcDomains.open(program, (Requests.OpenXrcd) request)).handle);
            case CREATE_XRC_TARGET ->
                handles.add(named(request, UserXrcd.class).createTarget()).describe();
            case OPEN_XRC_TARGET -> {
                Requests.OpenXrcTarget open = (Requests.OpenXrcTarget) request;
                yield handles.add(handles.get(open.xrcd(), UserXrcd.class).openTarget(open.qpn()))
                        .describe();
            }
            case ATTACH_MCAST, DETACH_MCAST -> {
                Requests.QpAndGroup membership = (Requests.QpAndGroup) request;
                Qp qp = handles.get(membership.qp(), UserQp.class).qp;
                if (call == Call.ATTACH_MCAST) {
                    qp.attach(membership.group());
                } else {
                    qp.detach(membership.group());
                }
                yield NO_FIELDS;
            }
            default -> throw new IllegalStateException(call + " has no answer");
        };
    }

    private Record executeOnId(Call call, UserCmId id, Record request) {
        if (request instanceof Requests.BindAddr bind) {
            return id.bind(bind.address());
        } else if (request instanceof Requests.ListenOnId listen) {
            return id.listen(listen.backlog());
        } else if (request instanceof Requests.InitQpAttr init) {
            return UserQp.valuesOf(id.qpAttributes(QpAttributes.stateOf(init.state())), device);
        } else if (call == Call.DISCONNECT) {
            return new Replies.DisconnectReply(id.connection().disconnect());
        } else if (request instanceof Requests.MigrateId migrate) {
            id.migrate(handles.get(migrate.channel(), EventChannel.class));
        } else if (request instanceof Requests.SetOption option) {
            id.options.set(option.name(), option.value());
        } else if (request instanceof Requests.ResolveAddr resolve) {
            id.resolveAddress(resolve.source(), resolve.destination(), resolve.timeoutMs());
        } else if (request instanceof Requests.JoinMulticast join) {
            id.joinMulticast(join.group());
        } else if (call == Call.RESOLVE_ROUTE) {
            id.resolveRoute();
        } else if (call == Call.CONNECT && request instanceof Requests.ConnectOrAccept connect) {
            id.connect(connect.parameters());
        } else if (call == Call.ACCEPT && request instanceof Requests.ConnectOrAccept accept) {
            id.connection().accept(accept.parameters());
        } else if (request instanceof Requests.RejectPeer reject) {
            id.connection().reject(reject.privateData());
        } else if (call == Call.ESTABLISH) {
            id.connection().establish();
        } else {
            throw new IllegalStateException(call + " has no answer");
        }
        return NO_FIELDS;
    }

    private Record describeCq(UserCq cq) {
        sendAndClose(cq.file());
        return new Replies.CreatedWithFd(cq.handle, cq.cq.ring.ring().capacity());
    }

    private <T> T named(Record request, Class<T> kind) {
        return handles.get(((Requests.ByHandle) request).handle(), kind);
    }

    /** Returns the new handle. */
    private int add(VerbsObject object) {
        return handles.add(new UserObject(program, object)).handle;
    }

    private Record addEventChannel(EventChannel source) {
        replyDescriptors.add(handles.add(source).descriptor());
        return new Replies.CreatedWithFd(source.handle, 0);
    }

    /** Sends the descriptor with the reply, and then closes the service's copy. Returns its position in the reply. */
    private int sendAndClose(Descriptor descriptor) {
        closedAfterReply.add(descriptor);
        replyDescriptors.add(descriptor);
        return replyDescriptors.size() - 1;
    }
}

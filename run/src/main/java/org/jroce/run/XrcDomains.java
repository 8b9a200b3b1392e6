package org.jroce.run;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jroce.linux.sys.Errno;
import org.jroce.verbs.internal.core.Context;
import org.jroce.verbs.internal.core.Qp;
import org.jroce.verbs.internal.core.VerbsObject;
import org.jroce.verbs.internal.core.Xrcd;

/** The XRC domains and their target QPs. Processes share them, and each lives while any process has a handle to it. */
final class XrcDomains {
    private final Context context;
    private final Map<FileId, SharedXrcd> byFile = new HashMap<>();

    private record FileId(long fileSystem, long inode) {}

    private record SharedXrcd(Xrcd xrcd, List<UserXrcd> holders, Map<Integer, SharedTarget> targetsByQpn) {}

    private record SharedTarget(Qp qp, List<UserQp> holders) {}

    /** @param context one that belongs to no program */
    XrcDomains(Context context) {
        this.context = context;
    }

    UserXrcd open(ClientProcess program, Requests.OpenXrcd request) {
        UserContext owner = program.handles.get(request.context(), UserContext.class);
        FileId file = new FileId(request.fileSystem(), request.inode());
        SharedXrcd shared = request.hasFile() ? byFile.get(file) : null;
        if (shared == null) {
            ErrnoException.checkProbe(
                    request.creates(), Errno.EAGAIN, "the domain does not exist, and O_CREAT is not set");
            shared = new SharedXrcd(new Xrcd(context), new ArrayList<>(), new HashMap<>());
            if (request.hasFile()) {
                byFile.put(file, shared);
            }
        } else {
            ErrnoException.checkProbe(!request.isExclusive(), Errno.EINVAL, "the domain exists, and O_EXCL is set");
        }
        return new UserXrcd(owner, file, shared);
    }

    /** An {@code ibv_xrcd}. */
    final class UserXrcd extends UserObject {
        final Xrcd xrcd;

        private final UserContext owner;
        private final FileId file;
        private final SharedXrcd shared;

        private UserXrcd(UserContext owner, FileId file, SharedXrcd shared) {
            super(owner.program, new VerbsObject("XRC domain"));
            this.xrcd = shared.xrcd;
            this.owner = owner;
            this.file = file;
            this.shared = shared;
            shared.holders.add(this);
            object.use(owner.object);
        }

        UserQp createTarget() {
            SharedTarget target = new SharedTarget(Qp.xrcTarget(xrcd), new ArrayList<>());
            target.qp.setOwner((type, message) -> target.holders.forEach(holder -> holder.onEvent(type, message)));
            shared.targetsByQpn.put(target.qp.context.qpn(), target);
            return new UserXrcTarget(this, target);
        }

        UserQp openTarget(int qpn) {
            SharedTarget target = shared.targetsByQpn.get(qpn);
            if (target == null) {
                throw new ErrnoException(Errno.EINVAL, "the XRC domain has no QP with the number " + qpn);
            }
            return new UserXrcTarget(this, target);
        }

        @Override
        void release() {
            shared.holders.remove(this);
            if (shared.holders.isEmpty()) {
                byFile.remove(file, shared);
                xrcd.close();
            }
        }
    }

    private static final class UserXrcTarget extends UserQp {
        private final UserXrcd domain;
        private final SharedTarget target;

        UserXrcTarget(UserXrcd domain, SharedTarget target) {
            super(domain.owner, new VerbsObject("queue pair"), target.qp, CONNECTED_HEAP_BYTES);
            this.domain = domain;
            this.target = target;
            target.holders.add(this);
            object.use(domain.object);
        }

        @Override
        void release() {
            super.release();
            target.holders.remove(this);
            if (target.holders.isEmpty()) {
                domain.shared.targetsByQpn.remove(qp.context.qpn());
                qp.close();
            }
        }
    }
}

package org.jroce.run;

import java.util.ArrayList;
import java.util.List;
import org.jroce.transport.engine.ExternalPosts;
import org.jroce.verbs.internal.core.EventType;

/** The processes that use the NIC. The engine reads their posts in each pass, and tells them when it sleeps. */
final class ClientProcesses implements ExternalPosts {
    private final List<ClientProcess> all = new ArrayList<>();
    private final RemoteMemoryBuffer memoryBuffer;

    ClientProcesses(RemoteMemoryBuffer memoryBuffer) {
        this.memoryBuffer = memoryBuffer;
    }

    ClientProcess add(ClientProcess program) {
        all.add(program);
        return program;
    }

    void close(ClientProcess program) {
        if (all.remove(program)) {
            program.close();
        }
    }

    void onPortEvent(EventType event) {
        all.forEach(
                program -> program.handles.all(UserContext.class).forEach(context -> context.raise(event, context)));
    }

    int count() {
        return all.size();
    }

    void closeAll() {
        List.copyOf(all).forEach(this::close);
    }

    @Override
    public int takePosts() {
        int taken = 0;
        for (int i = 0; i < all.size(); i++) {
            taken += all.get(i).takePosts();
        }
        return taken;
    }

    @Override
    public void afterPass() {
        memoryBuffer.finish();
        for (int i = 0; i < all.size(); i++) {
            all.get(i).posts.beat();
        }
    }

    @Override
    public boolean beforeSleep() {
        int taken = 0;
        for (int i = 0; i < all.size(); i++) {
            all.get(i).posts.wantDoorbell(true);
            taken += all.get(i).drainPosts();
        }
        return taken == 0;
    }

    @Override
    public void afterSleep() {
        for (int i = 0; i < all.size(); i++) {
            all.get(i).posts.wantDoorbell(false);
        }
    }
}

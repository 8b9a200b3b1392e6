package org.jroce.verbs.internal.core;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * Anything that a verb creates. An object uses others, as a QP uses its PD and its CQs, and never outlives them:
 * closing an object first closes its users.
 */
public class VerbsObject implements AutoCloseable {
    private static final Owner NO_OWNER = (type, message) -> {};

    private final String kind;
    private final List<VerbsObject> used = new ArrayList<>();
    private final Set<VerbsObject> users = new LinkedHashSet<>();
    private Owner owner = NO_OWNER;
    private boolean closesWhenUnused;
    private volatile boolean isClosed;

    /** The part of a front that stands for one object. */
    public interface Owner {
        /** @param message what happened, in words for a user */
        void onEvent(EventType type, String message);

        /** The engine has let go of the object, so the front may free its own part. */
        default void onClosed() {}
    }

    /**
     * A front may also make a plain object, for something of its own that should follow the same rules.
     *
     * @param kind the name of this kind of object in messages
     */
    public VerbsObject(String kind) {
        this.kind = kind;
    }

    /** Removes the object from the engine. */
    protected void release() {}

    public final void setOwner(Owner owner) {
        this.owner = owner;
    }

    public final Owner owner() {
        return owner;
    }

    final void raise(EventType type, String message) {
        owner.onEvent(type, message);
    }

    /** A constructor calls this last, so that an object that was refused uses nothing. */
    public final void use(@Nullable VerbsObject... objects) {
        for (VerbsObject object : objects) {
            if (object != null && object.users.add(this)) {
                used.add(object);
            }
        }
    }

    public final void stopUsing(VerbsObject object) {
        used.remove(object);
        object.users.remove(this);
        if (object.closesWhenUnused) {
            object.closeWhenUnused();
        }
    }

    public final boolean isInUse() {
        return !users.isEmpty();
    }

    /** Any thread may ask. */
    public final boolean isClosed() {
        return isClosed;
    }

    /** Any thread may call this. */
    public final void requireOpen() {
        if (isClosed) {
            throw new IllegalStateException("the " + kind + " is closed");
        }
    }

    /** For an object that is about to get another user. */
    final void requireUsable() {
        if (isClosed || closesWhenUnused) {
            throw new IllegalStateException("the " + kind + " is closed");
        }
    }

    /** Closes the object now if nothing uses it, and otherwise together with its last user. */
    public final void closeWhenUnused() {
        closesWhenUnused = true;
        if (users.isEmpty()) {
            close();
        }
    }

    @Override
    public final void close() {
        if (!isClosed) {
            isClosed = true;
            // Each step runs even if an earlier one throws, so that a failed engine still gives back its ports.
            CloseHelper.closeAll(
                    () -> CloseHelper.closeAll(List.copyOf(users)),
                    this::release,
                    owner::onClosed,
                    () -> List.copyOf(used).forEach(this::stopUsing));
        }
    }
}

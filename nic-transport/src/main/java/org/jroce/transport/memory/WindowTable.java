package org.jroce.transport.memory;

import org.agrona.collections.Int2IntCounterMap;
import org.agrona.collections.Int2ObjectHashMap;
import org.jspecify.annotations.Nullable;

/** A device's memory windows, by the index in their keys. */
public final class WindowTable {
    private final Int2ObjectHashMap<Window> byIndex = new Int2ObjectHashMap<>();
    private final Int2IntCounterMap boundByRegionKey = new Int2IntCounterMap(0);

    WindowTable() {}

    Window add(Window window) {
        byIndex.put(Keys.indexOf(window.key()), window);
        return window;
    }

    public void remove(Window window) {
        unbind(window);
        byIndex.remove(Keys.indexOf(window.key()));
    }

    boolean hasIndexOf(int key) {
        return byIndex.containsKey(Keys.indexOf(key));
    }

    /** Null unless the window is bound under this very key, and serves this domain and QP. */
    @Nullable
    Window find(Domain by, int rkey) {
        Window window = byIndex.get(Keys.indexOf(rkey));
        return window != null && window.isOpenTo(by, rkey) ? window : null;
    }

    /** Binds the window that has the new key's index. Returns null, or else why it could not. */
    public @Nullable String bind(Domain by, int newKey, int lkey, long start, long lengthBytes, int rights) {
        Window window = byIndex.get(Keys.indexOf(newKey));
        if (window == null) {
            return "its R_Key names no window";
        }
        Region region = lengthBytes == 0 ? null : by.find(lkey);
        String objection = window.objectionTo(by, region, start, lengthBytes, rights);
        if (objection == null) {
            unbind(window);
            window.bind(by, newKey, region, start, lengthBytes, rights);
            if (region != null) {
                boundByRegionKey.incrementAndGet(region.key());
            }
        }
        return objection;
    }

    /** Returns false if the key cannot be invalidated. Doing it twice is no error. */
    public boolean invalidate(Domain by, int rkey) {
        Window window = byIndex.get(Keys.indexOf(rkey));
        if (window == null || !window.canBeInvalidated(by, rkey)) {
            return false;
        }
        unbind(window);
        return true;
    }

    /** The same for a SEND with invalidate, which must arrive on the QP that the window serves. */
    public boolean invalidateForPeer(Domain by, int rkey) {
        Window window = byIndex.get(Keys.indexOf(rkey));
        return window != null && !window.isTiedToAnotherQp(by) && invalidate(by, rkey);
    }

    public boolean isAnyBoundTo(Region region) {
        return boundByRegionKey.get(region.key()) > 0;
    }

    void unbindAllFrom(Region region) {
        if (isAnyBoundTo(region)) {
            byIndex.values().stream()
                    .filter(window -> region.equals(window.region()))
                    .forEach(this::unbind);
        }
    }

    private void unbind(Window window) {
        Region region = window.region();
        if (region != null) {
            boundByRegionKey.decrementAndGet(region.key());
            window.unbind();
        }
    }
}

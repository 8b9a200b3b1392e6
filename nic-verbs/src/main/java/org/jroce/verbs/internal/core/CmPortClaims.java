package org.jroce.verbs.internal.core;

/** The RDMA CM ports that a device holds among all the devices on its interface. Each hold needs one release. */
public interface CmPortClaims {
    /** Returns false if another device holds the port. */
    boolean hold(long serviceId);

    void release(long serviceId);
}

package org.jroce.perf.plan;

/** How the handshake travels, and how the QPs under test are connected. */
public enum SetupMethod {
    TCP("neither -z nor -R"),
    /** The handshake travels over a connection that RDMA CM made. */
    CM_HANDSHAKE("-z"),
    /** RDMA CM also connects the QPs under test. */
    CM_QPS("-R");

    private final String flag;

    SetupMethod(String flag) {
        this.flag = flag;
    }

    public String flag() {
        return flag;
    }
}

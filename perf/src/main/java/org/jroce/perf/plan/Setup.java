package org.jroce.perf.plan;

/** How the two ends find each other. */
public enum Setup {
    TCP("neither -z nor -R"),
    /** The handshake travels over a connection that RDMA CM made. */
    CM_HANDSHAKE("-z"),
    /** RDMA CM also connects the QPs under test. */
    CM_QPS("-R");

    private final String flag;

    Setup(String flag) {
        this.flag = flag;
    }

    public String flag() {
        return flag;
    }
}

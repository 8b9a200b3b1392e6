package org.jroce.run;

/** An {@code rdma_event_channel}. */
final class CmEventChannel extends EventSource {}

package org.jroce.verbs.internal.service;

/** An {@code rdma_event_channel}. */
final class CmChannel extends EventSource {}

package org.jroce.verbs.internal.service;

import org.jroce.linux.process.NumberPipe;

/**
 * An {@code ibv_comp_channel}. An event is a CQ's handle in a pipe, so that taking one needs no call to the service.
 */
final class CompletionChannel extends Held {
    final NumberPipe pipe = new NumberPipe();

    CompletionChannel(Context context) {
        super(context);
    }

    @Override
    long cost(Scarce what) {
        return what == Scarce.DESCRIPTORS ? 1 : super.cost(what);
    }

    @Override
    void release() {
        pipe.close();
    }
}

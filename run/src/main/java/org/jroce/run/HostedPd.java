package org.jroce.run;

/** An {@code ibv_pd}. */
final class HostedPd extends Held {
    final Context context;
    final int id;

    HostedPd(Context context, int id) {
        super(context);
        this.context = context;
        this.id = id;
    }

    @Override
    void release() {
        // It is only a number.
    }
}

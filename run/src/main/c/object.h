/* What events can be about. An object outlives every event that the program has taken and not yet acknowledged. */
#pragma once

#include "session.h"

struct object {
    struct session *session;
    uint32_t handle;
    unsigned events_unacknowledged;
};

/* If it fails, the service has destroyed its half. */
int object_add(struct object *object, struct session *session, uint32_t handle);

/* The same for a caller who holds the objects' lock. */
int object_add_locked(struct object *object, struct session *session, uint32_t handle);

/* Waits until its events have been acknowledged. */
int object_destroy(struct object *object);

/* Counts an event against it. NULL if it has been destroyed. The caller holds the objects' lock. */
struct object *object_for_event(struct session *session, uint32_t handle);

void object_acknowledge(struct object *object, unsigned events);

/* Waits on a channel's descriptor, unless that is non-blocking. If it returns 0 the objects' lock is held. */
int take_event(struct session *session, uint32_t channel, int fd, struct message *event);

/* The objects that events can refer to. An object is not freed until the program has acknowledged all of the events
 * that it took for that object. */
#pragma once

#include "service.h"

struct object {
    struct service *service;
    uint32_t handle;
    unsigned events_unacknowledged;
};

/* Registers the object under its handle. On failure, destroys the object in the service. */
int object_add(struct object *object, struct service *service, uint32_t handle);

/* Like object_add, for a caller that already holds objects_lock. */
int object_add_locked(struct object *object, struct service *service, uint32_t handle);

/* Destroys the object in the service, then waits until its events have been acknowledged. */
int object_destroy(struct object *object);

/* Finds the object and adds one to its unacknowledged events. Returns NULL if the object has been destroyed. The caller
 * holds objects_lock. */
struct object *object_for_event(struct service *service, uint32_t handle);

void object_acknowledge(struct object *object, unsigned events);

/* Takes a channel's next event, and waits for one unless fd is non-blocking. On success, returns with objects_lock
 * held, so that the event's object cannot be freed. */
int take_event(struct service *service, uint32_t channel, int fd, struct taken_event *event);

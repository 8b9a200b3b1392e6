#include "object.h"

#include <search.h>
#include <sys/socket.h>

static int by_handle(const void *left, const void *right) {
    uint32_t a = ((const struct object *)left)->handle, b = ((const struct object *)right)->handle;
    return (a > b) - (a < b);
}

int object_add_locked(struct object *object, struct service *service, uint32_t handle) {
    *object = (struct object){.service = service, .handle = handle};
    if (tsearch(object, &service->objects, by_handle)) {
        return 0;
    }
    destroy(service, handle);
    return ENOMEM;
}

int object_add(struct object *object, struct service *service, uint32_t handle) {
    pthread_mutex_lock(&service->objects_lock);
    int error = object_add_locked(object, service, handle);
    pthread_mutex_unlock(&service->objects_lock);
    return error;
}

int object_destroy(struct object *object) {
    struct service *service = object->service;
    int error = destroy(service, object->handle);
    if (!error) {
        pthread_mutex_lock(&service->objects_lock);
        tdelete(object, &service->objects, by_handle);
        while (object->events_unacknowledged && !service->is_lost) {
            pthread_cond_wait(&service->event_acknowledged, &service->objects_lock);
        }
        pthread_mutex_unlock(&service->objects_lock);
    }
    return error;
}

struct object *object_for_event(struct service *service, uint32_t handle) {
    struct object **found = tfind(&(struct object){.handle = handle}, &service->objects, by_handle);
    if (!found) {
        return NULL;
    }
    (*found)->events_unacknowledged++;
    return *found;
}

void object_acknowledge(struct object *object, unsigned events) {
    struct service *service = object->service;
    pthread_mutex_lock(&service->objects_lock);
    object->events_unacknowledged -= events < object->events_unacknowledged ? events : object->events_unacknowledged;
    pthread_cond_broadcast(&service->event_acknowledged);
    pthread_mutex_unlock(&service->objects_lock);
}

int take_event(struct service *service, uint32_t channel, int fd, struct taken_event *event) {
    while (!service->is_lost) {
        /* We only peek. The service removes the byte when no event is left. */
        ssize_t waiting = recv(fd, &(char){0}, 1, MSG_PEEK);
        if (waiting < 0) {
            return errno;
        }
        if (waiting == 0) { /* The service has ended or the channel was destroyed. A call shows which. */
            return call(service, &REQUEST(query_device), NULL) ? EIO : EBADF;
        }
        pthread_mutex_lock(&service->objects_lock);
        struct reply reply;
        int error = call(service, &REQUEST(take_event, .handle = channel), &reply);
        if (!error && reply.take_event.subject) {
            *event = reply.take_event;
            return 0;
        }
        pthread_mutex_unlock(&service->objects_lock);
        if (error) {
            return error;
        }
    }
    return EIO;
}

#include "object.h"

#include <search.h>
#include <sys/socket.h>

static int by_handle(const void *left, const void *right) {
    uint32_t a = ((const struct object *)left)->handle, b = ((const struct object *)right)->handle;
    return (a > b) - (a < b);
}

int object_add_locked(struct object *object, struct session *session, uint32_t handle) {
    *object = (struct object){.session = session, .handle = handle};
    if (tsearch(object, &session->objects, by_handle)) {
        return 0;
    }
    destroy(session, handle);
    return ENOMEM;
}

int object_add(struct object *object, struct session *session, uint32_t handle) {
    pthread_mutex_lock(&session->objects_lock);
    int error = object_add_locked(object, session, handle);
    pthread_mutex_unlock(&session->objects_lock);
    return error;
}

int object_destroy(struct object *object) {
    struct session *session = object->session;
    int error = destroy(session, object->handle);
    if (!error) {
        pthread_mutex_lock(&session->objects_lock);
        tdelete(object, &session->objects, by_handle);
        while (object->events_unacknowledged && !session->is_lost) {
            pthread_cond_wait(&session->event_acknowledged, &session->objects_lock);
        }
        pthread_mutex_unlock(&session->objects_lock);
    }
    return error;
}

struct object *object_for_event(struct session *session, uint32_t handle) {
    struct object **found = tfind(&(struct object){.handle = handle}, &session->objects, by_handle);
    if (!found) {
        return NULL;
    }
    (*found)->events_unacknowledged++;
    return *found;
}

void object_acknowledge(struct object *object, unsigned events) {
    struct session *session = object->session;
    pthread_mutex_lock(&session->objects_lock);
    object->events_unacknowledged -= events < object->events_unacknowledged ? events : object->events_unacknowledged;
    pthread_cond_broadcast(&session->event_acknowledged);
    pthread_mutex_unlock(&session->objects_lock);
}

int take_event(struct session *session, uint32_t channel, int fd, struct message *event) {
    while (!session->is_lost) {
        /* The service alone takes the byte away, when no event is left. */
        ssize_t waiting = recv(fd, &(char){0}, 1, MSG_PEEK);
        if (waiting < 0) {
            return errno;
        }
        if (waiting == 0) { /* Either the service has gone or the channel, and only a call tells which. */
            return call(session, &REQUEST(CALL_QUERY_DEVICE)) ? EIO : EBADF;
        }
        pthread_mutex_lock(&session->objects_lock);
        *event = REQUEST(CALL_TAKE_EVENT, channel);
        int error = call(session, event);
        if (!error && next(event)) {
            return 0;
        }
        pthread_mutex_unlock(&session->objects_lock);
        if (error) {
            return error;
        }
    }
    return EIO;
}

#include "session.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

enum { MAX_FDS = 2, CHECK_INTERVAL_MS = 100, ARP_POLL_MS = 10 };

static pthread_mutex_t current_lock = PTHREAD_MUTEX_INITIALIZER;
static struct session *current;

/* Keeps the descriptors that come along. Those that do not stay -1. */
static bool receive_reply(int socket, struct message *reply, int fds[MAX_FDS]) {
    for (size_t done = 0; done < MESSAGE_BYTES;) {
        _Alignas(struct cmsghdr) char control[CMSG_SPACE(MAX_FDS * sizeof(int))];
        struct iovec rest = {(char *)reply->words + done, MESSAGE_BYTES - done};
        struct msghdr header = {
            .msg_iov = &rest, .msg_iovlen = 1, .msg_control = control, .msg_controllen = sizeof control};
        ssize_t length = TEMP_FAILURE_RETRY(recvmsg(socket, &header, MSG_CMSG_CLOEXEC));
        if (length <= 0) {
            return false;
        }
        struct cmsghdr *rights = CMSG_FIRSTHDR(&header);
        if (rights && rights->cmsg_type == SCM_RIGHTS) {
            memcpy(fds, CMSG_DATA(rights), rights->cmsg_len - CMSG_LEN(0));
        }
        done += length;
    }
    return true;
}

static int exchange(struct session *session, struct message *message, int fds[MAX_FDS]) {
    fds[0] = fds[1] = -1;
    if (session->is_lost) {
        return EIO;
    }
    int cancel_state; /* A thread that was cancelled here would leave its reply to the next caller. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&session->call_lock);
    bool answered =
        TEMP_FAILURE_RETRY(send(session->socket, message->words, MESSAGE_BYTES, MSG_NOSIGNAL)) == MESSAGE_BYTES &&
        receive_reply(session->socket, message, fds);
    pthread_mutex_unlock(&session->call_lock);
    pthread_setcancelstate(cancel_state, NULL);
    if (!answered) {
        session->is_lost = true;
        return EIO;
    }
    message->cursor = 0;
    return next(message);
}

int call(struct session *session, struct message *message) {
    int fds[MAX_FDS];
    return exchange(session, message, fds);
}

static int64_t coarse_now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now); /* The vDSO answers this by itself. */
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int call_with_route(struct session *session, struct message *message) {
    const struct message request = *message;
    for (int64_t start_ms = coarse_now_ms();; *message = request) {
        PUT(message, coarse_now_ms() - start_ms);
        int error = call(session, message);
        if (error != EINPROGRESS) {
            return error;
        }
        /* Past the C library's wrapper, in which a thread can be cancelled. */
        syscall(SYS_ppoll, NULL, 0, &(struct timespec){.tv_nsec = ARP_POLL_MS * 1000000}, NULL, 0);
    }
}

int query_facts(struct session *session, struct device_facts *facts) {
    struct message message = REQUEST(CALL_QUERY_DEVICE);
    int error = call(session, &message);
    if (!error) {
        next_bytes(&message, facts, sizeof *facts);
    }
    return error;
}

int call_for_fd(struct session *session, struct message *message, int *fd) {
    int fds[MAX_FDS];
    int error = exchange(session, message, fds);
    *fd = fds[0];
    if (!error && *fd < 0) {
        destroy(session, next(message));
        return EMFILE;
    }
    return error;
}

int destroy(struct session *session, uint32_t handle) {
    int error = call(session, &REQUEST(CALL_DESTROY, handle));
    return session->is_lost ? 0 : error;
}

void *map_shared(int fd, size_t length) {
    void *memory = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return memory == MAP_FAILED ? NULL : memory;
}

static int dial(struct session *session) {
    const char *path = getenv("JROCE_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!path || strlen(path) >= sizeof address.sun_path) {
        return ENODEV;
    }
    strcpy(address.sun_path, path);
    struct ucred service;
    session->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (session->socket < 0 ||
        TEMP_FAILURE_RETRY(connect(session->socket, (struct sockaddr *)&address, sizeof address)) ||
        getsockopt(session->socket, SOL_SOCKET, SO_PEERCRED, &service, &(socklen_t){sizeof service})) {
        return errno;
    }
    if (service.uid != geteuid()) {
        return EACCES;
    }
    /* Yama lets only our ancestors at our memory, and the service is none. A kernel without Yama refuses this. */
    prctl(PR_SET_PTRACER, service.pid, 0, 0, 0);
    return 0;
}

/* A page where no other program will have one. By it the service knows that our process ID is still ours. */
static void *witness_page(void) {
    static void *page = MAP_FAILED;
    static pid_t owner;
    if (page == MAP_FAILED || owner != getpid()) {
        uint64_t dice;
        void *wish = getentropy(&dice, sizeof dice) ? NULL : (void *)((1ul << 45) | (dice & 0x1fffffff0000));
        page = mmap(wish, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(page, 1, MADV_DONTFORK);
        owner = getpid();
    }
    return page;
}

static int greet(struct session *session) {
    int fds[MAX_FDS];
    int error = exchange(session, &REQUEST(CALL_HELLO, (uintptr_t)witness_page()), fds);
    if (error) {
        return error;
    }
    session->doorbell = fds[1];
    session->posts =
        (struct ring){map_shared(fds[0], POSTS_SLOTS + POSTS_SLOT_COUNT * sizeof(struct slot)), POSTS_RING_BYTES};
    if (!session->posts.bytes || session->doorbell < 0) {
        return session->doorbell < 0 ? EMFILE : ENOMEM;
    }
    return query_facts(session, &session->device);
}

static void init_locks(struct session *session) {
    pthread_mutex_init(&session->call_lock, NULL);
    pthread_mutex_init(&session->post_lock, NULL);
    pthread_mutex_init(&session->objects_lock, NULL);
    pthread_cond_init(&session->event_acknowledged, NULL);
}

static struct session *open_session(void) {
    struct session *session = calloc(1, sizeof *session);
    if (!session) {
        return NULL;
    }
    session->socket = session->doorbell = -1;
    init_locks(session);
    int error = dial(session);
    error = error ? error : greet(session);
    if (!error) {
        return session;
    }
    fprintf(stderr, "jroce: no RDMA device (%s). It serves the user who started 'jroce run', while that runs\n",
            strerror(error));
    close(session->socket);
    close(session->doorbell);
    free(session);
    return fail_with(error);
}

/* A lost session is never freed, since the program's objects still point to it. */
struct session *session_get(void) {
    pthread_mutex_lock(&current_lock);
    if (!current || current->is_lost) {
        current = open_session();
    }
    struct session *session = current;
    pthread_mutex_unlock(&current_lock);
    return session;
}

/* The service knows a program by its process ID, and its end by the socket's, so a child must connect anew. */
static void leave_to_parent(void) {
    pthread_mutex_init(&current_lock, NULL);
    if (current) {
        current->is_lost = true;
        close(current->socket);
        close(current->doorbell);
        init_locks(current);
        current = NULL;
    }
}

__attribute__((constructor)) static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, leave_to_parent);
}

/* This and the next run under locks, so they go past the C library's wrappers, in which a thread can be cancelled. */
void session_ring_doorbell(struct session *session) {
    _Atomic uint32_t *asleep = (_Atomic uint32_t *)(session->posts.bytes + POSTS_ASLEEP);
    atomic_thread_fence(memory_order_seq_cst); /* Either we see that it sleeps, or it sees what we posted. */
    if (atomic_load_explicit(asleep, memory_order_relaxed) && atomic_exchange(asleep, 0) &&
        syscall(SYS_sendto, session->doorbell, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL, NULL, 0) < 0) {
        session_has_hung_up(session);
    }
}

bool session_has_hung_up(struct session *session) {
    struct pollfd socket = {.fd = session->socket, .events = POLLRDHUP};
    if (!session->is_lost && syscall(SYS_ppoll, &socket, 1, &(struct timespec){0}, NULL, 0) > 0) {
        session->is_lost = true;
    }
    return session->is_lost;
}

bool session_is_lost(struct session *session) {
    int64_t now_ms = coarse_now_ms();
    if (now_ms - session->last_check_ms < CHECK_INTERVAL_MS) {
        return session->is_lost;
    }
    session->last_check_ms = now_ms;
    uint64_t heartbeat = *(_Atomic uint64_t *)(session->posts.bytes + POSTS_HEARTBEAT);
    return atomic_exchange(&session->last_heartbeat, heartbeat) == heartbeat ? session_has_hung_up(session)
                                                                             : session->is_lost;
}

#include "service.h"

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
static struct service *current;

/* Stores the descriptors that come with the reply in fds, and leaves the other entries unchanged. */
static bool receive_reply(int socket, struct reply *reply, int fds[MAX_FDS]) {
    for (size_t done = 0; done < MESSAGE_BYTES;) {
        _Alignas(struct cmsghdr) char control[CMSG_SPACE(MAX_FDS * sizeof(int))];
        struct iovec rest = {(char *)reply + done, MESSAGE_BYTES - done};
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

static int exchange(struct service *service, const struct request *request, struct reply *reply, int fds[MAX_FDS]) {
    fds[0] = fds[1] = -1;
    if (service->is_lost) {
        return EIO;
    }
    int cancel_state; /* If this thread were cancelled here, the next caller would read its reply. */
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    pthread_mutex_lock(&service->call_lock);
    bool answered = TEMP_FAILURE_RETRY(send(service->socket, request, MESSAGE_BYTES, MSG_NOSIGNAL)) == MESSAGE_BYTES &&
                    receive_reply(service->socket, reply, fds);
    pthread_mutex_unlock(&service->call_lock);
    pthread_setcancelstate(cancel_state, NULL);
    if (!answered) {
        service->is_lost = true;
        return EIO;
    }
    return reply->error;
}

int call(struct service *service, const struct request *request, struct reply *reply) {
    struct reply unused;
    int fds[MAX_FDS];
    return exchange(service, request, reply ? reply : &unused, fds);
}

static int64_t coarse_now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now); /* The vDSO answers this without a system call. */
    return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

int call_with_route(struct service *service, struct request *request, uint64_t *waited_ms, struct reply *reply) {
    for (int64_t start_ms = coarse_now_ms();;) {
        *waited_ms = coarse_now_ms() - start_ms;
        int error = call(service, request, reply);
        if (error != EINPROGRESS) {
            return error;
        }
        /* A raw system call, because the C library's wrapper is a cancellation point. */
        syscall(SYS_ppoll, NULL, 0, &(struct timespec){.tv_nsec = ARP_POLL_MS * 1000000}, NULL, 0);
    }
}

int query_device(struct service *service, struct device_attributes *device) {
    struct reply reply;
    int error = call(service, &REQUEST(query_device), &reply);
    if (!error) {
        *device = reply.query_device;
    }
    return error;
}

int call_for_fd(struct service *service, const struct request *request, struct created_with_fd *created, int *fd) {
    struct reply reply;
    int fds[MAX_FDS];
    int error = exchange(service, request, &reply, fds);
    if (error) {
        return error;
    }
    *created = reply.open_context; /* All of these calls have the same type of reply. */
    *fd = fds[0];
    if (*fd < 0) {
        if (request->call != CALL_resize_cq) {
            destroy(service, created->handle);
        }
        return EMFILE;
    }
    return 0;
}

int destroy(struct service *service, uint32_t handle) {
    int error = call(service, &REQUEST(destroy, .handle = handle), NULL);
    return service->is_lost ? 0 : error;
}

void *map_shared(int fd, size_t length) {
    void *memory = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    return memory == MAP_FAILED ? NULL : memory;
}

static int connect_socket(struct service *service) {
    const char *path = getenv("JROCE_SOCKET");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    if (!path || strlen(path) >= sizeof address.sun_path) {
        return ENODEV;
    }
    strcpy(address.sun_path, path);
    struct ucred peer;
    service->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (service->socket < 0 ||
        TEMP_FAILURE_RETRY(connect(service->socket, (struct sockaddr *)&address, sizeof address)) ||
        getsockopt(service->socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer})) {
        return errno;
    }
    if (peer.uid != geteuid()) {
        return EACCES;
    }
    /* The Yama security module lets only our ancestors access our memory, and the service is not an ancestor. On a
     * kernel without Yama this call fails, which does no harm. */
    prctl(PR_SET_PTRACER, peer.pid, 0, 0, 0);
    return 0;
}

/* Maps one page at a random address. A process keeps its ID after exec, so the service checks that this page still
 * exists before it accesses our memory. */
static void *identity_page(void) {
    static void *page = MAP_FAILED;
    static pid_t owner;
    if (page == MAP_FAILED || owner != getpid()) {
        uint64_t random_bits;
        void *address = getentropy(&random_bits, sizeof random_bits)
                            ? NULL
                            : (void *)((1ul << 45) | (random_bits & 0x1fffffff0000));
        page = mmap(address, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        madvise(page, 1, MADV_DONTFORK);
        owner = getpid();
    }
    return page;
}

static int say_hello(struct service *service) {
    int fds[MAX_FDS];
    struct reply reply;
    int error = exchange(service, &REQUEST(hello, .identity_page_address = (uintptr_t)identity_page()), &reply, fds);
    if (error) {
        return error;
    }
    service->doorbell = fds[reply.hello.doorbell_fd_index];
    int ring_fd = fds[reply.hello.post_ring_fd_index];
    service->posts =
        (struct ring){map_shared(ring_fd, POSTS_SLOTS + POSTS_SLOT_COUNT * sizeof(struct slot)), POSTS_RING_BYTES};
    if (!service->posts.bytes || service->doorbell < 0) {
        return service->doorbell < 0 ? EMFILE : ENOMEM;
    }
    return query_device(service, &service->device);
}

static void init_locks(struct service *service) {
    pthread_mutex_init(&service->call_lock, NULL);
    pthread_mutex_init(&service->post_lock, NULL);
    pthread_mutex_init(&service->objects_lock, NULL);
    pthread_cond_init(&service->event_acknowledged, NULL);
}

static struct service *connect_service(void) {
    struct service *service = calloc(1, sizeof *service);
    if (!service) {
        return NULL;
    }
    service->socket = service->doorbell = -1;
    init_locks(service);
    int error = connect_socket(service);
    error = error ? error : say_hello(service);
    if (!error) {
        return service;
    }
    fprintf(stderr,
            "jroce: no RDMA device (%s). It serves the user who started 'jroce run' or 'jroce net', while "
            "that runs\n",
            strerror(error));
    close(service->socket);
    close(service->doorbell);
    free(service);
    return fail_with(error);
}

/* A lost connection is never freed, because the program's objects still point to it. */
struct service *service_get(void) {
    pthread_mutex_lock(&current_lock);
    if (!current || current->is_lost) {
        current = connect_service();
    }
    struct service *service = current;
    pthread_mutex_unlock(&current_lock);
    return service;
}

/* The service finds a program's memory by its process ID, and detects its exit when the socket closes. A child must
 * therefore close the parent's socket and make its own connection. */
static void disconnect_in_child(void) {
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
    pthread_atfork(NULL, NULL, disconnect_in_child);
}

/* This function and the next run while locks are held. They use raw system calls, because the C library's wrappers are
 * cancellation points. */
void service_ring_doorbell(struct service *service) {
    _Atomic uint32_t *asleep = (_Atomic uint32_t *)(service->posts.bytes + POSTS_ASLEEP);
    atomic_thread_fence(memory_order_seq_cst); /* Either we see that the engine sleeps, or the engine sees our post. */
    if (atomic_load_explicit(asleep, memory_order_relaxed) && atomic_exchange(asleep, 0) &&
        syscall(SYS_sendto, service->doorbell, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL, NULL, 0) < 0) {
        service_has_hung_up(service);
    }
}

bool service_has_hung_up(struct service *service) {
    struct pollfd socket = {.fd = service->socket, .events = POLLRDHUP};
    if (!service->is_lost && syscall(SYS_ppoll, &socket, 1, &(struct timespec){0}, NULL, 0) > 0) {
        service->is_lost = true;
    }
    return service->is_lost;
}

bool service_is_lost(struct service *service) {
    int64_t now_ms = coarse_now_ms();
    if (now_ms - service->last_check_ms < CHECK_INTERVAL_MS) {
        return service->is_lost;
    }
    service->last_check_ms = now_ms;
    uint64_t heartbeat = *(_Atomic uint64_t *)(service->posts.bytes + POSTS_HEARTBEAT);
    return atomic_exchange(&service->last_heartbeat, heartbeat) == heartbeat ? service_has_hung_up(service)
                                                                             : service->is_lost;
}

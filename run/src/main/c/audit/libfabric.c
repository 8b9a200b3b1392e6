/* libfabric looks for RDMA devices on every interface but lo. If the device has lo's addresses, libfabric alone is
 * shown one more interface, with the address 127.0.0.1. */
#include <fcntl.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netinet/in.h>
#include <sys/syscall.h>

#include "audit.h"

static int (*original_getifaddrs)(struct ifaddrs **);

/* Both libfabric and its verbs provider, if that is a library of its own. The dynamic section follows the code. */
static struct { const void *start, *end; } code[2];

void note_libfabric(struct link_map *library) {
    static unsigned count;
    unsigned index = count++ % 2;
    code[index].start = (void *)library->l_addr;
    code[index].end = library->l_ld;
}

static bool is_in_libfabric(const void *address) {
    return (address >= code[0].start && address < code[0].end) || (address >= code[1].start && address < code[1].end);
}

static bool is_device_on_loopback(void) {
    char room[PATH_BYTES];
    const char *path = redirect("/sys/class/infiniband/jroce0/device/net/lo", room);
    return system_call(SYS_faccessat, AT_FDCWD, (long)path, F_OK) == 0;
}

static int wrapped_getifaddrs(struct ifaddrs **list) {
    static struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = __builtin_bswap32(INADDR_LOOPBACK)};
    static struct sockaddr_in mask = {.sin_family = AF_INET, .sin_addr.s_addr = __builtin_bswap32(IN_CLASSA_NET)};
    static struct ifaddrs added = {.ifa_name = "jroce0",
                                   .ifa_flags = IFF_UP | IFF_RUNNING,
                                   .ifa_addr = (struct sockaddr *)&address,
                                   .ifa_netmask = (struct sockaddr *)&mask};
    int result = original_getifaddrs(list);
    if (result == 0 && *list && is_in_libfabric(__builtin_return_address(0)) && is_device_on_loopback()) {
        while (*list) {
            list = &(*list)->ifa_next;
        }
        *list = &added; /* freeifaddrs frees the whole list as one block, and so leaves this entry alone. */
    }
    return result;
}

void wrap_getifaddrs(struct link_map *libc) {
    static const struct wrapper wrapper = {"getifaddrs", wrapped_getifaddrs, (void **)&original_getifaddrs};
    wrap_functions(libc, &wrapper, 1);
}

/* Gives each Pod its own ports, although all share one loopback interface.
 *
 * It is preloaded into every container. A Pod has two loopback addresses: POD_ADDRESS, which other Pods
 * know, and POD_LOCALHOST, which stands for its 127.0.0.1. */

#define _GNU_SOURCE
#include <arpa/inet.h>
#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static in_addr_t pod_address;
static in_addr_t pod_localhost;

/* Ray's processes write their titles over the environment, so it is read before they start. */
__attribute__((constructor)) static void read_addresses(void) {
    pod_address = inet_addr(getenv("POD_ADDRESS") ?: "127.0.0.1");
    pod_localhost = inet_addr(getenv("POD_LOCALHOST") ?: "127.0.0.1");
}

static bool is_taken(const struct sockaddr_in *address) {
    int probe = socket(AF_INET, SOCK_STREAM, 0);
    int on = 1;
    /* With this, only a listener takes the port, and not what is left of a closed connection. */
    setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
    bool taken = syscall(SYS_bind, probe, address, sizeof *address) != 0;
    close(probe);
    return taken;
}

/* The Pods have no IPv6, whose wildcard would cover the addresses of them all. */
int socket(int domain, int type, int protocol) {
    if (domain == AF_INET6) {
        errno = EAFNOSUPPORT;
        return -1;
    }
    return syscall(SYS_socket, domain, type, protocol);
}

int bind(int fd, const struct sockaddr *address, socklen_t length) {
    if (address->sa_family != AF_INET) {
        return syscall(SYS_bind, fd, address, length);
    }
    struct sockaddr_in own = *(const struct sockaddr_in *)address;
    if (own.sin_addr.s_addr == htonl(INADDR_ANY)) {
        own.sin_addr.s_addr = pod_address;
    } else if (own.sin_addr.s_addr == htonl(INADDR_LOOPBACK)) {
        own.sin_addr.s_addr = pod_localhost;
    }
    return syscall(SYS_bind, fd, &own, sizeof own);
}

int connect(int fd, const struct sockaddr *address, socklen_t length) {
    if (address->sa_family != AF_INET) {
        return syscall(SYS_connect, fd, address, length);
    }
    struct sockaddr_in own = *(const struct sockaddr_in *)address;
    if (own.sin_addr.s_addr == htonl(INADDR_LOOPBACK) || own.sin_addr.s_addr == htonl(INADDR_ANY)) {
        own.sin_addr.s_addr = pod_localhost;
        /* A server on the wildcard address answers on localhost too. */
        if (!is_taken(&own)) {
            own.sin_addr.s_addr = pod_address;
        }
    }
    return syscall(SYS_connect, fd, &own, sizeof own);
}

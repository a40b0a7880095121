/* Known traffic that never leaves this machine. */
#include <arpa/inet.h>
#include <net/if.h>
#include <netpacket/packet.h>
#include <sys/socket.h>

#include "scenario.h"

#define PACKETS 50

static char payload[1000];

static void send_to_myself(void)
{
    struct sockaddr_in address = { .sin_family = AF_INET, .sin_addr = { htonl(INADDR_LOOPBACK) } };
    socklen_t size = sizeof address;
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    CHECK(bind(fd, (struct sockaddr *) &address, size) == 0);
    CHECK(getsockname(fd, (struct sockaddr *) &address, &size) == 0);
    for (int i = 0; i < PACKETS; i++) {
        CHECK(sendto(fd, payload, sizeof payload, 0, (struct sockaddr *) &address, size) > 0);
        CHECK(recv(fd, payload, sizeof payload, 0) == sizeof payload);
    }
    close(fd);
}

/* From "near" to "far", the two ends of a virtual cable in the test's own namespace. */
static void send_down_the_cable(void)
{
    struct sockaddr_ll address = { .sll_family = AF_PACKET,
                                   .sll_ifindex = (int) if_nametoindex("near") };
    int fd = socket(AF_PACKET, SOCK_RAW, 0);
    /* The queue of a new link drops all frames until the kernel gets round to activating it. */
    CHECK(setsockopt(fd, SOL_PACKET, PACKET_QDISC_BYPASS, &(int){ 1 }, sizeof(int)) == 0);
    for (int i = 0; i < PACKETS; i++)
        CHECK(sendto(fd, payload, sizeof payload, 0, (struct sockaddr *) &address, sizeof address) >
              0);
    close(fd);
}

static void loopback(void)
{
    timemory_push_region("loopback");
    send_to_myself();
    timemory_pop_region("loopback");
}

/* One lap for each argument, which is a choice of interfaces. */
static void cable(void)
{
    for (char **choice = scenario_arguments; *choice; choice++) {
        timemory_set_environ("TIMEMORY_NETWORK_INTERFACE", *choice, 1, 1);
        timemory_push_region(*choice);
        send_down_the_cable();
        send_to_myself();
        timemory_pop_region(*choice);
    }
}

static void unplug(void)
{
    send_down_the_cable();
    timemory_push_region("unplug");
    CHECK(system("ip link delete near") == 0);
    send_to_myself();
    timemory_pop_region("unplug");
}

SCENARIO_MAIN(SCENARIO(loopback), SCENARIO(cable), SCENARIO(unplug))

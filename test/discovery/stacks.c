/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

/* Ports under bonds, VLANs and bridges, from made-up messages: few test machines have them all. */

#include <arpa/inet.h>
#include <check.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <stdlib.h>
#include <string.h>

#include <linux/rtnetlink.h>

#include "../runner.h"
#include "collect/ports.h"

typedef struct {
    const char *name;
    const char *kind;
    int master;
    int lower;
    int vlan;
    uint8_t mac; /* the last byte */
    uint8_t mac_before_bonding;
    bool leads_out;
} link_t;

enum {
    ETH0 = 1,
    ETH1,
    BOND,
    VLAN,
    BRIDGE,
    DOCKER,
    CONTAINER,
    TAP,
    SPARE,
    SPARE_VLAN,
    LINK_END
};

static const link_t links[LINK_END] = {
    [ETH0] = {"eth0", .master = BOND, .mac = 1, .mac_before_bonding = 1},
    [ETH1] = {"eth1", .master = BOND, .mac = 1, .mac_before_bonding = 0xab},
    [BOND] = {"bond0", "bond", .mac = 1},
    [VLAN] = {"bond0.100", "vlan", .master = BRIDGE, .lower = BOND, .vlan = 100},
    [BRIDGE] = {"br0", "bridge"},
    [DOCKER] = {"docker0", "bridge"},
    /* Its peer's index, in another namespace, happens to be that of a port here. */
    [CONTAINER] = {"veth1", "veth", .master = DOCKER, .lower = ETH0, .leads_out = true},
    [TAP] = {"vnet0", "tun", .master = BRIDGE},
    [SPARE] = {"eth2", .mac = 3},
    [SPARE_VLAN] = {"eth2.7", "vlan", .lower = SPARE, .vlan = 7},
};

#define BONDED                                                                                     \
    "'mtu':9000,'bond':'bond0','bond_mode':'802.3ad','vlans':[100],'bridge':'br0',"                \
    "'addresses':['10.0.0.1/24','fd00::1/24']"
#define FIRST "{'name':'eth0','mac':'02:00:00:00:00:01'," BONDED
#define SECOND "{'name':'eth1','mac':'02:00:00:00:00:ab','bond_mac':'02:00:00:00:00:01'," BONDED
#define THIRD "{'name':'eth2','mac':'02:00:00:00:00:03','mtu':9000,'vlans':[7]"

static torus_devices_t devices;
static torus_lldp_t lldp;

static struct nl_msg *start_message(int type, void *header, size_t size)
{
    struct nl_msg *message = nlmsg_alloc_simple(type, 0);
    ck_assert_int_eq(nlmsg_append(message, header, size, NLMSG_ALIGNTO), 0);
    return message;
}

static void deliver(struct nl_msg *message)
{
    torus_devices_take(&devices, nlmsg_hdr(message));
    nlmsg_free(message);
}

static void put_mac(struct nl_msg *message, int type, uint8_t first, uint8_t last)
{
    const uint8_t mac[] = {first, 0, 0, 0, 0, last};
    nla_put(message, type, sizeof(mac), mac);
}

static void put_link_info(struct nl_msg *message, const link_t *link)
{
    struct nlattr *info = nla_nest_start(message, IFLA_LINKINFO);
    if (NULL != link->kind) {
        nla_put_string(message, IFLA_INFO_KIND, link->kind);
        struct nlattr *data = nla_nest_start(message, IFLA_INFO_DATA);
        if (0 != link->vlan) {
            nla_put_u16(message, IFLA_VLAN_ID, (uint16_t) link->vlan);
        } else if (0 == strcmp(link->kind, "bond")) {
            nla_put_u8(message, IFLA_BOND_MODE, 4);
        }
        nla_nest_end(message, data);
    }
    if (0 != link->mac_before_bonding) {
        nla_put_string(message, IFLA_INFO_SLAVE_KIND, "bond");
        struct nlattr *data = nla_nest_start(message, IFLA_INFO_SLAVE_DATA);
        put_mac(message, IFLA_BOND_SLAVE_PERM_HWADDR, 2, link->mac_before_bonding);
        nla_nest_end(message, data);
    }
    nla_nest_end(message, info);
}

static void add_link(int index, const link_t *link)
{
    struct ifinfomsg header = {.ifi_type = ARPHRD_ETHER, .ifi_index = index, .ifi_flags = IFF_UP};
    struct nl_msg *message = start_message(RTM_NEWLINK, &header, sizeof(header));
    nla_put_string(message, IFLA_IFNAME, link->name);
    nla_put_u32(message, IFLA_MTU, 9000);
    nla_put_u8(message, IFLA_CARRIER, 1);
    nla_put_u32(message, IFLA_MASTER, (uint32_t) link->master);
    nla_put_u32(message, IFLA_LINK, (uint32_t) link->lower);
    put_mac(message, IFLA_ADDRESS, 2, link->mac);
    if (link->leads_out) {
        nla_put_u32(message, IFLA_LINK_NETNSID, 0);
    }
    put_link_info(message, link);
    deliver(message);
}

static void add_address(int index, const char *text, uint8_t scope)
{
    const bool is_ipv4 = NULL == strchr(text, ':');
    struct ifaddrmsg header = {is_ipv4 ? AF_INET : AF_INET6, 24, 0, scope, (uint32_t) index};
    uint8_t bytes[16];
    ck_assert_int_eq(inet_pton(header.ifa_family, text, bytes), 1);
    struct nl_msg *message = start_message(RTM_NEWADDR, &header, sizeof(header));
    nla_put(message, IFA_ADDRESS, is_ipv4 ? 4 : 16, bytes);
    deliver(message);
}

static void add_forwarding(int index, uint16_t state, uint8_t first, uint8_t last)
{
    struct ndmsg header = {.ndm_family = AF_BRIDGE, .ndm_ifindex = index, .ndm_state = state};
    struct nl_msg *message = start_message(RTM_NEWNEIGH, &header, sizeof(header));
    put_mac(message, NDA_LLADDR, first, last);
    deliver(message);
}

static void hear(const char *interface, const char *chassis_id)
{
    const torus_neighbour_t neighbour = {chassis_id,
                                         .capabilities = torus_lldp_capability("Bridge")};
    ck_assert_int_eq(torus_lldp_add(&lldp, interface, &neighbour, NULL), TORUS_OK);
}

static void set_up(void)
{
    lldp = torus_lldp_new();
    for (int index = ETH0; index < LINK_END; ++index) {
        add_link(index, &links[index]);
    }
    add_address(BRIDGE, "10.0.0.1", RT_SCOPE_UNIVERSE);
    add_address(BRIDGE, "fd00::1", RT_SCOPE_UNIVERSE);
    add_address(BRIDGE, "fe80::1", RT_SCOPE_LINK);
    add_address(DOCKER, "172.17.0.1", RT_SCOPE_UNIVERSE);
    add_address(CONTAINER, "172.17.0.9", RT_SCOPE_UNIVERSE);
}

static void tear_down(void)
{
    torus_devices_clear(&devices);
    torus_lldp_clear(&lldp);
}

/* The expected JSON has ' for ". */
static void expect(bool is_switch, const char *interface, const char *expected)
{
    char *text = strdup(expected);
    ck_assert_ptr_nonnull(text);
    for (char *at = text; NULL != (at = strchr(at, '\''));) {
        *at = '"';
    }
    json_t *wanted = json_loads(text, 0, NULL);
    free(text);
    json_t *ports = json_array();
    const torus_choice_t choice = {is_switch, &interface, NULL != interface};
    ck_assert_int_eq(torus_ports_local(&devices, &lldp, &choice, ports, NULL), TORUS_OK);
    ck_assert_msg(json_equal(ports, wanted), "got %s", json_dumps(ports, 0));
    json_decref(ports);
    json_decref(wanted);
}

START_TEST(ports_take_the_facts_above_them)
{
    hear("veth1", "a container that bridges");
    expect(false, NULL, "[" FIRST "}," SECOND "}," THIRD "}]");
}
END_TEST

START_TEST(an_interface_stands_for_the_ports_beneath_it)
{
    expect(false, "br0", "[" FIRST "}," SECOND "}]");
    expect(false, "bond0.100", "[" FIRST "}," SECOND "}]");
    expect(false, "eth1", "[" SECOND "}]");
    expect(false, "eth2.7", "[" THIRD "}]");
}
END_TEST

START_TEST(a_neighbour_goes_down_only_to_a_sole_port)
{
    hear("bond0", "either");
    hear("eth2.7", "leaf");
    expect(false, NULL,
           "[" FIRST "}," SECOND "}," THIRD
           ",'neighbours':[{'chassis_id':'leaf','capabilities':['bridge']}]}]");
}
END_TEST

START_TEST(members_share_what_is_forwarded_to_their_bond)
{
    add_forwarding(VLAN, NUD_REACHABLE, 2, 0x10);
    add_forwarding(VLAN, NUD_STALE, 2, 0x10);
    add_forwarding(VLAN, NUD_PERMANENT, 2, 0x11);
    add_forwarding(VLAN, NUD_NOARP, 1, 0x12);
    add_forwarding(TAP, NUD_REACHABLE, 2, 0x13);
    expect(true, NULL,
           "[" FIRST ",'forwarding':['02:00:00:00:00:10']}," SECOND
           ",'forwarding':['02:00:00:00:00:10']}," THIRD "}]");
}
END_TEST

int main(void)
{
    TCase *tests = tcase_create("stacks");
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, ports_take_the_facts_above_them);
    tcase_add_test(tests, an_interface_stands_for_the_ports_beneath_it);
    tcase_add_test(tests, a_neighbour_goes_down_only_to_a_sole_port);
    tcase_add_test(tests, members_share_what_is_forwarded_to_their_bond);
    Suite *suite = suite_create("collect");
    return run_case(suite, tests);
}

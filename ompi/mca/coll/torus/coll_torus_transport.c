/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "coll_torus_transport.h"

#include <glob.h>
#include <stdio.h>

#include "ompi/mca/bml/base/base.h"
#include "ompi/mca/mtl/base/base.h"
#include "ompi/mca/pml/base/base.h"
#include "opal/mca/btl/base/base.h"

#include "base/arithmetic.h"
#include "coll_torus_params.h"

/* The default of the TCP BTL, and that of the BTL for shared memory. */
#define OB1_EAGER_LIMIT 65536
#define OB1_LOCAL_EAGER_LIMIT 4096
/* That of libfabric's tcp provider. UCX works its own out, and finds a little more. */
#define OTHER_EAGER_LIMIT 16384
/* For a blocking send, UCX has UCX_RNDV_SEND_NBR_THRESH instead. */
#define UCX_BLOCKING_EAGER_LIMIT ((size_t) 256 << 10)

/* A port's state is a number and a word. */
#define ACTIVE_PORT '4'

static bool is_active(const char *state_file)
{
    FILE *file = fopen(state_file, "re");
    const bool is_so = NULL != file && ACTIVE_PORT == getc(file);

    if (NULL != file) {
        fclose(file);
    }
    return is_so;
}

/* RoCE, iWARP, Omni-Path, EFA and usNIC are all in the class infiniband. */
static bool has_rdma_port(void)
{
    glob_t found;
    bool has_one = false;

    if (0 == glob("/sys/class/infiniband/*/ports/*/state", 0, NULL, &found)) {
        for (size_t i = 0; i < found.gl_pathc; ++i) {
            has_one |= is_active(found.gl_pathv[i]);
        }
        globfree(&found);
    }
    if (!has_one && 0 == glob("/sys/class/{cxi,gni,bxi}/*", GLOB_BRACE, NULL, &found)) {
        has_one = true;
        globfree(&found);
    }
    return has_one;
}

/* Whether it is one of these, which have commas around them. */
static bool is_among(const char *name, size_t length, const char *names)
{
    char word[64];

    snprintf(word, sizeof(word), ",%.*s,", (int) length, name);
    return NULL != strstr(names, word);
}

static bool names_only(const char *list, const char *names)
{
    bool is_so = NULL != list && '\0' != *list;

    for (size_t length; is_so && '\0' != *list; list += length + ('\0' != list[length])) {
        is_so = is_among(list, length = strcspn(list, ",;"), names);
    }
    return is_so;
}

static bool has_opened(mca_base_framework_t *framework, const char *names)
{
    mca_base_component_list_item_t *item;

    if (!mca_base_framework_is_open(framework)) {
        return false;
    }
    OPAL_LIST_FOREACH (item, &framework->framework_components, mca_base_component_list_item_t) {
        const char *name = item->cli_component->mca_component_name;

        if (is_among(name, strlen(name), names)) {
            return true;
        }
    }
    return false;
}

/* Between hosts, ob1 sends over the BTL of the highest exclusivity. */
static bool best_btl_is_tcp(void)
{
    const mca_btl_base_selected_module_t *best = NULL;
    mca_btl_base_selected_module_t *btl;

    OPAL_LIST_FOREACH (btl, &mca_btl_base_modules_initialized, mca_btl_base_selected_module_t) {
        const char *name = btl->btl_component->btl_version.mca_component_name;

        if (!is_among(name, strlen(name), ",self,vader,sm,smcuda,")
            && 0 != (btl->btl_module->btl_flags & MCA_BTL_FLAGS_SEND)
            && (NULL == best
                || btl->btl_module->btl_exclusivity > best->btl_module->btl_exclusivity)) {
            best = btl;
        }
    }
    return NULL != best && 0 == strcmp("tcp", best->btl_component->btl_version.mca_component_name);
}

/* From 5.0 on, the BTLs start later. Any that could send over RDMA is then taken to do so. */
static bool ob1_uses_tcp(bool has_rdma)
{
    const int *ofi_mode = torus_variable_value("btl_ofi_mode");

    if (mca_bml_base_inited()) {
        return best_btl_is_tcp();
    }
    return has_opened(&opal_btl_base_framework, ",tcp,")
           && (!has_rdma
               || !(has_opened(&opal_btl_base_framework, ",uct,usnic,ugni,portals4,")
                    || (NULL != ofi_mode && 0 != *ofi_mode)));
}

static bool ucx_uses_tcp(bool has_rdma)
{
    const char *devices = getenv("UCX_NET_DEVICES");

    /* An RDMA device is named with its port, as in mlx5_0:1. */
    return !has_rdma
           || names_only(getenv("UCX_TLS"), ",tcp,self,sm,shm,mm,posix,sysv,cma,knem,xpmem,")
           || (NULL != devices && NULL == strpbrk(devices, ":^") && !names_only(devices, ",all,"));
}

static bool cm_uses_tcp(bool has_rdma)
{
    static const char providers[] = ",tcp,net,sockets,ofi_rxm,shm,";

    return !has_rdma
           || (!has_opened(&ompi_mtl_base_framework, ",psm,psm2,portals4,")
               && (names_only(getenv("FI_PROVIDER"), providers)
                   || names_only(torus_text_variable("mtl_ofi_provider_include"), providers)));
}

char *torus_list_tcp_pmls(char *flags)
{
    const bool has_rdma = has_rdma_port();

    if (ob1_uses_tcp(has_rdma)) {
        *flags++ = TORUS_FLAG_TCP_OB1;
    }
    if (ucx_uses_tcp(has_rdma)) {
        *flags++ = TORUS_FLAG_TCP_UCX;
    }
    if (cm_uses_tcp(has_rdma)) {
        *flags++ = TORUS_FLAG_TCP_CM;
    }
    return flags;
}

/* A site mostly gives all its transports the same interface, so the first list counts. */
torus_card_t torus_tcp_card(void)
{
    const char *const lists[] = {torus_text_variable("btl_tcp_if_include"),
                                 getenv("UCX_NET_DEVICES"), getenv("FI_TCP_IFACE")};
    const char *include = NULL;
    struct ifaddrs *interfaces = NULL;
    torus_card_t card = {0};

    for (size_t i = 0; i < sizeof(lists) / sizeof(*lists) && NULL == include; ++i) {
        if (NULL != lists[i] && '\0' != *lists[i] && NULL == strpbrk(lists[i], ":^")
            && !names_only(lists[i], ",all,")) {
            include = lists[i];
        }
    }
    if (0 == getifaddrs(&interfaces)) {
        card = torus_card_find(TORUS_NET_FOLDER, interfaces, include,
                               torus_text_variable("btl_tcp_if_exclude"));
        freeifaddrs(interfaces);
    }
    return card;
}

/* Open MPI closes all others, and a wrapper takes the winner's place only then. */
const char *torus_pml_name(void)
{
    opal_list_t *pmls = &ompi_pml_base_framework.framework_components;

    return 1 == opal_list_get_size(pmls)
               ? ((mca_base_component_list_item_t *) opal_list_get_first(pmls))
                     ->cli_component->mca_component_name
               : "";
}

static bool is_pml(const char *name)
{
    return 0 == strcmp(name, torus_pml_name());
}

bool torus_info_uses_tcp(const torus_modex_info_t *info)
{
    return (is_pml("ob1") && torus_info_says(info, TORUS_FLAG_TCP_OB1))
           || (is_pml("ucx") && torus_info_says(info, TORUS_FLAG_TCP_UCX))
           || (is_pml("cm") && torus_info_says(info, TORUS_FLAG_TCP_CM));
}

bool torus_info_takes_part(const torus_modex_info_t *info)
{
    return torus_info_says(info, TORUS_FLAG_ABLE)
           && torus_infos_match(torus_modex_own(), info, TORUS_FIELD_RELEASE)
           && (torus_info_says(info, TORUS_FLAG_ANY_TRANSPORT) || torus_info_uses_tcp(info));
}

torus_transport_t torus_transport_for(bool is_tcp)
{
    torus_transport_t transport = is_tcp ? torus_tcp : torus_lossless;

    if (is_tcp) {
        transport.eager_limit =
            is_pml("ob1") ? OB1_EAGER_LIMIT - TORUS_OB1_HEADER_BYTES : OTHER_EAGER_LIMIT;
    }
    if (is_pml("ucx")) {
        transport.fragment_limit = transport.eager_limit;
        transport.eager_limit = UCX_BLOCKING_EAGER_LIMIT;
    }
    transport.needs_room = !is_pml("ob1");
    transport.local_eager_limit = OB1_LOCAL_EAGER_LIMIT - TORUS_OB1_HEADER_BYTES;
    transport.letter_limit = TORUS_MIN(transport.letter_limit, torus_eager_fragment(&transport));
    return transport;
}

/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "base/units.h"

#include "support.h"

typedef struct {
    const char *text;
    double value;
} figure_t;

static const figure_t rates[] = {
    {"25Gbps", 25e9}, {"2.5Gbps", 2.5e9},  {"100Mbit/s", 1e8},    {"25G", 25e9},
    {"25g", 25e9},    {"100mbit", 1e8},    {"10Gb/s", 1e10},      {"10GBit/s", 1e10},
    {"25GbE", 25e9},  {"1.6Tbps", 1.6e12}, {"64kbps", 64e3},      {"9600bps", 9600},
    {".1G", 1e8},     {"25 Gbps", 25e9},   {"025.000gbps", 25e9},
};

static const figure_t sizes[] = {
    {"512KiB", 524288}, {"512kib", 524288}, {"512K", 524288},     {"1.5MiB", 1572864},
    {"4Mi", 4194304},   {"1GiB", 0x1p30},   {"64kB", 64000},      {"64KB", 64000},
    {"2MB", 2e6},       {"9000B", 9000},    {"9000 bytes", 9000},
};

static const figure_t times[] = {
    {"4ms", 4e-3},
    {"1ms", 1e-3},
    {"1000us", 1e-3},
    {"0.001s", 1e-3},
    {"250\xc2\xb5s", 250e-6},
    {"250\xce\xbcs", 250e-6},
    {"500ns", 500e-9},
    {"2msec", 2e-3},
    {"4MS", 4e-3},
    {"0ms", 0},
};

static const example_t bad_figures[] = {
    {"HostLink=25", "the number has no unit attached; write a rate in bits a second, as in 25Gbps"},
    {"HostLink=25GBps", "the unit could mean bits or bytes; write a rate"},
    {"HostLink=25GB/s", "the unit could mean bits or bytes"},
    {"HostLink=25GBPS", "the unit could mean bits or bytes"},
    {"HostLink=25GB", "the unit could mean bits or bytes"},
    {"HostLink=2,5Gbps", "a number takes a decimal point and no comma"},
    {"HostLink=1.2.3Gbps", "unknown unit"},
    {"HostLink=1e9", "unknown unit"},
    {"HostLink=25GiB", "unknown unit"},
    {"HostLink=fast", "not a number"},
    {"HostLink=nan", "not a number"},
    {"HostLink=-1Gbps", "not a number"},
    {"HostLink=", "not a number"},
    {"HostLink=1000000000000000000000000000000000G", "not a number"},
    {"HostLink=0Gbps", "not between 1kbps and 1000Tbps"},
    {"HostLink=1001Tbps", "not between"},
    {"HostLink=2x2x25Gbps", "unknown unit"},
    {"Uplink=0x1Gbps", "cables are counted from 1 to 4096"},
    {"Uplink=4097x1Gbps", "cables are counted"},
    {"Uplink=1.5x1Gbps", "cables are counted"},
    {"Uplink=2x", "not a number"},
    {"Uplink=2x100", "the number has no unit"},
    {"Buffer=65536", "the number has no unit attached; write a size in bytes, as in 512KiB"},
    {"Buffer=4Mb", "the unit could mean bits or bytes"},
    {"Buffer=4Mbit", "unknown unit"},
    {"Buffer=0KiB", "not between 1kB and 64GiB"},
    {"Buffer=1TiB", "not between"},
    {"Latency=4", "the number has no unit attached; write a time as in 4ms"},
    {"Latency=4m", "unknown unit"},
    {"Latency=61s", "not between 0s and 60s"},
    {"LinkSpeed=10Gbps", "not a whole number; rates belong in HostLink and Uplink"},
};

START_TEST(reads_rates)
{
    torus_error_t error;
    double rate = 0;
    ck_assert_int_eq(torus_parse_rate(rates[_i].text, &rate, &error), TORUS_OK);
    ck_assert_double_eq(rate, rates[_i].value);
}
END_TEST

START_TEST(reads_sizes)
{
    torus_error_t error;
    size_t size = 0;
    ck_assert_int_eq(torus_parse_size(sizes[_i].text, &size, &error), TORUS_OK);
    ck_assert_uint_eq(size, (size_t) sizes[_i].value);
}
END_TEST

START_TEST(reads_times)
{
    torus_error_t error;
    double seconds = -1;
    ck_assert_int_eq(torus_parse_time(times[_i].text, &seconds, &error), TORUS_OK);
    ck_assert_double_eq(seconds, times[_i].value);
}
END_TEST

START_TEST(reads_cables)
{
    static const figure_t counts[] = {
        {"100Gbps", 1}, {"2x100Gbps", 2}, {"4X100G", 4}, {"8*100G", 8}, {"16 \xc3\x97 100G", 16}};
    for (int i = 0; i < COUNT(counts); ++i) {
        torus_error_t error;
        int32_t count = 0;
        double rate = 0;
        ck_assert_int_eq(torus_parse_cables(counts[i].text, &count, &rate, &error), TORUS_OK);
        ck_assert_int_eq(count, (int32_t) counts[i].value);
        ck_assert_double_eq(rate, 100e9);
    }
}
END_TEST

START_TEST(says_how_to_write_a_figure)
{
    char text[200];
    char message[200];
    snprintf(text, sizeof(text), "SwitchName=s %s", bad_figures[_i].input);
    snprintf(message, sizeof(message), "t.conf:1: %s: %s", bad_figures[_i].input,
             bad_figures[_i].expected);
    expect_refusal(text, message);
}
END_TEST

TCase *torus_test_units(void)
{
    TCase *tests = tcase_create("units");
    tcase_add_loop_test(tests, reads_rates, 0, COUNT(rates));
    tcase_add_loop_test(tests, reads_sizes, 0, COUNT(sizes));
    tcase_add_loop_test(tests, reads_times, 0, COUNT(times));
    tcase_add_test(tests, reads_cables);
    tcase_add_loop_test(tests, says_how_to_write_a_figure, 0, COUNT(bad_figures));
    return tests;
}

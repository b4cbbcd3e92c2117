/*
 * Copyright (c) 2026 The torus developers.
 * SPDX-License-Identifier: BSD-3-Clause
 */

#include "../../runner.h"
#include "algorithms/multicast/siphash.h"

#define WORD sizeof(uint64_t)

/* The authors' test vectors have the key 00 01 ... 0f, and the messages 00 01 ... of each length.
 */
static const torus_siphash_key_t key = {0x0706050403020100, 0x0f0e0d0c0b0a0908};

static const uint64_t published[] = {
    0x726fdb47dd0e0e31, 0x74f839c593dc67fd, 0x0d6c8009d9a94f5a, 0x85676696d7fb7e2d,
    0xcf2794e0277187b7, 0x18765564cd99a68d, 0xcbc9466e58fee3ce, 0xab0200f58b01d137,
    0x93f5f5799a932462, 0x9e0082df0ba9e4b0, 0x7a5dbbc594ddb9f3, 0xf4b32f46226bada7,
    0x751e8fbc860ee5fb, 0x14ea5627c0843d90, 0xf723ca908e7af2ee, 0xa129ca6149be45e5};

/* Wherever the header ends. */
static void check_tag(size_t length, uint64_t expected)
{
    uint8_t message[2048];

    for (size_t i = 0; i < length; ++i) {
        message[i] = (uint8_t) i;
    }
    for (size_t cut = 0; cut <= length; cut += WORD) {
        ck_assert_uint_eq(torus_siphash(key, message, cut, message + cut, length - cut), expected);
    }
}

START_TEST(tags_match_the_published_vectors)
{
    for (size_t length = 0; length < sizeof(published) / sizeof(published[0]); ++length) {
        check_tag(length, published[length]);
    }
}
END_TEST

/* From `openssl mac -macopt hexkey:000102030405060708090a0b0c0d0e0f -macopt size:8 SIPHASH`. */
START_TEST(tags_of_long_messages_match_openssl)
{
    check_tag(63, 0x958a324ceb064572);
    check_tag(256, 0x999d0526d2a7bfd7);
    check_tag(1463, 0xc2fc70c9d035149e);
}
END_TEST

int main(void)
{
    Suite *suite = suite_create("siphash");
    TCase *tests = tcase_create("siphash");

    tcase_add_test(tests, tags_match_the_published_vectors);
    tcase_add_test(tests, tags_of_long_messages_match_openssl);
    return run_case(suite, tests);
}

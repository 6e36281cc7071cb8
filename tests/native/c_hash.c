/* The hashes and SWIFFT of ringmill.h, from C. Usage: c_hash DEVICE */
#include "check.h"
#include "observe.h"

enum { COUNT = 20, DIGEST = 32, STATE = 256 };

static ringmill_scheme* scheme;
static uint8_t text[300 << 10], digests[COUNT][DIGEST], ok[COUNT];

static int is_digest_of(const uint8_t* digest, const uint8_t* message, size_t size) {
  uint8_t wanted[DIGEST];
  CHECK(!ringmill_hash(scheme, wanted, DIGEST, NULL, 0, message, size, NULL));
  return memcmp(digest, wanted, DIGEST) == 0;
}

static void scattered_rows_are_read_in_place_and_fail_alone(const char* device) {
  const uint8_t* starts[COUNT];
  uint32_t lengths[COUNT];
  uint8_t unused[COUNT] = {0};
  ringmill_batch in = ringmill_rows(starts, COUNT, 400);
  const ringmill_batch out = ringmill_rows(digests, COUNT, DIGEST),
                       verdicts = ringmill_rows(ok, COUNT, 1),
                       bits = ringmill_rows(unused, COUNT, 1);
  for (int i = 0; i < COUNT; ++i) starts[i] = text + 1000 - 7 * i, lengths[i] = 20 * i;
  starts[0] = NULL;
  in.flags = RINGMILL_SCATTERED;
  CHECK(ringmill_hash_batch(scheme, &out, NULL, NULL, &in, NULL, NULL) && says("with lengths"));
  in.lengths = lengths, in.length_size = sizeof lengths[0];
  CHECK(!ringmill_scheme_reserve(scheme, COUNT, NULL));
#ifdef __GLIBC__
  const int before = allocations;
  CHECK(!ringmill_hash_batch(scheme, &out, NULL, NULL, &in, NULL, NULL));
  CHECK(allocations == before || strcmp(device, "cpu") != 0);
#endif

  starts[3] = NULL, lengths[5] = 401, unused[7] = 8;
  CHECK(ringmill_hash_batch(scheme, &out, &verdicts, NULL, &in, &bits, NULL) == RINGMILL_BAD_INPUT);
  CHECK(says("messages[3]"));
  for (int i = 0; i < COUNT; ++i) {
    CHECK(ok[i] == (i != 3 && i != 5 && i != 7));
    CHECK(ok[i] ? is_digest_of(digests[i], starts[i], lengths[i])
                : all_bytes_are(0, digests[i], DIGEST));
  }
  starts[3] = digests[1];
  CHECK(ringmill_hash_batch(scheme, &out, NULL, NULL, &in, NULL, NULL) &&
        says("overlaps messages"));
}

static int stop(void* context) { return context == NULL; }

static void a_state_is_plain_bytes_and_outlives_a_failed_update(void) {
  uint8_t state[STATE], twin[STATE];
  const ringmill_options options = {sizeof options, NULL, stop, NULL, 0};
  CHECK(ringmill_hash_start(scheme, state, STATE, text, 9) && says("salt: got 9 bytes"));
  CHECK(ringmill_hash_start(scheme, state, STATE - 1, NULL, 0) && says("state: got 255 bytes"));
  CHECK(!ringmill_hash_start(scheme, state, STATE, NULL, 0));
  memcpy(twin, state, STATE);
  CHECK(!ringmill_hash_update(scheme, state, STATE, text, 170, NULL));
  CHECK(!ringmill_hash_update(scheme, state, STATE, text + 170, 30, NULL));
  CHECK(!ringmill_hash_update(scheme, twin, STATE, text, 200, NULL));
  CHECK(ringmill_hash_update(scheme, twin, STATE, text, sizeof text, &options) ==
        RINGMILL_INTERRUPTED);
  CHECK(ringmill_hash_update(scheme, NULL, STATE, text, 1, NULL) == RINGMILL_BAD_INPUT);
  CHECK(memcmp(state, twin, STATE) == 0);
  CHECK(!ringmill_hash(scheme, digests[0], DIGEST, state, STATE, text + 200, 5, NULL));
  CHECK(is_digest_of(digests[0], text, 205));
}

static void each_kind_refuses_the_others_calls(void) {
  ringmill_scheme* cipher = NULL;
  ringmill_keys *public_key = NULL, *secret_key = NULL;
  CHECK(!ringmill_scheme_open(&cipher, "ees401ep1", NULL));
  CHECK(ringmill_hash(cipher, digests[0], DIGEST, NULL, 0, text, 1, NULL) && says("not a hash"));
  CHECK(ringmill_keygen(scheme, &public_key, &secret_key, NULL, 0) && says("has no keys"));
  CHECK(ringmill_key_import(&public_key, scheme, RINGMILL_PUBLIC_KEY, text, 9) &&
        says("has no keys"));
  ringmill_scheme_close(cipher);
}

static void the_lowest_bit_gives_the_keys_first_row(const ringmill_config* config) {
  uint16_t key[64] = {0}, z[64];
  const uint8_t block[16] = {1};
  const ringmill_batch in = ringmill_rows(block, 1, sizeof block),
                       out = ringmill_rows(z, 1, sizeof z);
  ringmill_swifft* swifft = NULL;
  key[9] = 257;
  CHECK(ringmill_swifft_open(&swifft, key, 1, config) && says("key[0][9]: got 257"));
  CHECK(!ringmill_swifft_open(&swifft, NULL, 2, config));
  CHECK(!ringmill_swifft_compute(swifft, &out, &in, NULL, NULL));
  CHECK(memcmp(z, ringmill_swifft_standard_key(0), sizeof z) == 0);
  CHECK(ringmill_swifft_standard_key(3) == NULL);
  ringmill_swifft_close(swifft);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  const ringmill_config config = {sizeof config, argv[1], NULL, 2, 0};
  for (size_t i = 0; i < sizeof text; ++i) text[i] = (uint8_t)(i * i >> 3);
  CHECK(!ringmill_scheme_open(&scheme, "swifftx-256", &config));
  scattered_rows_are_read_in_place_and_fail_alone(argv[1]);
  a_state_is_plain_bytes_and_outlives_a_failed_update();
  each_kind_refuses_the_others_calls();
  the_lowest_bit_gives_the_keys_first_row(&config);
  ringmill_scheme_close(scheme);
  return report();
}

/* Runs every operation with its secrets marked undefined, so that Valgrind reports any branch or
 * address that depends on one. Usage: secrets TARGET [leak], where "leak" plants such a branch. */
#include <string.h>
#include <valgrind/memcheck.h>

#include "check.h"
#include "ringmill.h"

enum { COUNT = 2, ROOM = 8192 };

static uint8_t seeds[COUNT][ROOM], coins[COUNT][ROOM], messages[COUNT][ROOM], publics[COUNT][ROOM],
    secrets[COUNT][ROOM], ciphertexts[COUNT][ROOM], opened[COUNT][ROOM];

static ringmill_batch rows(uint8_t (*data)[ROOM], size_t size) {
  ringmill_batch batch = ringmill_rows(data, COUNT, size);
  batch.stride = ROOM;
  return batch;
}

static void exercise(const ringmill_algorithm* a, const char* target) {
  const ringmill_config config = {sizeof config, "cpu", target, 1, 0};
  ringmill_scheme* scheme = NULL;
  uint32_t lengths[COUNT];
  const ringmill_batch seed = rows(seeds, a->seed_size), salt = rows(coins, a->coins_size),
                       message = rows(messages, 32), public_key = rows(publics, a->public_key_size),
                       secret_key = rows(secrets, a->secret_key_size),
                       ciphertext = rows(ciphertexts, a->ciphertext_size),
                       out = rows(opened, a->max_message_size),
                       length = ringmill_rows(lengths, COUNT, sizeof lengths[0]);
  const ringmill_batch_keys to = {sizeof to, NULL, NULL, &public_key},
                            with = {sizeof with, NULL, NULL, &secret_key};
  CHECK(!ringmill_scheme_open(&scheme, a->name, &config));
  CHECK(strcmp(ringmill_scheme_target(scheme), target) == 0);

  CHECK(!ringmill_keygen_batch(scheme, &public_key, &secret_key, NULL, &seed, NULL));
  VALGRIND_MAKE_MEM_DEFINED(publics, sizeof publics);
  for (int i = 0; i < COUNT; ++i) VALGRIND_MAKE_MEM_DEFINED(secrets[i], a->public_key_size);
  CHECK(!ringmill_encrypt_batch(scheme, &ciphertext, NULL, &to, &message, &salt, NULL));
  VALGRIND_MAKE_MEM_DEFINED(ciphertexts, sizeof ciphertexts);
  ciphertexts[1][0] ^= 1;
  CHECK(ringmill_decrypt_batch(scheme, &out, &length, NULL, &with, &ciphertext, NULL) ==
        RINGMILL_REJECTED);
  CHECK(strstr(ringmill_last_error(), "[1]") != NULL);
  ringmill_scheme_close(scheme);
}

/* Seeds and coins are secret, and all of a secret key. One ciphertext is altered. */
static void exercise_kem(const ringmill_algorithm* a, const char* target) {
  const ringmill_config config = {sizeof config, "cpu", target, 1, 0};
  ringmill_scheme* scheme = NULL;
  const ringmill_batch seed = rows(seeds, a->seed_size), salt = rows(coins, a->coins_size),
                       public_key = rows(publics, a->public_key_size),
                       ciphertext = rows(ciphertexts, a->ciphertext_size),
                       shared = rows(opened, a->shared_secret_size);
  CHECK(!ringmill_scheme_open(&scheme, a->name, &config));
  for (int expanded = 0; expanded <= (a->expanded_key_size != 0); ++expanded) {
    const ringmill_batch secret_key =
        rows(secrets, expanded ? a->expanded_key_size : a->secret_key_size);
    const ringmill_batch_keys to = {sizeof to, NULL, NULL, &public_key},
                              with = {sizeof with, NULL, NULL, &secret_key};
    CHECK(!ringmill_keygen_batch(scheme, &public_key, &secret_key, NULL, &seed, NULL));
    VALGRIND_MAKE_MEM_DEFINED(publics, sizeof publics);
    VALGRIND_MAKE_MEM_UNDEFINED(secrets, sizeof secrets);
    CHECK(!ringmill_encapsulate_batch(scheme, &ciphertext, &shared, NULL, &to, &salt, NULL));
    VALGRIND_MAKE_MEM_DEFINED(ciphertexts, sizeof ciphertexts);
    ciphertexts[1][0] ^= 1;
    CHECK(!ringmill_decapsulate_batch(scheme, &shared, NULL, &with, &ciphertext,
                                      RINGMILL_REFUSE_REUSE, NULL));
  }
  ringmill_scheme_close(scheme);
}

/* Seeds, coins and so the keys are secret. The slowest sets differ from these only in their sizes.
 */
static void exercise_signer(const ringmill_algorithm* a, const char* target) {
  const ringmill_config config = {sizeof config, "cpu", target, 1, 0};
  ringmill_scheme* scheme = NULL;
  static uint8_t message[COUNT][ROOM];
  const ringmill_batch seed = rows(seeds, a->seed_size), salt = rows(coins, a->coins_size),
                       in = rows(message, 32), public_key = rows(publics, a->public_key_size),
                       secret_key = rows(secrets, a->secret_key_size),
                       out = rows(ciphertexts, a->signature_size);
  const ringmill_batch_keys with = {sizeof with, NULL, NULL, &secret_key};
  if (a->public_key_size > ROOM / 2 ||
      (strncmp(a->name, "mls-2015", 8) == 0 && a->signature_size != 831))
    return;
  CHECK(!ringmill_scheme_open(&scheme, a->name, &config));
  CHECK(!ringmill_keygen_batch(scheme, &public_key, &secret_key, NULL, &seed, NULL));
  for (int i = 0; i < COUNT && strcmp(a->family, "NTRU-MLS") == 0; ++i)
    VALGRIND_MAKE_MEM_DEFINED(secrets[i] + a->secret_key_size - a->public_key_size,
                              a->public_key_size);
  CHECK(!ringmill_sign_batch(scheme, &out, NULL, NULL, &with, &in, RINGMILL_HEDGED, &salt, NULL));
  if (a->expanded_key_size != 0) {
    const ringmill_batch whole = rows(secrets, a->expanded_key_size);
    const ringmill_batch_keys with_whole = {sizeof with, NULL, NULL, &whole};
    CHECK(!ringmill_keygen_batch(scheme, &public_key, &whole, NULL, &seed, NULL));
    VALGRIND_MAKE_MEM_UNDEFINED(secrets, sizeof secrets);
    CHECK(!ringmill_sign_batch(scheme, &out, NULL, NULL, &with_whole, &in, RINGMILL_HEDGED, &salt,
                               NULL));
  }
  ringmill_scheme_close(scheme);
}

/* The message and the salt are secret. Enough items to fill the lanes, and then a few. */
static void exercise_hash(const ringmill_algorithm* a, const char* target) {
  enum { MANY = 11 };
  static uint8_t inputs[MANY][400], digests[MANY][128], state[256];
  const ringmill_config config = {sizeof config, "cpu", target, 1, 0};
  ringmill_scheme* scheme = NULL;
  ringmill_swifft* swifft = NULL;
  ringmill_batch in = ringmill_rows(inputs, MANY, 256),
                 out = ringmill_rows(digests, MANY, a->digest_size);
  VALGRIND_MAKE_MEM_UNDEFINED(inputs, sizeof inputs);
  CHECK(!ringmill_scheme_open(&scheme, a->name, &config));
  CHECK(!ringmill_hash_batch(scheme, &out, NULL, NULL, &in, NULL, NULL));
  if (a->state_size != 0) {
    CHECK(!ringmill_hash_start(scheme, state, sizeof state, inputs[0], a->salt_size));
    CHECK(!ringmill_hash_update(scheme, state, sizeof state, inputs[1], 339, NULL));
    CHECK(!ringmill_hash(scheme, digests[0], a->digest_size, state, sizeof state, NULL, 0, NULL));
  } else {
    const ringmill_batch values = ringmill_rows(inputs, MANY, 128),
                         sums = ringmill_rows(digests, MANY, 128);
    CHECK(!ringmill_swifft_open(&swifft, NULL, 32, &config));
    CHECK(!ringmill_swifft_compute(swifft, &out, &in, &in, NULL));
    CHECK(!ringmill_swifft_compute(swifft, &sums, &in, NULL, NULL));
    CHECK(!ringmill_swifft_multiply(swifft, &sums, &values, &values, NULL));
    CHECK(!ringmill_swifft_pack(swifft, &out, &values, NULL));
  }
  ringmill_swifft_close(swifft);
  ringmill_scheme_close(scheme);
}

/* Both operands are secret. The sparse methods say that their first one is not. */
static void exercise_ring(uint64_t n, uint64_t q, ringmill_ring_kind kind, const char* target) {
  static uint32_t operands[2][COUNT][ROOM / 4], results[COUNT][ROOM / 4];
  const ringmill_config config = {sizeof config, "cpu", target, 1, 0};
  ringmill_ring* ring = NULL;
  uint64_t root = 0;
  const ringmill_batch a = rows((uint8_t(*)[ROOM])operands[0], 4 * n),
                       out = rows((uint8_t(*)[ROOM])results, 4 * n);
  ringmill_batch b = rows((uint8_t(*)[ROOM])operands[1], 8 * n);
  b.flags = RINGMILL_SIGNED;
  operands[0][0][1] = operands[0][1][0] = 1;
  CHECK(!ringmill_ring_open(&ring, n, q, kind, &config));
  for (size_t i = 0; ringmill_method_at(i) != NULL; ++i) {
    const char* name = ringmill_method_at(i);
    if (ringmill_ring_check_method(ring, name) != RINGMILL_OK) continue;
    VALGRIND_MAKE_MEM_UNDEFINED(operands, sizeof operands);
    if (name[0] == 's' && strcmp(name, "schoolbook") != 0)
      VALGRIND_MAKE_MEM_DEFINED(operands[0], sizeof operands[0]);
    const ringmill_method unbounded = {sizeof unbounded, name, 0, 0},
                          bounded = {sizeof bounded, name, 1, 0};
    CHECK(!ringmill_ring_multiply(ring, &out, &a, &b, &unbounded, NULL));
    CHECK(!ringmill_ring_multiply_product_form(ring, &out, &b, &a, &a, &a, &bounded, NULL));
  }
  CHECK(!ringmill_ring_pointwise(ring, &out, &a, &b, NULL));
  CHECK(!ringmill_ring_inverse(ring, &out, NULL, &a, NULL));
  CHECK(!ringmill_ring_root(&root, ring));
  if (root != 0) {
    CHECK(!ringmill_ring_ntt(ring, &out, &a, 0, RINGMILL_NATURAL, NULL));
    CHECK(!ringmill_ring_intt(ring, &out, &b, 0, RINGMILL_NATURAL, NULL));
  }
  ringmill_ring_close(ring);
}

int main(int argc, char** argv) {
  CHECK(argc >= 2);
  VALGRIND_MAKE_MEM_UNDEFINED(seeds, sizeof seeds);
  VALGRIND_MAKE_MEM_UNDEFINED(coins, sizeof coins);
  VALGRIND_MAKE_MEM_UNDEFINED(messages, sizeof messages);
  for (size_t i = 0; ringmill_algorithm_at(i) != NULL; ++i) {
    const ringmill_algorithm* a = ringmill_algorithm_at(i);
    (a->digest_size          ? exercise_hash
     : a->shared_secret_size ? exercise_kem
     : a->signature_size     ? exercise_signer
                             : exercise)(a, argv[1]);
  }
  exercise_ring(107, 2048, RINGMILL_CYCLIC, argv[1]);
  exercise_ring(128, 49201153, RINGMILL_NEGACYCLIC, argv[1]);
  exercise_ring(19, 4294967291, RINGMILL_NEGACYCLIC, argv[1]);
  if (argc > 2 && opened[0][0] == 0) puts("the plaintext starts with zero");
  return report();
}

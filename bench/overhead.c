/* The C side of overhead.py: the same single calls, in a loop. */
#include <string.h>

#include "ringmill.h"

enum { kRoom = 8192, kMessage = 32, kDegree = 256, kTag = 16 };

static ringmill_scheme* scheme;
static ringmill_ring* ring;
static ringmill_keys *public_key, *secret_key;
static uint8_t message[kRoom], sent[kRoom], got[kRoom];
static uint32_t a[kDegree], b[kDegree], product[kDegree];

static ringmill_status make_keys(void) {
  ringmill_keys_free(public_key), ringmill_keys_free(secret_key);
  return ringmill_keygen(scheme, &public_key, &secret_key, message,
                         ringmill_scheme_algorithm(scheme)->seed_size);
}

static ringmill_status multiply(void) {
  const ringmill_batch rows[] = {ringmill_rows(product, 1, sizeof a), ringmill_rows(a, 1, sizeof a),
                                 ringmill_rows(b, 1, sizeof a)};
  return ringmill_ring_multiply(ring, rows, rows + 1, rows + 2, NULL, NULL);
}

static ringmill_status call(const char* operation) {
  const ringmill_algorithm* sizes = ringmill_scheme_algorithm(scheme);
  size_t size = 0;
  if (strcmp(operation, "keygen") == 0) return make_keys();
  if (strcmp(operation, "multiply") == 0) return multiply();
  if (strcmp(operation, "digest") == 0)
    return ringmill_hash(scheme, got, sizes->digest_size, NULL, 0, message, kMessage, NULL);
  if (strcmp(operation, "encrypt") == 0)
    return ringmill_encrypt(scheme, sent, sizes->ciphertext_size, public_key, message, kMessage,
                            NULL, 0);
  if (strcmp(operation, "decrypt") == 0)
    return ringmill_decrypt(scheme, got, sizes->max_message_size, &size, secret_key, sent,
                            sizes->ciphertext_size);
  if (strcmp(operation, "encapsulate") == 0)
    return ringmill_encapsulate(scheme, sent, sizes->ciphertext_size, got, kMessage, public_key,
                                NULL, 0);
  if (strcmp(operation, "decapsulate") == 0)
    return ringmill_decapsulate(scheme, got, kMessage, secret_key, sent, sizes->ciphertext_size,
                                RINGMILL_REFUSE_REUSE);
  if (strcmp(operation, "seal") == 0)
    return ringmill_seal(scheme, NULL, sent, sizes->ciphertext_size + kMessage + kTag, public_key,
                         message, kMessage, NULL, 0, NULL, 0, NULL, 0, NULL);
  if (strcmp(operation, "open") == 0)
    return ringmill_open(scheme, NULL, got, kMessage, secret_key, sent,
                         sizes->ciphertext_size + kMessage + kTag, NULL, 0, NULL, 0, NULL);
  if (strcmp(operation, "sign") == 0)
    return ringmill_sign(scheme, sent, sizes->signature_size, secret_key, message, kMessage,
                         RINGMILL_DETERMINISTIC, NULL, 0);
  return ringmill_verify(scheme, public_key, sent, sizes->signature_size, message, kMessage);
}

ringmill_status open_scheme(const char* name) {
  ringmill_scheme_close(scheme);
  return ringmill_scheme_open(&scheme, name, NULL);
}

ringmill_status open_ring(uint64_t q) {
  return ringmill_ring_open(&ring, kDegree, q, RINGMILL_NEGACYCLIC, NULL);
}

ringmill_status repeat(const char* operation, int calls) {
  ringmill_status status = RINGMILL_OK;
  while (calls-- > 0 && status == RINGMILL_OK) status = call(operation);
  return status;
}

/* Encrypts a batch of records with HPKE, agrees on a batch of secrets with ML-KEM, and signs a
 * batch of messages with ML-DSA.
 *   cc batch.c -lringmill */
#include <ringmill.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 1000, MESSAGE_SIZE = 32 };

static void check(ringmill_status status) {
  if (status == RINGMILL_OK) return;
  fprintf(stderr, "ringmill: %s\n", ringmill_last_error());
  exit(1);
}

static uint8_t* allocate(size_t size) {
  uint8_t* bytes = calloc(size, 1);
  if (bytes != NULL) return bytes;
  fprintf(stderr, "out of memory\n");
  exit(1);
}

static uint8_t* allocate_rows(size_t row_size) { return allocate(COUNT * row_size); }

/* Lays out a packed output whose rows are `growth` bytes longer than those of `input`, and
 * allocates its data. `offsets` has room for COUNT + 1. */
static ringmill_batch allocate_packed(uint64_t* offsets, const ringmill_batch* input,
                                      int64_t growth) {
  const ringmill_batch offset_rows = ringmill_rows(offsets, COUNT + 1, sizeof offsets[0]);
  uint64_t size = 0;
  check(ringmill_pack_offsets(&offset_rows, &size, input, growth));
  ringmill_batch output = ringmill_rows(allocate(size), COUNT, size);
  output.offsets = offsets;
  return output;
}

/* Seals COUNT records of different sizes, alters one message, and returns the number that open. */
static int seal_and_open(void) {
  ringmill_scheme* kem = NULL;
  ringmill_keys *public_key = NULL, *secret_key = NULL;
  size_t overhead = 0;
  check(ringmill_scheme_open(&kem, "X-Wing", NULL));
  check(ringmill_keygen(kem, &public_key, &secret_key, NULL, 0));
  check(ringmill_hpke_overhead(&overhead, kem));

  static char texts[COUNT][MESSAGE_SIZE];
  static uint32_t lengths[COUNT], ids[COUNT];
  for (int i = 0; i < COUNT; ++i) {
    lengths[i] = snprintf(texts[i], MESSAGE_SIZE, "record %d", i);
    ids[i] = i;
  }
  ringmill_batch records = ringmill_rows(texts, COUNT, MESSAGE_SIZE);
  records.lengths = lengths;
  records.length_size = sizeof lengths[0];

  /* With its id as the aad, a message opens only in its own row. */
  const ringmill_batch aad = ringmill_rows(ids, COUNT, sizeof ids[0]);
  const ringmill_batch_keys public_keys = {.struct_size = sizeof public_keys, .table = public_key};
  const ringmill_batch_keys secret_keys = {.struct_size = sizeof secret_keys, .table = secret_key};
  static uint64_t sealed_offsets[COUNT + 1], opened_offsets[COUNT + 1];
  const ringmill_batch sealed = allocate_packed(sealed_offsets, &records, (int64_t)overhead);
  check(ringmill_seal_batch(kem, /*suite=*/NULL, &sealed, /*ok=*/NULL, &public_keys, &records,
                            /*info=*/NULL, &aad, /*coins=*/NULL, /*options=*/NULL));

  ((uint8_t*)sealed.data)[sealed_offsets[7]] ^= 1;
  uint8_t ok[COUNT] = {0};
  const ringmill_batch ok_rows = ringmill_rows(ok, COUNT, 1);
  const ringmill_batch opened = allocate_packed(opened_offsets, &sealed, -(int64_t)overhead);
  const ringmill_status status =
      ringmill_open_batch(kem, /*suite=*/NULL, &opened, &ok_rows, &secret_keys, &sealed,
                          /*info=*/NULL, &aad, /*options=*/NULL);
  /* RINGMILL_REJECTED means that the batch ran, and that `ok` shows which items failed. */
  if (status != RINGMILL_REJECTED) check(status);

  int same = 0;
  for (size_t i = 0; i < COUNT; ++i) {
    const char* text = (const char*)opened.data + opened_offsets[i];
    same += ok[i] && memcmp(text, texts[i], lengths[i]) == 0;
  }

  free((void*)sealed.data);
  free((void*)opened.data);
  ringmill_keys_free(public_key);
  ringmill_keys_free(secret_key);
  ringmill_scheme_close(kem);
  return same;
}

/* Returns the number of secrets on which the sender and the receiver agree. */
static int exchange_secrets(void) {
  ringmill_scheme* kem = NULL;
  ringmill_keys *public_key = NULL, *secret_key = NULL;
  check(ringmill_scheme_open(&kem, "ML-KEM-768", NULL));
  check(ringmill_keygen(kem, &public_key, &secret_key, NULL, 0));

  const size_t ciphertext_size = ringmill_scheme_algorithm(kem)->ciphertext_size;
  const size_t shared_size = ringmill_scheme_algorithm(kem)->shared_secret_size;
  uint8_t* ciphertexts = allocate_rows(ciphertext_size);
  uint8_t* sent = allocate_rows(shared_size);
  uint8_t* received = allocate_rows(shared_size);

  /* A ringmill_batch describes the caller's memory. Here one key serves all items. */
  const ringmill_batch ciphertext_rows = ringmill_rows(ciphertexts, COUNT, ciphertext_size);
  const ringmill_batch sent_rows = ringmill_rows(sent, COUNT, shared_size);
  const ringmill_batch received_rows = ringmill_rows(received, COUNT, shared_size);
  const ringmill_batch_keys public_keys = {.struct_size = sizeof public_keys, .table = public_key};
  const ringmill_batch_keys secret_keys = {.struct_size = sizeof secret_keys, .table = secret_key};
  check(ringmill_encapsulate_batch(kem, &ciphertext_rows, &sent_rows, /*ok=*/NULL, &public_keys,
                                   /*coins=*/NULL, /*options=*/NULL));
  check(ringmill_decapsulate_batch(kem, &received_rows, /*ok=*/NULL, &secret_keys, &ciphertext_rows,
                                   RINGMILL_REFUSE_REUSE, /*options=*/NULL));

  int agreed = 0;
  for (size_t i = 0; i < COUNT; ++i) {
    agreed += memcmp(sent + i * shared_size, received + i * shared_size, shared_size) == 0;
  }

  free(ciphertexts);
  free(sent);
  free(received);
  ringmill_keys_free(public_key);
  ringmill_keys_free(secret_key);
  ringmill_scheme_close(kem);
  return agreed;
}

/* Signs COUNT messages, alters one of them, and returns the number that still verify. */
static int sign_and_verify(void) {
  ringmill_scheme* signer = NULL;
  ringmill_keys *public_key = NULL, *secret_key = NULL;
  check(ringmill_scheme_open(&signer, "ML-DSA-65", NULL));
  check(ringmill_keygen(signer, &public_key, &secret_key, NULL, 0));

  static char messages[COUNT][MESSAGE_SIZE];
  for (int i = 0; i < COUNT; ++i) snprintf(messages[i], MESSAGE_SIZE, "message %d", i);
  const size_t signature_size = ringmill_scheme_algorithm(signer)->signature_size;
  uint8_t* signatures = allocate_rows(signature_size);
  uint8_t ok[COUNT] = {0};

  const ringmill_batch message_rows = ringmill_rows(messages, COUNT, MESSAGE_SIZE);
  const ringmill_batch signature_rows = ringmill_rows(signatures, COUNT, signature_size);
  const ringmill_batch ok_rows = ringmill_rows(ok, COUNT, 1);
  const ringmill_batch_keys public_keys = {.struct_size = sizeof public_keys, .table = public_key};
  const ringmill_batch_keys secret_keys = {.struct_size = sizeof secret_keys, .table = secret_key};
  check(ringmill_sign_batch(signer, &signature_rows, /*attempts=*/NULL, /*ok=*/NULL, &secret_keys,
                            &message_rows, RINGMILL_HEDGED, /*coins=*/NULL, /*options=*/NULL));

  messages[7][0] = 'M';
  const ringmill_status status = ringmill_verify_batch(
      signer, &ok_rows, &public_keys, &signature_rows, &message_rows, /*options=*/NULL);
  if (status != RINGMILL_REJECTED) check(status);

  int valid = 0;
  for (size_t i = 0; i < COUNT; ++i) valid += ok[i];

  free(signatures);
  ringmill_keys_free(public_key);
  ringmill_keys_free(secret_key);
  ringmill_scheme_close(signer);
  return valid;
}

int main(void) {
  const int opened = seal_and_open();
  printf("X-Wing: %d of %d records open, after one sealed message was altered\n", opened, COUNT);
  const int agreed = exchange_secrets();
  printf("ML-KEM-768: %d of %d shared secrets agree\n", agreed, COUNT);
  const int valid = sign_and_verify();
  printf("ML-DSA-65: %d of %d signatures verify, after one message was altered\n", valid, COUNT);
  return opened != COUNT - 1 || agreed != COUNT || valid != COUNT - 1;
}

/* Encrypts and decrypts a batch through the C ABI.
 *   cc batch.c -lringmill */
#include <ringmill.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 1000, MESSAGE = 32 };

static void check(ringmill_status status) {
  if (status == RINGMILL_OK) return;
  fprintf(stderr, "ringmill: %s\n", ringmill_last_error());
  exit(1);
}

int main(void) {
  ringmill_scheme* ntru = NULL;
  ringmill_keys *public_key = NULL, *secret_key = NULL;
  check(ringmill_scheme_open(&ntru, "ees1171ep1", NULL));
  check(ringmill_keygen(ntru, &public_key, &secret_key, NULL, 0));
  const ringmill_algorithm* sizes = ringmill_scheme_algorithm(ntru);

  static char texts[COUNT][MESSAGE];
  static uint32_t text_lengths[COUNT];
  for (int i = 0; i < COUNT; ++i) snprintf(texts[i], MESSAGE, "message %d", i);
  uint8_t* sealed = calloc(COUNT, sizes->ciphertext_size);
  uint8_t* opened = calloc(COUNT, sizes->max_message_size);

  const ringmill_batch messages = ringmill_rows(texts, COUNT, MESSAGE);
  const ringmill_batch ciphertexts = ringmill_rows(sealed, COUNT, sizes->ciphertext_size);
  const ringmill_batch plaintexts = ringmill_rows(opened, COUNT, sizes->max_message_size);
  const ringmill_batch lengths = ringmill_rows(text_lengths, COUNT, sizeof(uint32_t));
  const ringmill_batch_keys to = {sizeof to, public_key, NULL, NULL};
  const ringmill_batch_keys with = {sizeof with, secret_key, NULL, NULL};
  check(ringmill_encrypt_batch(ntru, &ciphertexts, NULL, &to, &messages, NULL, NULL));
  check(ringmill_decrypt_batch(ntru, &plaintexts, &lengths, NULL, &with, &ciphertexts, NULL));

  int equal = 0;
  for (int i = 0; i < COUNT; ++i) {
    equal += memcmp(opened + i * sizes->max_message_size, texts[i], MESSAGE) == 0;
  }
  printf("%d messages encrypted and decrypted\n", equal);

  free(sealed);
  free(opened);
  ringmill_keys_free(public_key);
  ringmill_keys_free(secret_key);
  ringmill_scheme_close(ntru);
  return equal != COUNT;
}

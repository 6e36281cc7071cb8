/* The key encapsulation of ringmill.h, from C. Usage: c_kem DEVICE */
#include "check.h"
#include "observe.h"

enum { COUNT = 3, ROOM = 1200, SHARED = 32 };

static void single_and_batch_calls_agree_and_name_their_errors(const char* name,
                                                               const char* device) {
  static uint8_t ciphertexts[COUNT * ROOM], sent[COUNT][SHARED], got[COUNT][SHARED], ok[COUNT];
  const ringmill_config config = {sizeof config, device, NULL, 2, 0};
  ringmill_scheme* scheme = NULL;
  ringmill_keys *public_key = NULL, *secret_key = NULL;
  CHECK(!ringmill_scheme_open(&scheme, name, &config));
  CHECK(!ringmill_keygen(scheme, &public_key, &secret_key, NULL, 0));
  const ringmill_algorithm* a = ringmill_scheme_algorithm(scheme);
  const size_t size = a->ciphertext_size;
  const ringmill_reuse once = RINGMILL_REFUSE_REUSE, again = RINGMILL_ALLOW_REUSE;

  CHECK(!ringmill_encapsulate(scheme, ciphertexts, size, sent[0], SHARED, public_key, NULL, 0));
  CHECK(ringmill_decapsulate(scheme, got[0], SHARED, secret_key, NULL, 0, once) && says("got 0"));
  CHECK(ringmill_decapsulate(scheme, got[0], 128, secret_key, ciphertexts, size, once) &&
        says("shared: got 128"));
  CHECK(!ringmill_decapsulate(scheme, got[0], SHARED, secret_key, ciphertexts, size, once));
  CHECK(memcmp(sent, got, SHARED) == 0);
  CHECK(ringmill_decapsulate(scheme, got[0], SHARED, secret_key, ciphertexts, size, once) ==
        (a->single_use ? RINGMILL_BAD_INPUT : RINGMILL_OK));
  CHECK(ringmill_encrypt(scheme, ciphertexts, size, public_key, NULL, 0, NULL, 0) &&
        says("is a kem, not a cipher"));

  ringmill_batch rows = ringmill_rows(ciphertexts, COUNT, size);
  const ringmill_batch ours = ringmill_rows(sent, COUNT, SHARED),
                       theirs = ringmill_rows(got, COUNT, SHARED),
                       verdicts = ringmill_rows(ok, COUNT, 1);
  const ringmill_batch_keys to = {sizeof to, public_key, NULL, NULL},
                            with = {sizeof with, secret_key, NULL, NULL};
  CHECK(!ringmill_scheme_reserve(scheme, COUNT, secret_key) &&
        !ringmill_scheme_reserve(scheme, COUNT, public_key));
#ifdef __GLIBC__
  const int before = allocations;
#endif
  CHECK(!ringmill_encapsulate_batch(scheme, &rows, &ours, NULL, &to, NULL, NULL));
  CHECK(!ringmill_decapsulate_batch(scheme, &theirs, NULL, &with, &rows, again, NULL));
  CHECK(memcmp(sent, got, sizeof got) == 0);
#ifdef __GLIBC__
  CHECK(allocations == before || strcmp(device, "cpu") != 0);
#endif

  const uint64_t lengths[COUNT] = {size, size - 1, size};
  rows.lengths = lengths, rows.length_size = sizeof lengths[0];
  CHECK(ringmill_decapsulate_batch(scheme, &theirs, NULL, &with, &rows, again, NULL) ==
        RINGMILL_BAD_INPUT);
  CHECK(ringmill_decapsulate_batch(scheme, &theirs, &verdicts, &with, &rows, again, NULL) ==
        RINGMILL_REJECTED);
  CHECK(says("ciphertexts[1]") && ok[0] && !ok[1] && ok[2] && !all_bytes_are(0, got[1], SHARED));
  CHECK(!ringmill_last_call_was_refused() && memcmp(sent[1], got[1], SHARED) != 0);
  CHECK(memcmp(sent[2], got[2], SHARED) == 0);

  ringmill_keys_free(public_key);
  ringmill_keys_free(secret_key);
  ringmill_scheme_close(scheme);
}

static int stop(void* context) { return context == NULL; }

static void a_key_stays_spent_once_its_item_has_started(const char* device) {
  enum { MANY = 64, PUBLIC = 928, SECRET = 896, CIPHERTEXT = 1088 };
  static uint8_t publics[MANY][PUBLIC], secrets[MANY][SECRET], sent[MANY][CIPHERTEXT];
  static uint8_t shareds[MANY][SHARED], spent[MANY];
  static uint64_t numbers[MANY];
  for (int i = 0; i < MANY; ++i) numbers[i] = i;
  const ringmill_config config = {sizeof config, device, NULL, 1, 2};
  const ringmill_batch public_rows = ringmill_rows(publics, MANY, PUBLIC),
                       raw = ringmill_rows(secrets, MANY, SECRET),
                       in = ringmill_rows(sent, MANY, CIPHERTEXT),
                       out = ringmill_rows(shareds, MANY, SHARED),
                       index = ringmill_rows(numbers, MANY, sizeof numbers[0]);
  ringmill_scheme* scheme = NULL;
  ringmill_keys* table = NULL;
  CHECK(!ringmill_scheme_open(&scheme, "newhope512cpa", &config));
  CHECK(!ringmill_keygen_batch(scheme, &public_rows, &raw, NULL, NULL, NULL));
  CHECK(!ringmill_keys_import(&table, scheme, RINGMILL_SECRET_KEY, &raw));
  CHECK(!ringmill_scheme_reserve(scheme, MANY, table)); /* or expanding it would be interrupted */

  const ringmill_batch_keys rows = {sizeof rows, NULL, NULL, &raw},
                            indexed = {sizeof indexed, table, &index, NULL};
  CHECK(ringmill_decapsulate_batch(scheme, &out, NULL, &rows, &in, RINGMILL_REFUSE_REUSE, NULL));
  CHECK(says("safe for one use") && ringmill_last_call_was_refused());

  const ringmill_options options = {sizeof options, NULL, stop, NULL, 0};
  CHECK(ringmill_decapsulate_batch(scheme, &out, NULL, &indexed, &in, RINGMILL_REFUSE_REUSE,
                                   &options) == RINGMILL_INTERRUPTED);
  CHECK(!ringmill_keys_mark(spent, table, numbers, MANY, 1));
  CHECK(spent[0] && spent[1] && !spent[MANY - 1]);
  ringmill_keys_free(table);
  ringmill_scheme_close(scheme);
}

static void handles_of_one_kind_join_into_a_table(void) {
  ringmill_scheme* scheme = NULL;
  ringmill_keys *publics[2], *secrets[2], *table = NULL;
  CHECK(!ringmill_scheme_open(&scheme, "ML-KEM-768", NULL));
  for (int i = 0; i < 2; ++i) CHECK(!ringmill_keygen(scheme, &publics[i], &secrets[i], NULL, 0));
  const ringmill_keys* parts[] = {secrets[0], secrets[0], secrets[1], publics[0]};
  CHECK(ringmill_keys_join(&table, parts, 4) == RINGMILL_BAD_INPUT && says("parts[3]"));
  CHECK(ringmill_keys_join(&table, parts, 0) == RINGMILL_BAD_INPUT);
  CHECK(ringmill_keys_join(&table, NULL, 1) == RINGMILL_BAD_INPUT);
  CHECK(!ringmill_keys_join(&table, parts, 3) && ringmill_keys_count(table) == 3);

  uint8_t given[64], joined[64];
  size_t size = 0;
  CHECK(!ringmill_keys_export(given, sizeof given, &size, secrets[1], 0));
  for (int i = 0; i < 2; ++i) ringmill_keys_free(publics[i]), ringmill_keys_free(secrets[i]);
  CHECK(!ringmill_keys_export(joined, sizeof joined, &size, table, 2));
  CHECK(memcmp(given, joined, sizeof given) == 0);
  ringmill_keys_free(table);
  ringmill_scheme_close(scheme);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  single_and_batch_calls_agree_and_name_their_errors("ML-KEM-768", argv[1]);
  single_and_batch_calls_agree_and_name_their_errors("newhope512cpa", argv[1]);
  a_key_stays_spent_once_its_item_has_started(argv[1]);
  handles_of_one_kind_join_into_a_table();
  return report();
}

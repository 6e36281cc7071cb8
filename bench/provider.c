/* The C side of provider.py: OpenSSL's calls, as an application makes them, in timed loops. */
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/provider.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { kRoom = 8192, kMessage = 32, kLongMessage = 1 << 20 };

static void require(int succeeded) {
  if (succeeded) return;
  ERR_print_errors_fp(stderr);
  exit(EXIT_FAILURE);
}

/* The CPU time of this thread, in microseconds. */
static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return 1e6 * (double)time.tv_sec + 1e-3 * (double)time.tv_nsec;
}

OSSL_LIB_CTX* open_library(const char* configuration) {
  OSSL_LIB_CTX* library = OSSL_LIB_CTX_new();
  require(library != NULL && OSSL_LIB_CTX_load_config(library, configuration));
  return library;
}

/* The provider that the library chooses to sign or encapsulate with. */
const char* chosen_provider(OSSL_LIB_CTX* library, const char* name) {
  EVP_SIGNATURE* signature = strstr(name, "DSA") ? EVP_SIGNATURE_fetch(library, name, NULL) : NULL;
  EVP_KEM* kem = signature ? NULL : EVP_KEM_fetch(library, name, NULL);
  require(signature != NULL || kem != NULL);
  const OSSL_PROVIDER* provider =
      signature ? EVP_SIGNATURE_get0_provider(signature) : EVP_KEM_get0_provider(kem);
  EVP_SIGNATURE_free(signature), EVP_KEM_free(kem);
  return OSSL_PROVIDER_get0_name(provider);
}

const char* openssl_version(void) { return OpenSSL_version(OPENSSL_VERSION_STRING); }

/* ---- Single operations ---- */

typedef struct {
  unsigned char data[kRoom];
  size_t size;
} Buffer;

/* A key, its encodings, and a signature or ciphertext for it. */
typedef struct {
  OSSL_LIB_CTX* library;
  const char* name;
  int signs;
  EVP_PKEY* key;
  Buffer public_key, secret_key, seed, spki, pkcs8, sent;
} Subject;

static unsigned char message[kLongMessage];

static void sign_or_encapsulate(Subject* s, EVP_PKEY* key, Buffer* out, size_t message_size) {
  out->size = kRoom;
  if (s->signs) {
    EVP_MD_CTX* context = EVP_MD_CTX_new();
    require(EVP_DigestSignInit_ex(context, NULL, NULL, s->library, NULL, key, NULL) > 0);
    require(EVP_DigestSign(context, out->data, &out->size, message, message_size) > 0);
    EVP_MD_CTX_free(context);
  } else {
    Buffer shared;
    shared.size = kRoom;
    EVP_PKEY_CTX* context = EVP_PKEY_CTX_new_from_pkey(s->library, key, NULL);
    require(EVP_PKEY_encapsulate_init(context, NULL) > 0);
    require(EVP_PKEY_encapsulate(context, out->data, &out->size, shared.data, &shared.size) > 0);
    EVP_PKEY_CTX_free(context);
  }
}

static void verify_or_decapsulate(Subject* s, EVP_PKEY* key) {
  if (s->signs) {
    EVP_MD_CTX* context = EVP_MD_CTX_new();
    require(EVP_DigestVerifyInit_ex(context, NULL, NULL, s->library, NULL, key, NULL) > 0);
    require(EVP_DigestVerify(context, s->sent.data, s->sent.size, message, kMessage) > 0);
    EVP_MD_CTX_free(context);
  } else {
    Buffer shared;
    shared.size = kRoom;
    EVP_PKEY_CTX* context = EVP_PKEY_CTX_new_from_pkey(s->library, key, NULL);
    require(EVP_PKEY_decapsulate_init(context, NULL) > 0);
    require(EVP_PKEY_decapsulate(context, shared.data, &shared.size, s->sent.data, s->sent.size) >
            0);
    EVP_PKEY_CTX_free(context);
  }
}

static EVP_PKEY* generate(Subject* s) { return EVP_PKEY_Q_keygen(s->library, NULL, s->name); }

static EVP_PKEY* import(Subject* s, const char* name, Buffer* value) {
  OSSL_PARAM params[] = {OSSL_PARAM_octet_string(name, value->data, value->size), OSSL_PARAM_END};
  EVP_PKEY_CTX* context = EVP_PKEY_CTX_new_from_name(s->library, s->name, NULL);
  EVP_PKEY* key = NULL;
  require(EVP_PKEY_fromdata_init(context) > 0);
  require(EVP_PKEY_fromdata(context, &key, EVP_PKEY_KEYPAIR, params) > 0);
  EVP_PKEY_CTX_free(context);
  return key;
}

static EVP_PKEY* get_key(Subject* s, const char* source) {
  const unsigned char *spki = s->spki.data, *pkcs8 = s->pkcs8.data;
  if (strcmp(source, "keygen") == 0) return generate(s);
  if (strcmp(source, "public") == 0) return import(s, OSSL_PKEY_PARAM_PUB_KEY, &s->public_key);
  if (strcmp(source, "private") == 0) return import(s, OSSL_PKEY_PARAM_PRIV_KEY, &s->secret_key);
  if (strcmp(source, "seed") == 0) return import(s, "seed", &s->seed);
  if (strcmp(source, "spki") == 0)
    return d2i_PUBKEY_ex(NULL, &spki, (long)s->spki.size, s->library, NULL);
  if (strcmp(source, "pkcs8") == 0)
    return d2i_AutoPrivateKey_ex(NULL, &pkcs8, (long)s->pkcs8.size, s->library, NULL);
  require(strcmp(source, "held") == 0 && EVP_PKEY_up_ref(s->key));
  return s->key;
}

static void read_param(Buffer* to, EVP_PKEY* key, const char* name) {
  require(EVP_PKEY_get_octet_string_param(key, name, to->data, kRoom, &to->size));
}

/* `name` must outlive the result. A hybrid key has no seed and no DER form. */
Subject* open_subject(OSSL_LIB_CTX* library, const char* name) {
  Subject* s = calloc(1, sizeof *s);
  require(s != NULL);
  s->library = library, s->name = name, s->signs = strstr(name, "DSA") != NULL;
  s->key = generate(s);
  require(s->key != NULL);
  read_param(&s->public_key, s->key,
             s->signs ? OSSL_PKEY_PARAM_PUB_KEY : OSSL_PKEY_PARAM_ENCODED_PUBLIC_KEY);
  read_param(&s->secret_key, s->key, OSSL_PKEY_PARAM_PRIV_KEY);
  if (strstr(name, "X25519") == NULL) {
    read_param(&s->seed, s->key, "seed");
    unsigned char *spki = s->spki.data, *pkcs8 = s->pkcs8.data;
    s->spki.size = i2d_PUBKEY(s->key, &spki);
    s->pkcs8.size = i2d_PrivateKey(s->key, &pkcs8);
  }
  sign_or_encapsulate(s, s->key, &s->sent, kMessage);
  return s;
}

/* The mean time to get a key from `source`, use it once, and free it. */
double time_operation(Subject* s, const char* source, const char* use, int count) {
  Buffer out;
  const double start = now();
  for (int i = 0; i < count; ++i) {
    EVP_PKEY* key = get_key(s, source);
    require(key != NULL);
    if (strcmp(use, "send") == 0) sign_or_encapsulate(s, key, &out, kMessage);
    if (strcmp(use, "send long") == 0) sign_or_encapsulate(s, key, &out, kLongMessage);
    if (strcmp(use, "receive") == 0) verify_or_decapsulate(s, key);
    EVP_PKEY_free(key);
  }
  return (now() - start) / count;
}

/* ---- Handshakes ---- */

/* A server if it has a key, and otherwise a client that trusts the certificate. */
SSL_CTX* open_endpoint(OSSL_LIB_CTX* library, const char* group, const char* certificate,
                       const char* key) {
  SSL_CTX* endpoint =
      SSL_CTX_new_ex(library, NULL, key ? TLS_server_method() : TLS_client_method());
  require(endpoint != NULL && SSL_CTX_set1_groups_list(endpoint, group));
  if (key != NULL) {
    require(SSL_CTX_use_certificate_chain_file(endpoint, certificate) > 0);
    require(SSL_CTX_use_PrivateKey_file(endpoint, key, SSL_FILETYPE_PEM) > 0);
  } else {
    require(SSL_CTX_load_verify_file(endpoint, certificate) > 0);
    SSL_CTX_set_verify(endpoint, SSL_VERIFY_PEER, NULL);
  }
  return endpoint;
}

/* The mean time that one side spends on a full handshake, from SSL_new to SSL_free. The two talk
 * through memory. Side 0 is the client, and side 1 the server. */
double time_handshake(SSL_CTX* client, SSL_CTX* server, int timed_side, int count) {
  double spent[2] = {0, 0};
  for (int i = 0; i < count; ++i) {
    BIO* ends[2];
    SSL* sides[2];
    require(BIO_new_bio_pair(&ends[0], 0, &ends[1], 0));
    for (int side = 0; side < 2; ++side) {
      const double start = now();
      sides[side] = SSL_new(side ? server : client);
      require(sides[side] != NULL);
      SSL_set_bio(sides[side], ends[side], ends[side]);
      side ? SSL_set_accept_state(sides[side]) : SSL_set_connect_state(sides[side]);
      spent[side] += now() - start;
    }
    for (int side = 0; !SSL_is_init_finished(sides[1]); side = !side) {
      const double start = now();
      const int result = SSL_do_handshake(sides[side]);
      spent[side] += now() - start;
      require(result > 0 || SSL_get_error(sides[side], result) == SSL_ERROR_WANT_READ);
    }
    for (int side = 0; side < 2; ++side) {
      const double start = now();
      SSL_free(sides[side]);
      spent[side] += now() - start;
    }
  }
  return spent[timed_side] / count;
}

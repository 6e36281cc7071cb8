/* ringmill: lattice cryptography in bulk, on CPU vector units and NVIDIA GPUs.
 *
 * To use a scheme, open it by name (ringmill_scheme_open), make or import keys, and call its
 * operations. Most come in two forms. One takes plain buffers for a single item. The other, whose
 * name ends in _batch, takes a ringmill_batch for each argument, with a row for each item.
 * docs/c.md has an example.
 *
 * These rules hold for the whole interface:
 * - A function that can fail returns a status, and ringmill_last_error() then says why. Nothing
 *   aborts, prints or throws.
 * - Outputs come first. The caller owns every buffer; outputs must not overlap other arguments.
 * - A call refused for its arguments leaves its outputs untouched. Once a batch has started, a
 *   failed item does not affect its neighbours. Its rows are zeros, except that its shared secret
 *   is fresh random bytes. A fault or an interruption zeroes all outputs, as far as the device
 *   still allows.
 * - Whatever a call both checks and uses, it reads once. So another thread that changes an input
 *   meanwhile can spoil that item's result, but cannot corrupt memory or expose a key.
 * - A struct that the caller fills starts with struct_size. Set that to the struct's sizeof, which
 *   lets later versions add fields. Any other value, zero included, is an error.
 * - Calls finish before they return. Handles may be shared by threads and used after fork(), except
 *   that CUDA does not survive a fork. A call leaves the thread's CUDA context as it found it.
 */
#ifndef RINGMILL_H
#define RINGMILL_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define RINGMILL_VERSION "0.1.0"
#define RINGMILL_API __attribute__((visibility("default")))

typedef enum ringmill_status {
  RINGMILL_OK = 0,
  RINGMILL_BAD_INPUT = 1,    /* an argument is wrong, or an item of a batch is malformed */
  RINGMILL_REJECTED = 2,     /* an invalid ciphertext or signature; a polynomial with no inverse */
  RINGMILL_DEVICE_ERROR = 3, /* the device is absent, or failed */
  RINGMILL_NO_MEMORY = 4,
  RINGMILL_NO_RANDOMNESS = 5, /* the operating system gave no random bytes */
  RINGMILL_INTERRUPTED = 6,   /* by the callback of ringmill_options */
  RINGMILL_INTERNAL_ERROR = 7
} ringmill_status;

RINGMILL_API const char* ringmill_version(void);

/* The message of this thread's last failed call. It never holds a secret. */
RINGMILL_API const char* ringmill_last_error(void);

/* Nonzero if this thread's last failed call was refused for its arguments, and so wrote nothing.
 * The status alone does not tell, since RINGMILL_BAD_INPUT may also mean that one item failed in a
 * batch that has run. */
RINGMILL_API int ringmill_last_call_was_refused(void);

/* ---- Algorithms ---- */

/* Describes one parameter set, such as ML-KEM-768. The library owns it, and may add fields at the
 * end. Sizes are in bytes, and are 0 where they do not apply. */
typedef struct ringmill_algorithm {
  const char* name;
  const char* family;
  const char* kind;     /* "cipher", "kem", "signer" or "hash" */
  const char* status;   /* "standard", "legacy" or "research" */
  const char* caution;  /* what to know before choosing it */
  size_t security_bits; /* as claimed in the literature */
  size_t public_key_size;
  size_t secret_key_size;
  size_t ciphertext_size;
  size_t max_message_size;
  size_t seed_size;  /* of key generation */
  size_t coins_size; /* a cipher's coins are one or more salts of this size */
  size_t digest_size;
  size_t block_size; /* the bytes of a message that a hash takes in one step */
  size_t salt_size;
  size_t state_size; /* 0 for a hash that takes exactly one block */
  size_t signature_size;
  size_t shared_secret_size;
  size_t raw_secret_size;   /* of the shared secret before hashing, if it is offered */
  size_t expanded_key_size; /* of a secret key's FIPS encoding; secret_key_size is its seed's */
  int single_use;           /* whether a secret key may decapsulate only once */
  size_t max_context_size;  /* of a signature's context string */
} ringmill_algorithm;

/* Lists the algorithms. Returns NULL past the last one. */
RINGMILL_API const ringmill_algorithm* ringmill_algorithm_at(size_t index);

/* Finds an algorithm by name. Letter case, '-' and '_' are ignored, so OpenSSL's MLKEM768 and
 * id-ml-dsa-65 are found too. */
RINGMILL_API ringmill_status ringmill_algorithm_find(const ringmill_algorithm** algorithm,
                                                     const char* name);

/* The same, among the algorithms of one kind. An error suggests only names of that kind. */
RINGMILL_API ringmill_status ringmill_algorithm_find_of_kind(const ringmill_algorithm** algorithm,
                                                             const char* name, const char* kind);

/* ---- Devices and their memory ---- */

/* Set struct_size, and ringmill_device_at fills in the rest. */
typedef struct ringmill_device {
  size_t struct_size;
  char name[16];         /* "cpu", "cuda:0", ... */
  char description[128]; /* the CPU's vector target, or the GPU's model */
  uint64_t memory;       /* of a GPU, in bytes */
  uint32_t threads;      /* of the CPU */
  uint32_t capability;   /* of a GPU: 90 for compute capability 9.0 */
} ringmill_device;

/* Device 0 is the CPU; the GPUs that are recent enough follow. Counting them starts the CUDA
 * driver. */
RINGMILL_API size_t ringmill_device_count(void);
RINGMILL_API ringmill_status ringmill_device_at(ringmill_device* device, size_t index);

/* A buffer is memory for a batch's arguments or results. `gpu` is a GPU's number, RINGMILL_HOST for
 * ordinary host memory, or RINGMILL_PINNED for host memory that a GPU can copy at full speed (which
 * is ordinary memory if there is no GPU). A child made by fork() gets a copy of host memory.
 *
 * Freeing a buffer wipes it, and does not wait for a GPU. Ordinary and device memory then go to a
 * pool, so a new buffer for each call costs little. Work that is queued on any stream may go on
 * using a freed buffer: a background thread waits for all such work before the wipe. CUDA holds up
 * the process's new launches during that wait, which RINGMILL_NO_QUEUED_WORK avoids. */
#define RINGMILL_PINNED (-1)
#define RINGMILL_HOST (-2)
typedef struct ringmill_buffer ringmill_buffer;

/* Makes a buffer of zeros. */
RINGMILL_API ringmill_status ringmill_buffer_new(ringmill_buffer** buffer, size_t size, int gpu);

/* Promises about a buffer, which make freeing it cheaper. */
enum {
  RINGMILL_HOLDS_NO_SECRET = 1, /* so it need not be wiped */
  RINGMILL_NO_QUEUED_WORK = 2   /* no work of the caller's on a GPU uses it when it is freed */
};

/* Makes a buffer that is not initialised, for an output. It may hold the bytes of an earlier buffer
 * that held no secret. */
RINGMILL_API ringmill_status ringmill_buffer_for_output(ringmill_buffer** buffer, size_t size,
                                                        int gpu, uint32_t promises);

/* Takes back some of the promises that a buffer was made with. */
RINGMILL_API void ringmill_buffer_withdraw(ringmill_buffer* buffer, uint32_t promises);

RINGMILL_API void* ringmill_buffer_data(const ringmill_buffer* buffer);
RINGMILL_API void ringmill_buffer_free(ringmill_buffer* buffer);

/* Gives back all the memory that the library keeps for later calls, on the host and on every GPU,
 * and sets `*bytes` to its size unless that is NULL. It may wait for a GPU's work. */
RINGMILL_API ringmill_status ringmill_release_memory(uint64_t* bytes);

/* Copies bytes to or from a GPU, after the work on its legacy default stream. */
RINGMILL_API ringmill_status ringmill_copy(void* to, const void* from, size_t size, int gpu);

/* Copies a two-dimensional array on a GPU into dense rows on that GPU, after the same work. The
 * array's strides count bytes, and may have any value. */
RINGMILL_API ringmill_status ringmill_gather(void* to, const void* from, uint64_t rows,
                                             uint64_t columns, uint64_t item_size,
                                             int64_t row_stride, int64_t column_stride, int gpu);

/* ---- Batch arguments ---- */

/* For a binding that must visit many objects to make a batch. Calls task(context, part, parts) for
 * each part below `parts`, side by side on the threads that earlier calls have started, and waits
 * for them. A task must not call the library. */
RINGMILL_API void ringmill_share_work(void (*task)(void* context, uint32_t part, uint32_t parts),
                                      void* context, uint32_t parts);

/* The flags of a ringmill_batch. */
enum {
  RINGMILL_ON_DEVICE = 1,  /* data, offsets and lengths are in a GPU's memory */
  RINGMILL_SHARED = 2,     /* the one row serves every item; for keys, states and operands */
  RINGMILL_SIGNED = 4,     /* a ring's operand holds signed integers */
  RINGMILL_SCATTERED = 16, /* data is an array of pointers */
  RINGMILL_BOOLEAN = 32,   /* a ring's operand holds bytes, of which all but 0 count as 1 */
  /* After an error the caller will not read this output, so only the rows that were written need
   * be zeroed. Stopping a large batch then does not touch the pages of the rest. */
  RINGMILL_DISCARDABLE = 64,
  RINGMILL_PREPARED = 128 /* a ring's operand holds results of ringmill_ring_prepare */
};

#define RINGMILL_MAX_COUNT ((UINT64_C(1) << 48) - 1)

/* One argument of a batch call: `count` rows of bytes, one for each item. There are four layouts,
 * of which key indices and outputs take only the first, though HPKE's outputs may be packed.
 *   fixed      row i is the row_size bytes at data + i * stride;
 *   padded     row i is the first lengths[i] of those bytes;
 *   packed     row i runs from data + offsets[i] to data + offsets[i + 1], within row_size bytes;
 *   scattered  row i is the lengths[i] bytes, at most row_size, at pointer i, in host memory.
 * A length or offset that points outside these bounds fails its item. */
typedef struct ringmill_batch {
  size_t struct_size;
  const void* data; /* written to, in an output */
  uint64_t count;
  uint64_t row_size;
  uint64_t stride;         /* 0 stands for row_size */
  const uint64_t* offsets; /* count + 1 of them, or NULL */
  const void* lengths;     /* count unsigned integers, or NULL */
  uint32_t length_size;    /* 4 or 8 */
  uint32_t flags;
} ringmill_batch;

/* Describes fixed rows that lie end to end in host memory. */
static inline ringmill_batch ringmill_rows(const void* data, uint64_t count, uint64_t row_size) {
  /* NOLINTNEXTLINE(modernize-use-nullptr): this is C */
  ringmill_batch batch = {sizeof(ringmill_batch), data, count, row_size, 0, NULL, NULL, 0, 0};
  return batch;
}

/* Lays out a packed output in which each row has `growth` more bytes than its row of `rows`. A row
 * that would have fewer than none, that is out of bounds, or that is too long for HPKE, gets none.
 * The first row starts at `*end`, which is then moved to the end of the last. `offsets` has a row
 * of 8 bytes for each of the count + 1 offsets, on the host or a GPU. */
RINGMILL_API ringmill_status ringmill_pack_offsets(const ringmill_batch* offsets, uint64_t* end,
                                                   const ringmill_batch* rows, int64_t growth);

/* Zeroes fixed rows, on the host or a GPU. */
RINGMILL_API ringmill_status ringmill_zero(const ringmill_batch* rows);

/* Options for one call. Every function that takes them accepts NULL. */
typedef struct ringmill_options {
  size_t struct_size;
  /* A cudaStream_t. On a GPU, the call runs after the work on it. NULL stands for the legacy
   * default stream if an argument is on the GPU, and otherwise for none. */
  void* stream;
  /* If it is set, the calling thread calls interrupted(context) between chunks of items and within
   * a long product. A nonzero result stops the call. */
  int (*interrupted)(void*);
  void* context;
  /* Added to the item indices in error messages, for a batch that is part of a larger one. */
  uint64_t first_index;
} ringmill_options;

/* ---- Schemes ---- */

/* An algorithm, together with where to run it. */
typedef struct ringmill_scheme ringmill_scheme;

/* Where and how the calls on a scheme, a ring or a SWIFFT handle run. */
typedef struct ringmill_config {
  size_t struct_size;
  const char* device; /* "auto" (or NULL); or "cpu", "cuda" or "cuda:N", with no fallback */
  const char* simd; /* "portable", "neon", "avx2" or "avx512" caps the CPU target; NULL does not */
  uint32_t threads; /* 0 for every core, within the cgroup's CPU quota */
  uint64_t chunk;   /* at most this many items at a time; 0 lets the library choose */
} ringmill_config;

/* Opens the algorithm of this name. `config` may be NULL. The environment variable RINGMILL_SIMD is
 * a second cap on the CPU target. */
RINGMILL_API ringmill_status ringmill_scheme_open(ringmill_scheme** scheme, const char* name,
                                                  const ringmill_config* config);
RINGMILL_API void ringmill_scheme_close(ringmill_scheme* scheme);
RINGMILL_API const ringmill_algorithm* ringmill_scheme_algorithm(const ringmill_scheme* scheme);

/* The instruction set that the scheme uses on the CPU: "portable", "neon", "avx2" or "avx512". */
RINGMILL_API const char* ringmill_scheme_target(const ringmill_scheme* scheme);

/* ---- Keys ---- */

/* A table of one or more keys of one algorithm, which were checked when it was made. It keeps their
 * expanded forms and their copies on GPUs, so it is the fast way to use a key again. */
typedef struct ringmill_keys ringmill_keys;

typedef enum ringmill_key_kind {
  RINGMILL_PUBLIC_KEY = 1,
  RINGMILL_SECRET_KEY = 2
} ringmill_key_kind;

/* Checks one raw key, and makes a handle for it. */
RINGMILL_API ringmill_status ringmill_key_import(ringmill_keys** key, const ringmill_scheme* scheme,
                                                 ringmill_key_kind kind, const uint8_t* raw,
                                                 size_t raw_size);

/* Makes a table with a key for each of `rows`, which must be in host memory. */
RINGMILL_API ringmill_status ringmill_keys_import(ringmill_keys** keys,
                                                  const ringmill_scheme* scheme,
                                                  ringmill_key_kind kind,
                                                  const ringmill_batch* rows);
/* The same, with a way to interrupt it. */
RINGMILL_API ringmill_status ringmill_keys_import_batch(ringmill_keys** keys,
                                                        const ringmill_scheme* scheme,
                                                        ringmill_key_kind kind,
                                                        const ringmill_batch* rows,
                                                        const ringmill_options* options);

/* Makes a table of the keys of `count` handles, in order. They must be of one algorithm and one
 * kind. Like keys that are exported and imported, single_use keys in the new table are unmarked. */
RINGMILL_API ringmill_status ringmill_keys_join(ringmill_keys** table,
                                                const ringmill_keys* const* parts, size_t count);

RINGMILL_API uint64_t ringmill_keys_count(const ringmill_keys* keys);

/* Writes the bytes of key `index` as they were imported, and sets *raw_size to their number. If
 * `raw` is NULL, it only sets *raw_size. */
RINGMILL_API ringmill_status ringmill_keys_export(uint8_t* raw, size_t capacity, size_t* raw_size,
                                                  const ringmill_keys* keys, uint64_t index);

/* The same, but a secret key that is a seed is written as the expanded key that it stands for. */
RINGMILL_API ringmill_status ringmill_keys_export_expanded(uint8_t* raw, size_t capacity,
                                                           size_t* raw_size,
                                                           const ringmill_keys* keys,
                                                           uint64_t index);

/* Makes a table of the public key of each secret key. It is an error for the single_use algorithms,
 * whose secret keys do not determine the public ones. */
RINGMILL_API ringmill_status ringmill_keys_public(ringmill_keys** public_keys,
                                                  const ringmill_keys* secret_keys);
/* The same, with a way to interrupt it. */
RINGMILL_API ringmill_status ringmill_keys_public_batch(ringmill_keys** public_keys,
                                                        const ringmill_keys* secret_keys,
                                                        const ringmill_options* options);

/* Wipes and frees every copy of the keys. No call may be using them. */
RINGMILL_API void ringmill_keys_free(ringmill_keys* keys);

/* The keys of a batch, given in one of three ways. Leave the other fields NULL.
 *   table             a handle of one key, which serves every item;
 *   table and index   item i uses key index[i], an aligned unsigned integer of 4 or 8 bytes;
 *   rows              raw keys: one for each item, or one that is flagged RINGMILL_SHARED. */
typedef struct ringmill_batch_keys {
  size_t struct_size;
  const ringmill_keys* table;
  const ringmill_batch* index;
  const ringmill_batch* rows;
} ringmill_batch_keys;

/* Prepares for batches of up to `count` items, and for `keys` if they are not NULL. Afterwards,
 * such calls from this thread allocate nothing, unless they fail, have messages of over 32 KiB in
 * host memory, pick single_use keys by an index, share a raw X-Wing key, send HPKE's records to a
 * GPU, or give NTRUEncrypt, NTRU-MLS or GLP packed rows on a GPU. For GLP from n = 1024, BCNS and
 * ML-DSA, each thread still grows its scratch memory once. The CUDA driver still makes a graph for
 * each new kind of small batch, and calls that overlap on a GPU get buffers of their own.
 * ringmill_release_memory undoes this function's work.
 */
RINGMILL_API ringmill_status ringmill_scheme_reserve(const ringmill_scheme* scheme, uint64_t count,
                                                     const ringmill_keys* keys);

/* ---- Operations ----
 * These rules hold for key generation, encryption, key encapsulation and signatures:
 * - An output must have exactly the size that ringmill_algorithm gives for it.
 * - Seeds and coins are an operation's randomness. If they are NULL, it comes from the operating
 *   system.
 * - `ok` may be NULL. Otherwise it gets one byte for each item: 1 for success and 0 for failure.
 *   Either way, the status is nonzero if any item fails. */

/* Makes a key pair. Free both handles with ringmill_keys_free. */
RINGMILL_API ringmill_status ringmill_keygen(const ringmill_scheme* scheme,
                                             ringmill_keys** public_key, ringmill_keys** secret_key,
                                             const uint8_t* seed, size_t seed_size);

RINGMILL_API ringmill_status ringmill_encrypt(const ringmill_scheme* scheme, uint8_t* ciphertext,
                                              size_t ciphertext_size,
                                              const ringmill_keys* public_key,
                                              const uint8_t* message, size_t message_size,
                                              const uint8_t* coins, size_t coins_size);

/* Writes max_message_size bytes: the message, and then zeros. Sets *message_size to its length. */
RINGMILL_API ringmill_status ringmill_decrypt(const ringmill_scheme* scheme, uint8_t* message,
                                              size_t max_message_size, size_t* message_size,
                                              const ringmill_keys* secret_key,
                                              const uint8_t* ciphertext, size_t ciphertext_size);

/* Makes key pairs as raw rows. If the rows of `secret_keys` have expanded_key_size bytes, they get
 * the keys in that form. */
RINGMILL_API ringmill_status ringmill_keygen_batch(const ringmill_scheme* scheme,
                                                   const ringmill_batch* public_keys,
                                                   const ringmill_batch* secret_keys,
                                                   const ringmill_batch* ok,
                                                   const ringmill_batch* seeds,
                                                   const ringmill_options* options);

RINGMILL_API ringmill_status ringmill_encrypt_batch(
    const ringmill_scheme* scheme, const ringmill_batch* ciphertexts, const ringmill_batch* ok,
    const ringmill_batch_keys* public_keys, const ringmill_batch* messages,
    const ringmill_batch* coins, const ringmill_options* options);

/* Each row of `messages` gets a message and then zeros, and each row of `lengths` gets its length
 * as a uint32_t. Whatever is wrong with one item, even its size, its own key or its key index,
 * that item is rejected like any invalid ciphertext. */
RINGMILL_API ringmill_status ringmill_decrypt_batch(
    const ringmill_scheme* scheme, const ringmill_batch* messages, const ringmill_batch* lengths,
    const ringmill_batch* ok, const ringmill_batch_keys* secret_keys,
    const ringmill_batch* ciphertexts, const ringmill_options* options);

/* ---- Key encapsulation ----
 * A shared secret has shared_secret_size bytes. An output of raw_secret_size bytes gets the secret
 * before it is hashed instead. A ciphertext of the right size is never refused: if it was altered,
 * it gives a different secret. An item of a batch fails only for a wrong size, key or key index.
 * The status is then RINGMILL_REJECTED if `ok` was given, and RINGMILL_BAD_INPUT if not. */

/* If the secret key of a single_use algorithm is reused, chosen ciphertexts reveal it. So a key
 * handle marks each such key as used when a decapsulation starts. Under RINGMILL_REFUSE_REUSE the
 * whole call is refused if it would use a marked key, one key for several items, or raw keys, which
 * cannot be marked. After an error, the keys of items that had not started are unmarked again. In a
 * forked child, all of the parent's keys count as marked. */
typedef enum ringmill_reuse { RINGMILL_REFUSE_REUSE = 0, RINGMILL_ALLOW_REUSE = 1 } ringmill_reuse;

/* Sets those marks if `used` is nonzero, or else clears them, each atomically. It is for a caller
 * with rules of its own. `before` gets a byte for each index: 1 if its key was marked. An index
 * past the table gets 0. */
RINGMILL_API ringmill_status ringmill_keys_mark(uint8_t* before, const ringmill_keys* keys,
                                                const uint64_t* indices, size_t count, int used);

/* Makes a shared secret, and the ciphertext from which the owner of the secret key recovers it. */
RINGMILL_API ringmill_status ringmill_encapsulate(const ringmill_scheme* scheme,
                                                  uint8_t* ciphertext, size_t ciphertext_size,
                                                  uint8_t* shared, size_t shared_size,
                                                  const ringmill_keys* public_key,
                                                  const uint8_t* coins, size_t coins_size);

/* Recovers the shared secret from a ciphertext. `reuse` matters only for single_use algorithms. */
RINGMILL_API ringmill_status ringmill_decapsulate(const ringmill_scheme* scheme, uint8_t* shared,
                                                  size_t shared_size,
                                                  const ringmill_keys* secret_key,
                                                  const uint8_t* ciphertext, size_t ciphertext_size,
                                                  ringmill_reuse reuse);

RINGMILL_API ringmill_status ringmill_encapsulate_batch(
    const ringmill_scheme* scheme, const ringmill_batch* ciphertexts, const ringmill_batch* shareds,
    const ringmill_batch* ok, const ringmill_batch_keys* public_keys, const ringmill_batch* coins,
    const ringmill_options* options);

RINGMILL_API ringmill_status ringmill_decapsulate_batch(
    const ringmill_scheme* scheme, const ringmill_batch* shareds, const ringmill_batch* ok,
    const ringmill_batch_keys* secret_keys, const ringmill_batch* ciphertexts, ringmill_reuse reuse,
    const ringmill_options* options);

/* ---- HPKE ----
 * The single-shot base mode of RFC 9180. `scheme` is X-Wing or ML-KEM, and the keys and coins are
 * that KEM's. A sealed message is enc || ciphertext || tag. `info` and `aad` may be NULL, which
 * stands for empty ones. In a batch they have a row for each item, or are RINGMILL_SHARED.
 *
 * A batch's output is fixed or packed, and ringmill_pack_offsets lays out the latter. An item
 * fails unless its sealed message is longer than its record by exactly ringmill_hpke_overhead. */

#define RINGMILL_MAX_RECORD_SIZE ((UINT64_C(1) << 36) - 32) /* which is AES-GCM's limit */
#define RINGMILL_MAX_INFO_SIZE (UINT64_C(1) << 24)          /* for `aad` too */

/* The values are the identifiers of RFC 9180. */
enum { RINGMILL_HKDF_SHA256 = 1, RINGMILL_HKDF_SHA384 = 2, RINGMILL_HKDF_SHA512 = 3 };
enum { RINGMILL_AES_128_GCM = 1, RINGMILL_AES_256_GCM = 2, RINGMILL_CHACHA20_POLY1305 = 3 };

/* Every function that takes a suite accepts NULL, for HKDF-SHA256 and ChaCha20-Poly1305. */
typedef struct ringmill_suite {
  size_t struct_size;
  uint32_t kdf;
  uint32_t aead;
} ringmill_suite;

/* The bytes that sealing adds to a record. It is an error if HPKE does not use the scheme. */
RINGMILL_API ringmill_status ringmill_hpke_overhead(size_t* size, const ringmill_scheme* scheme);

RINGMILL_API ringmill_status ringmill_seal(
    const ringmill_scheme* scheme, const ringmill_suite* suite, uint8_t* sealed, size_t sealed_size,
    const ringmill_keys* public_key, const uint8_t* record, size_t record_size, const uint8_t* info,
    size_t info_size, const uint8_t* aad, size_t aad_size, const uint8_t* coins, size_t coins_size,
    const ringmill_options* options);

/* RINGMILL_REJECTED, with zeros for the record, unless the message is authentic. No byte of a
 * record is written before its tag has been checked, and `sealed` is read once. Until that check,
 * the output may hold a copy of the ciphertext. */
RINGMILL_API ringmill_status ringmill_open(
    const ringmill_scheme* scheme, const ringmill_suite* suite, uint8_t* record, size_t record_size,
    const ringmill_keys* secret_key, const uint8_t* sealed, size_t sealed_size, const uint8_t* info,
    size_t info_size, const uint8_t* aad, size_t aad_size, const ringmill_options* options);

RINGMILL_API ringmill_status ringmill_seal_batch(
    const ringmill_scheme* scheme, const ringmill_suite* suite, const ringmill_batch* sealed,
    const ringmill_batch* ok, const ringmill_batch_keys* public_keys, const ringmill_batch* records,
    const ringmill_batch* info, const ringmill_batch* aad, const ringmill_batch* coins,
    const ringmill_options* options);

/* Whatever is wrong with one item, even its size, its own key or its key index, that item is
 * rejected like any message that is not authentic. */
RINGMILL_API ringmill_status ringmill_open_batch(
    const ringmill_scheme* scheme, const ringmill_suite* suite, const ringmill_batch* records,
    const ringmill_batch* ok, const ringmill_batch_keys* secret_keys, const ringmill_batch* sealed,
    const ringmill_batch* info, const ringmill_batch* aad, const ringmill_options* options);

/* ---- Signatures ----
 * Messages may have any length. Hedged signing mixes fresh randomness into each signature, and
 * `coins`, if they are not NULL, take its place. Deterministic signing takes no coins. */

typedef enum ringmill_signing {
  RINGMILL_USUAL = 0, /* deterministic for NTRU-MLS, and otherwise hedged */
  RINGMILL_HEDGED = 1,
  RINGMILL_DETERMINISTIC = 2
} ringmill_signing;

RINGMILL_API ringmill_status ringmill_sign(const ringmill_scheme* scheme, uint8_t* signature,
                                           size_t signature_size, const ringmill_keys* secret_key,
                                           const uint8_t* message, size_t message_size,
                                           ringmill_signing mode, const uint8_t* coins,
                                           size_t coins_size);

/* RINGMILL_OK only if the signature is valid, and RINGMILL_REJECTED if it is not. */
RINGMILL_API ringmill_status ringmill_verify(const ringmill_scheme* scheme,
                                             const ringmill_keys* public_key,
                                             const uint8_t* signature, size_t signature_size,
                                             const uint8_t* message, size_t message_size);

/* `attempts` may be NULL. Otherwise each of its rows gets a uint32_t: how many attempts the
 * signature would have taken if they were made one after another. */
RINGMILL_API ringmill_status ringmill_sign_batch(
    const ringmill_scheme* scheme, const ringmill_batch* signatures, const ringmill_batch* attempts,
    const ringmill_batch* ok, const ringmill_batch_keys* secret_keys,
    const ringmill_batch* messages, ringmill_signing mode, const ringmill_batch* coins,
    const ringmill_options* options);

/* Whatever is wrong with one item, even its own key or its key index, that item is rejected like
 * any invalid signature. */
RINGMILL_API ringmill_status ringmill_verify_batch(const ringmill_scheme* scheme,
                                                   const ringmill_batch* ok,
                                                   const ringmill_batch_keys* public_keys,
                                                   const ringmill_batch* signatures,
                                                   const ringmill_batch* messages,
                                                   const ringmill_options* options);

/* ML-DSA's options (FIPS 204): a context string that the signature is bound to, and whether each
 * message has already been hashed. The other signers take only the empty context and plain
 * messages. */
typedef struct ringmill_framing {
  size_t struct_size;
  const uint8_t* context; /* one context for every item */
  size_t context_size;
  const ringmill_batch* contexts; /* or one for each item; a wrong one fails only its item */
  /* For HashML-DSA: each message is a digest by this function. The names are "sha224", "sha256",
   * "sha384", "sha512", "sha512-224", "sha512-256", "sha3-224" to "sha3-512", "shake128" (32 bytes)
   * and "shake256" (64). */
  const char* prehash;
  int external_mu; /* if nonzero, each message is the 64 bytes of mu, which covers the context */
} ringmill_framing;

/* The four functions above, with a ringmill_framing, which may be NULL. */
RINGMILL_API ringmill_status ringmill_sign_framed(const ringmill_scheme* scheme, uint8_t* signature,
                                                  size_t signature_size,
                                                  const ringmill_keys* secret_key,
                                                  const uint8_t* message, size_t message_size,
                                                  const ringmill_framing* framing,
                                                  ringmill_signing mode, const uint8_t* coins,
                                                  size_t coins_size);
RINGMILL_API ringmill_status ringmill_verify_framed(const ringmill_scheme* scheme,
                                                    const ringmill_keys* public_key,
                                                    const uint8_t* signature, size_t signature_size,
                                                    const uint8_t* message, size_t message_size,
                                                    const ringmill_framing* framing);
RINGMILL_API ringmill_status ringmill_sign_framed_batch(
    const ringmill_scheme* scheme, const ringmill_batch* signatures, const ringmill_batch* attempts,
    const ringmill_batch* ok, const ringmill_batch_keys* secret_keys,
    const ringmill_batch* messages, const ringmill_framing* framing, ringmill_signing mode,
    const ringmill_batch* coins, const ringmill_options* options);
RINGMILL_API ringmill_status ringmill_verify_framed_batch(
    const ringmill_scheme* scheme, const ringmill_batch* ok, const ringmill_batch_keys* public_keys,
    const ringmill_batch* signatures, const ringmill_batch* messages,
    const ringmill_framing* framing, const ringmill_options* options);

/* The state of computing ML-DSA's message representative mu, on the CPU, from a message that comes
 * in pieces. Sign or verify the result with external_mu. The state may be copied, and holds the
 * message's last few bytes. */
typedef struct ringmill_mu {
  uint64_t state[26];
} ringmill_mu;

#define RINGMILL_MU_SIZE 64

/* Starts mu for a key and a context. `key` is a handle of one key, public or secret. */
RINGMILL_API ringmill_status ringmill_mu_start(const ringmill_scheme* scheme, ringmill_mu* stream,
                                               const ringmill_keys* key, const uint8_t* context,
                                               size_t context_size);
RINGMILL_API ringmill_status ringmill_mu_update(const ringmill_scheme* scheme, ringmill_mu* stream,
                                                const uint8_t* message, size_t message_size);

/* Writes mu for the pieces so far. The stream does not change, and can take more. */
RINGMILL_API ringmill_status ringmill_mu_finish(const ringmill_scheme* scheme, uint8_t* mu,
                                                size_t mu_size, const ringmill_mu* stream);

/* ---- Hashes ----
 * A state records a salt and the part of a message that has been read. It is plain bytes, is the
 * same on every CPU and GPU, and holds the message's last few bytes. Where a state is only read,
 * NULL stands for the initial state under the default salt. */

/* Writes the initial state for a salt. A NULL salt stands for the default one. */
RINGMILL_API ringmill_status ringmill_hash_start(const ringmill_scheme* scheme, uint8_t* state,
                                                 size_t state_size, const uint8_t* salt,
                                                 size_t salt_size);

/* Reads `message` into the state. If the call fails or is interrupted, the state does not change.
 * */
RINGMILL_API ringmill_status ringmill_hash_update(const ringmill_scheme* scheme, uint8_t* state,
                                                  size_t state_size, const uint8_t* message,
                                                  size_t message_size,
                                                  const ringmill_options* options);

/* Writes the digest of what the state has read, followed by `message`. */
RINGMILL_API ringmill_status ringmill_hash(const ringmill_scheme* scheme, uint8_t* digest,
                                           size_t digest_size, const uint8_t* state,
                                           size_t state_size, const uint8_t* message,
                                           size_t message_size, const ringmill_options* options);

/* `states` are fixed rows, one for each item or RINGMILL_SHARED. */
RINGMILL_API ringmill_status ringmill_hash_update_batch(
    const ringmill_scheme* scheme, const ringmill_batch* new_states, const ringmill_batch* ok,
    const ringmill_batch* states, const ringmill_batch* messages, const ringmill_options* options);

/* `unused_bits` may be NULL. It is for messages that are not whole bytes: each row is one byte,
 * from 0 to 7, that says how many low bits of the message's last byte are no part of it. */
RINGMILL_API ringmill_status ringmill_hash_batch(
    const ringmill_scheme* scheme, const ringmill_batch* digests, const ringmill_batch* ok,
    const ringmill_batch* states, const ringmill_batch* messages, const ringmill_batch* unused_bits,
    const ringmill_options* options);

/* ---- SWIFFT ----
 * The linear function that SWIFFTX is built from. An output is a row of 64 uint16_t from 0 to 256,
 * or 65 bytes when it is packed. docs/swifftx.md says what it is safe for. */

typedef struct ringmill_swifft ringmill_swifft;

/* Returns SWIFFTX's key 0, 1 or 2, which has 32 rows, or NULL for any other index. */
RINGMILL_API const uint16_t* ringmill_swifft_standard_key(size_t index);

/* The key is public: `words` rows, from 1 to 32, of 64 values from 0 to 256. NULL stands for the
 * first rows of standard key 0. `config` may be NULL. */
RINGMILL_API ringmill_status ringmill_swifft_open(ringmill_swifft** swifft, const uint16_t* key,
                                                  size_t words, const ringmill_config* config);
RINGMILL_API void ringmill_swifft_close(ringmill_swifft* swifft);
RINGMILL_API const char* ringmill_swifft_target(const ringmill_swifft* swifft);

/* A block has 8 bytes for each row of the key. `signs` is optional and of the same size: where it
 * has a bit set, the block's bit counts as -1. The row_size of `out` says whether it is packed. */
RINGMILL_API ringmill_status ringmill_swifft_compute(const ringmill_swifft* swifft,
                                                     const ringmill_batch* out,
                                                     const ringmill_batch* blocks,
                                                     const ringmill_batch* signs,
                                                     const ringmill_options* options);

/* Arithmetic on outputs, value by value, modulo 257. An operand is fixed rows of any uint16_t, and
 * may be RINGMILL_SHARED. */
RINGMILL_API ringmill_status ringmill_swifft_add(const ringmill_swifft* swifft,
                                                 const ringmill_batch* out, const ringmill_batch* a,
                                                 const ringmill_batch* b,
                                                 const ringmill_options* options);
RINGMILL_API ringmill_status ringmill_swifft_subtract(const ringmill_swifft* swifft,
                                                      const ringmill_batch* out,
                                                      const ringmill_batch* a,
                                                      const ringmill_batch* b,
                                                      const ringmill_options* options);
RINGMILL_API ringmill_status ringmill_swifft_multiply(const ringmill_swifft* swifft,
                                                      const ringmill_batch* out,
                                                      const ringmill_batch* a,
                                                      const ringmill_batch* b,
                                                      const ringmill_options* options);

/* Converts outputs to their packed form. */
RINGMILL_API ringmill_status ringmill_swifft_pack(const ringmill_swifft* swifft,
                                                  const ringmill_batch* out,
                                                  const ringmill_batch* a,
                                                  const ringmill_options* options);

/* ---- Rings ----
 * Arithmetic in Z_q[x]/(x^n - 1), the cyclic ring, or Z_q[x]/(x^n + 1), the negacyclic one.
 * docs/ring.md describes the methods and the transforms.
 * - A polynomial is one fixed, aligned row of n integers, constant term first. In a ring over a
 * list of primes (an RNS), it has n for each prime in turn. Their width follows from row_size.
 * - An operand's integers have 1, 2, 4 or 8 bytes and any value. They are signed if it is flagged
 *   RINGMILL_SIGNED.
 * - A result's integers have 2, 4 or 8 bytes, enough for q - 1. They lie in [0, q).
 * - A result must not overlap an operand, except where it says that `out` may be one: that is the
 *   same rows, with integers of the same width.
 * - The first call of each kind builds tables, which the ring keeps. A repeat allocates nothing,
 *   unless one item's work needs more than 64 MiB. */

typedef struct ringmill_ring ringmill_ring;

typedef enum ringmill_ring_kind { RINGMILL_CYCLIC = 1, RINGMILL_NEGACYCLIC = 2 } ringmill_ring_kind;

/* n is from 1 to 2^17, and q from 2 to 2^64, for which 0 stands. `config` may be NULL. */
RINGMILL_API ringmill_status ringmill_ring_open(ringmill_ring** ring, uint64_t n, uint64_t q,
                                                ringmill_ring_kind kind,
                                                const ringmill_config* config);

/* A ring whose q is the product of up to 128 different primes. n is a power of two, and each prime
 * is odd, and 1 modulo n, or modulo 2n if the ring is negacyclic. */
RINGMILL_API ringmill_status ringmill_ring_open_rns(ringmill_ring** ring, uint64_t n,
                                                    const uint64_t* primes, size_t count,
                                                    ringmill_ring_kind kind,
                                                    const ringmill_config* config);

/* The `count` largest primes below 2^bits that are 1 modulo 2n, in falling order. It is an error if
 * there are fewer. */
RINGMILL_API ringmill_status ringmill_ntt_primes(uint64_t* primes, uint64_t n, uint32_t bits,
                                                 size_t count);

RINGMILL_API void ringmill_ring_close(ringmill_ring* ring);
RINGMILL_API const char* ringmill_ring_target(const ringmill_ring* ring);

/* a + b, a - b, -a and k a. `out` may be an operand. `k` has a number for each modulus, and is not
 * secret. */
RINGMILL_API ringmill_status ringmill_ring_add(const ringmill_ring* ring, const ringmill_batch* out,
                                               const ringmill_batch* a, const ringmill_batch* b,
                                               const ringmill_options* options);
RINGMILL_API ringmill_status ringmill_ring_subtract(const ringmill_ring* ring,
                                                    const ringmill_batch* out,
                                                    const ringmill_batch* a,
                                                    const ringmill_batch* b,
                                                    const ringmill_options* options);
RINGMILL_API ringmill_status ringmill_ring_negate(const ringmill_ring* ring,
                                                  const ringmill_batch* out,
                                                  const ringmill_batch* a,
                                                  const ringmill_options* options);
RINGMILL_API ringmill_status ringmill_ring_scale(const ringmill_ring* ring,
                                                 const ringmill_batch* out, const ringmill_batch* a,
                                                 const uint64_t* k,
                                                 const ringmill_options* options);

/* The coefficients as signed integers in [-q/2, q/2). In an RNS, q is each prime in turn. */
RINGMILL_API ringmill_status ringmill_ring_centre(const ringmill_ring* ring,
                                                  const ringmill_batch* out,
                                                  const ringmill_batch* a,
                                                  const ringmill_options* options);

/* out = a(x^k), for a k that is coprime to n, or to 2n if the ring is negacyclic. It is not secret.
 */
RINGMILL_API ringmill_status ringmill_ring_automorphism(const ringmill_ring* ring,
                                                        const ringmill_batch* out,
                                                        const ringmill_batch* a, uint64_t k,
                                                        const ringmill_options* options);

/* Lists the names of the methods of multiplying. Returns NULL past the last one. */
RINGMILL_API const char* ringmill_method_at(size_t index);

/* Returns RINGMILL_OK if the method works for this ring on its device. Otherwise the error message
 * says why not. */
RINGMILL_API ringmill_status ringmill_ring_check_method(const ringmill_ring* ring,
                                                        const char* name);

/* How to multiply. Every function that takes it accepts NULL. */
typedef struct ringmill_method {
  size_t struct_size;
  const char* name; /* NULL stands for "auto" */
  /* Declares that the coefficients of the first operand, or of each factor, lie in -bound..bound
   * modulo q. The bound is not secret. If it does not hold, the whole call fails and its output is
   * zeroed. 0 declares nothing, except that it stands for 1 with "sparse" and "sliding-window". */
  uint64_t bound;
  uint32_t window; /* of "sliding-window", from 1 to 32; 0 stands for 4 */
} ringmill_method;

/* out = a b. A RINGMILL_SHARED operand is prepared once. */
RINGMILL_API ringmill_status ringmill_ring_multiply(
    const ringmill_ring* ring, const ringmill_batch* out, const ringmill_batch* a,
    const ringmill_batch* b, const ringmill_method* method, const ringmill_options* options);

/* Transforms polynomials once, for many products. Each result is a row of the given size, which is
 * aligned to 8 bytes, and the same on every device. Flagged RINGMILL_PREPARED, such rows can be
 * operands of ringmill_ring_multiply, by "auto" or "ntt", and of ringmill_ring_matmul. They are
 * valid for rings with the same parameters, in this version of the library. */
RINGMILL_API ringmill_status ringmill_ring_prepared_size(size_t* size, const ringmill_ring* ring);
RINGMILL_API ringmill_status ringmill_ring_prepare(const ringmill_ring* ring,
                                                   const ringmill_batch* out,
                                                   const ringmill_batch* a,
                                                   const ringmill_options* options);

/* out = matrix vector + add. An item's matrix is one row of the batch, and holds `rows` times
 * `columns` polynomials, row by row. Its vector holds `columns`, and `out` and `add` hold `rows`.
 * `add` may be NULL. Each polynomial is transformed once. `columns` is at most 65,536. */
RINGMILL_API ringmill_status ringmill_ring_matmul(
    const ringmill_ring* ring, const ringmill_batch* out, const ringmill_batch* matrix,
    const ringmill_batch* vector, const ringmill_batch* add, uint64_t rows, uint64_t columns,
    const ringmill_options* options);

/* out = a (f1 f2 + f3). */
RINGMILL_API ringmill_status ringmill_ring_multiply_product_form(
    const ringmill_ring* ring, const ringmill_batch* out, const ringmill_batch* a,
    const ringmill_batch* f1, const ringmill_batch* f2, const ringmill_batch* f3,
    const ringmill_method* method, const ringmill_options* options);

/* Polynomials with coefficients of 1 and -1, as lists of positions. A row of `positions` has
 * unsigned integers of 4 bytes, each below n. The first plus_count are the positions of 1, and the
 * rest those of -1. A position that is listed twice counts twice. */
typedef struct ringmill_sparse {
  size_t struct_size;
  const ringmill_batch* positions;
  uint64_t plus_count;
} ringmill_sparse;

/* a b and a (f1 f2 + f3), from lists of positions. They are NOT constant time: the memory that they
 * read shows the positions. If one is out of range, the call fails and its output is zeroed. */
RINGMILL_API ringmill_status ringmill_ring_multiply_sparse(const ringmill_ring* ring,
                                                           const ringmill_batch* out,
                                                           const ringmill_sparse* a,
                                                           const ringmill_batch* b,
                                                           const ringmill_options* options);
RINGMILL_API ringmill_status ringmill_ring_multiply_sparse_product_form(
    const ringmill_ring* ring, const ringmill_batch* out, const ringmill_batch* a,
    const ringmill_sparse* f1, const ringmill_sparse* f2, const ringmill_sparse* f3,
    const ringmill_options* options);

/* Multiplies coefficient by coefficient: out[i] = a[i] b[i]. `out` may be an operand. */
RINGMILL_API ringmill_status ringmill_ring_pointwise(const ringmill_ring* ring,
                                                     const ringmill_batch* out,
                                                     const ringmill_batch* a,
                                                     const ringmill_batch* b,
                                                     const ringmill_options* options);

/* Sets *root to the smallest root of unity of order n, or 2n if the ring is negacyclic, or to 0 if
 * there is none. For an RNS it sets one for each prime. */
RINGMILL_API ringmill_status ringmill_ring_root(uint64_t* root, const ringmill_ring* ring);

typedef enum ringmill_order { RINGMILL_NATURAL = 1, RINGMILL_BIT_REVERSED = 2 } ringmill_order;

/* The number-theoretic transform and its inverse. Value i is a(root^i), or a(root^(2i+1)) if the
 * ring is negacyclic. `order` is the order of the values. A root of 0 stands for that of
 * ringmill_ring_root, and an RNS takes no other here. */
RINGMILL_API ringmill_status ringmill_ring_ntt(const ringmill_ring* ring, const ringmill_batch* out,
                                               const ringmill_batch* a, uint64_t root,
                                               ringmill_order order,
                                               const ringmill_options* options);
RINGMILL_API ringmill_status ringmill_ring_intt(const ringmill_ring* ring,
                                                const ringmill_batch* out, const ringmill_batch* a,
                                                uint64_t root, ringmill_order order,
                                                const ringmill_options* options);

/* Any form of the transform. With L layers it is incomplete: it has 2^L runs of d = n / 2^L values,
 * of which run i is the polynomial modulo x^d - root^i, or x^d - root^(2i+1) if the ring is
 * negacyclic. The root then has the order 2^L or 2^(L+1), and `order` is that of the runs. FIPS
 * 203's transform has the root 17, bit-reversed order and 7 layers. */
typedef struct ringmill_transform {
  size_t struct_size;
  const uint64_t* roots; /* one for each modulus; NULL stands for the smallest */
  ringmill_order order;
  uint32_t layers; /* 0 stands for a complete transform */
} ringmill_transform;

/* The transform, its inverse, and the product of two transforms, for which `out` may be an operand.
 */
RINGMILL_API ringmill_status ringmill_ring_ntt_with(const ringmill_ring* ring,
                                                    const ringmill_batch* out,
                                                    const ringmill_batch* a,
                                                    const ringmill_transform* transform,
                                                    const ringmill_options* options);
RINGMILL_API ringmill_status ringmill_ring_intt_with(const ringmill_ring* ring,
                                                     const ringmill_batch* out,
                                                     const ringmill_batch* a,
                                                     const ringmill_transform* transform,
                                                     const ringmill_options* options);
RINGMILL_API ringmill_status ringmill_ring_pointwise_with(
    const ringmill_ring* ring, const ringmill_batch* out, const ringmill_batch* a,
    const ringmill_batch* b, const ringmill_transform* transform, const ringmill_options* options);

/* out = 1 / a, for an RNS or for q a prime or a prime power. An item that has no inverse fails
 * without affecting the others, and the status is then RINGMILL_REJECTED. */
RINGMILL_API ringmill_status ringmill_ring_inverse(const ringmill_ring* ring,
                                                   const ringmill_batch* out,
                                                   const ringmill_batch* ok,
                                                   const ringmill_batch* a,
                                                   const ringmill_options* options);

/* The same by a named method: "auto" or NULL, "ntt", "divsteps" or "almost-inverse". The last is
 * NOT constant time. */
RINGMILL_API ringmill_status ringmill_ring_inverse_with(const ringmill_ring* ring,
                                                        const ringmill_batch* out,
                                                        const ringmill_batch* ok,
                                                        const ringmill_batch* a, const char* method,
                                                        const ringmill_options* options);

typedef enum ringmill_distribution_kind {
  RINGMILL_UNIFORM = 1,
  RINGMILL_BINOMIAL = 2,       /* centred, in -eta..eta; eta is from 1 to 1024 */
  RINGMILL_GAUSSIAN = 3,       /* x has the weight exp(-x^2 / (2 sigma^2)); sigma is 1/8 to 2^60 */
  RINGMILL_TERNARY = 4,        /* `weight` coefficients are 1 or -1, with random signs */
  RINGMILL_TERNARY_BY_SIGN = 5 /* `weight` coefficients are 1, and `minus_weight` are -1 */
} ringmill_distribution_kind;

/* The fields that its kind does not name must be zero. */
typedef struct ringmill_distribution {
  size_t struct_size;
  ringmill_distribution_kind kind;
  uint32_t eta, weight, minus_weight;
  double sigma;
} ringmill_distribution;

/* Draws polynomials. A seed of 32 bytes gives a sequence of them that is the same on every device,
 * and `out` gets those from number `first` on. NULL stands for a new seed from the system. */
RINGMILL_API ringmill_status ringmill_ring_sample(const ringmill_ring* ring,
                                                  const ringmill_batch* out,
                                                  const ringmill_distribution* distribution,
                                                  const uint8_t* seed, uint64_t first,
                                                  const ringmill_options* options);

/* The calls below take a coefficient as the integer x in [0, q) that has its residues. */

/* For an RNS of two or more primes: x divided by the last, rounded to the nearest integer, over the
 * other primes. */
RINGMILL_API ringmill_status ringmill_ring_rescale(const ringmill_ring* ring,
                                                   const ringmill_batch* out,
                                                   const ringmill_batch* a,
                                                   const ringmill_options* options);

/* x itself, exactly, as a polynomial of another ring that has the same n. */
RINGMILL_API ringmill_status ringmill_ring_extend(const ringmill_ring* ring,
                                                  const ringmill_batch* out,
                                                  const ringmill_batch* a,
                                                  const ringmill_ring* other,
                                                  const ringmill_options* options);

/* From and to rows of n little-endian integers, each a whole number of 64-bit words. Those of
 * `integers` may also be narrower, have any value, and be flagged RINGMILL_SIGNED. Those that
 * ringmill_ring_to_integers writes must have room for q - 1. */
RINGMILL_API ringmill_status ringmill_ring_from_integers(const ringmill_ring* ring,
                                                         const ringmill_batch* out,
                                                         const ringmill_batch* integers,
                                                         const ringmill_options* options);
RINGMILL_API ringmill_status ringmill_ring_to_integers(const ringmill_ring* ring,
                                                       const ringmill_batch* out,
                                                       const ringmill_batch* a,
                                                       const ringmill_options* options);

#ifdef __cplusplus
}
#endif
#endif

/* The HPKE of ringmill.h, from C. Usage: c_hpke DEVICE */
#include "check.h"
#include "observe.h"

enum { COUNT = 5, LONGEST = 2100, ROOM = COUNT * (LONGEST + 1600), GUARD = 37, STALE = 0xa5 };

/* The longest record has three segments on a GPU. */
static const uint64_t sizes[COUNT] = {17, 0, LONGEST, 1024, 1};
static uint8_t records[COUNT][LONGEST], coins[COUNT][64], ids[COUNT][3];
static const uint8_t info[] = "a table";

/* A KEM, a suite and a key pair, and what single calls make of the records above. */
typedef struct Fixture {
  ringmill_scheme* scheme;
  ringmill_suite suite;
  ringmill_keys *public_key, *secret_key;
  ringmill_batch_keys to, with;
  ringmill_batch info, aad, coins;
  size_t overhead;
  int has_gpu;
  uint8_t sealed[ROOM], plain[ROOM]; /* both are packed */
  uint64_t sealed_offsets[COUNT + 1], plain_offsets[COUNT + 1];
} Fixture;

static ringmill_batch packed(const void* data, const uint64_t* offsets) {
  ringmill_batch batch = ringmill_rows(data, COUNT, offsets[COUNT]);
  batch.offsets = offsets;
  return batch;
}

static Fixture* new_fixture(const char* kem, uint32_t kdf, uint32_t aead, const char* device,
                            uint64_t chunk) {
  Fixture* f = calloc(1, sizeof *f);
  const ringmill_config config = {sizeof config, device, NULL, 2, chunk};
  CHECK(f != NULL && !ringmill_scheme_open(&f->scheme, kem, &config));
  const ringmill_algorithm* a = ringmill_scheme_algorithm(f->scheme);
  CHECK(!ringmill_keygen(f->scheme, &f->public_key, &f->secret_key, records[0], a->seed_size));
  CHECK(!ringmill_hpke_overhead(&f->overhead, f->scheme) && f->overhead == a->ciphertext_size + 16);
  f->suite = (ringmill_suite){sizeof f->suite, kdf, aead};
  f->to = (ringmill_batch_keys){sizeof f->to, f->public_key, NULL, NULL};
  f->with = (ringmill_batch_keys){sizeof f->with, f->secret_key, NULL, NULL};
  f->info = ringmill_rows(info, 1, sizeof info), f->info.flags = RINGMILL_SHARED;
  f->aad = ringmill_rows(ids, COUNT, sizeof ids[0]);
  f->coins = ringmill_rows(coins, COUNT, a->coins_size), f->coins.stride = sizeof coins[0];
  f->has_gpu = strcmp(device, "cpu") != 0;
  for (int i = 0; i < COUNT; ++i) {
    f->plain_offsets[i + 1] = f->plain_offsets[i] + sizes[i];
    f->sealed_offsets[i + 1] = f->sealed_offsets[i] + sizes[i] + f->overhead;
    memcpy(f->plain + f->plain_offsets[i], records[i], sizes[i]);
    CHECK(!ringmill_seal(f->scheme, &f->suite, f->sealed + f->sealed_offsets[i],
                         sizes[i] + f->overhead, f->public_key, records[i], sizes[i], info,
                         sizeof info, ids[i], sizeof ids[i], coins[i], a->coins_size, NULL));
  }
  return f;
}

static void free_fixture(Fixture* f) {
  ringmill_keys_free(f->public_key), ringmill_keys_free(f->secret_key);
  ringmill_scheme_close(f->scheme);
  free(f);
}

/* ---- Every call below writes to `output` and `ok`, which lie between guard bytes. */

static uint8_t guarded[GUARD + ROOM + GUARD], guarded_ok[GUARD + COUNT + GUARD];
static uint8_t *const output = guarded + GUARD, *const ok = guarded_ok + GUARD;

static void make_stale(void) {
  memset(guarded, STALE, sizeof guarded), memset(guarded_ok, STALE, sizeof guarded_ok);
}

/* Whether nothing was written but the verdicts and the first `size` bytes of the output. */
static int wrote_only(size_t size) {
  return all_bytes_are(STALE, guarded, GUARD) &&
         all_bytes_are(STALE, output + size, ROOM + GUARD - size) &&
         all_bytes_are(STALE, guarded_ok, GUARD) && all_bytes_are(STALE, ok + COUNT, GUARD);
}

static int output_is(const void* expected, size_t size) {
  return memcmp(output, expected, size) == 0 && wrote_only(size);
}

static int is_refused(ringmill_status status, const char* reason) {
  return status == RINGMILL_BAD_INPUT && ringmill_last_call_was_refused() && says(reason) &&
         wrote_only(0) && all_bytes_are(STALE, ok, COUNT);
}

/* Whether item `failed` alone has failed, and the output is `expected` with zeros in its row. */
static int only_failure_is(int failed, const uint8_t* expected, const uint64_t* offsets) {
  for (int i = 0; i < COUNT; ++i) {
    const uint64_t at = offsets[i], size = offsets[i + 1] - at;
    if (ok[i] != (i != failed)) return 0;
    if (ok[i] ? memcmp(output + at, expected + at, size) != 0
              : !all_bytes_are(0, output + at, size))
      return 0;
  }
  return wrote_only(offsets[COUNT]) && !ringmill_last_call_was_refused();
}

static ringmill_status seal_batch(const Fixture* f, ringmill_batch out, ringmill_batch in,
                                  const ringmill_options* options) {
  const ringmill_batch verdicts = ringmill_rows(ok, COUNT, 1);
  make_stale();
  return ringmill_seal_batch(f->scheme, &f->suite, &out, &verdicts, &f->to, &in, &f->info, &f->aad,
                             &f->coins, options);
}

static ringmill_status open_batch(const Fixture* f, ringmill_batch out, ringmill_batch in,
                                  const ringmill_options* options) {
  const ringmill_batch verdicts = ringmill_rows(ok, COUNT, 1);
  make_stale();
  return ringmill_open_batch(f->scheme, &f->suite, &out, &verdicts, &f->with, &in, &f->info,
                             &f->aad, options);
}

/* Opens `size` bytes of the first sealed message, with the aad of item `id`. */
static ringmill_status open_first(const Fixture* f, size_t room, size_t size, int id) {
  make_stale();
  return ringmill_open(f->scheme, &f->suite, output, room, f->secret_key, f->sealed, size, info,
                       sizeof info, ids[id], sizeof ids[id], NULL);
}

/* ---- The tests. */

static void single_calls_open_only_what_was_sealed(const Fixture* f) {
  const size_t size = sizes[0], whole = size + f->overhead;
  const uint8_t zeros[32] = {0};
  CHECK(!open_first(f, size, whole, 0) && output_is(records[0], size));
  CHECK(open_first(f, size, whole, 1) == RINGMILL_REJECTED && output_is(zeros, size));
  CHECK(says("does not open") && !ringmill_last_call_was_refused());
  CHECK(open_first(f, size - 1, whole - 1, 0) == RINGMILL_REJECTED && output_is(zeros, size - 1));
  CHECK(open_first(f, 0, f->overhead - 1, 0) == RINGMILL_REJECTED && wrote_only(0));
  CHECK(open_first(f, 0, 0, 0) == RINGMILL_REJECTED && wrote_only(0));
  CHECK(is_refused(open_first(f, size + 1, whole, 0), "record: got room for 18 bytes"));
  CHECK(is_refused(ringmill_seal(f->scheme, NULL, output, whole - 1, f->public_key, records[0],
                                 size, NULL, 0, NULL, 0, NULL, 0, NULL),
                   "sealed: got room for"));
  CHECK(is_refused(ringmill_seal(f->scheme, NULL, output, whole, f->secret_key, records[0], size,
                                 NULL, 0, NULL, 0, NULL, 0, NULL),
                   "expected a public key"));
  CHECK(is_refused(ringmill_seal(f->scheme, NULL, output, whole, f->public_key, records[0], size,
                                 NULL, 0, NULL, 0, coins[0], 31, NULL),
                   "coins: got 31"));
}

static void null_stands_for_the_default_suite_and_for_empty_bytes(const Fixture* f) {
  const ringmill_suite usual = {sizeof usual, RINGMILL_HKDF_SHA256, RINGMILL_CHACHA20_POLY1305};
  ringmill_suite other = usual;
  other.aead = RINGMILL_AES_256_GCM;
  make_stale();
  CHECK(!ringmill_seal(f->scheme, NULL, output, f->overhead, f->public_key, NULL, 0, NULL, 0, NULL,
                       0, NULL, 0, NULL));
  CHECK(wrote_only(f->overhead));
  CHECK(!ringmill_open(f->scheme, &usual, NULL, 0, f->secret_key, output, f->overhead, info, 0,
                       info, 0, NULL));
  CHECK(ringmill_open(f->scheme, &other, NULL, 0, f->secret_key, output, f->overhead, NULL, 0, NULL,
                      0, NULL) == RINGMILL_REJECTED);
}

typedef enum Layout { PADDED, PACKED, SCATTERED } Layout;

/* Describes the packed rows in another layout. The result lasts until the next call. */
static ringmill_batch in_layout(Layout layout, const uint8_t* data, const uint64_t* offsets) {
  static uint8_t padded[COUNT][ROOM / COUNT];
  static const uint8_t* pointers[COUNT];
  static uint64_t lengths[COUNT];
  if (layout == PACKED) return packed(data, offsets);
  for (int i = 0; i < COUNT; ++i) {
    pointers[i] = data + offsets[i], lengths[i] = offsets[i + 1] - offsets[i];
    memcpy(padded[i], pointers[i], lengths[i]);
  }
  ringmill_batch batch = ringmill_rows(padded, COUNT, sizeof padded[0]);
  batch.lengths = lengths, batch.length_size = sizeof lengths[0];
  if (layout == SCATTERED) batch.data = pointers, batch.flags = RINGMILL_SCATTERED;
  return batch;
}

static void every_ragged_layout_gives_the_bytes_of_single_calls(const Fixture* f) {
  uint64_t offsets[COUNT + 1];
  const ringmill_batch offset_rows = ringmill_rows(offsets, COUNT + 1, sizeof offsets[0]);
  for (Layout layout = PADDED; layout <= SCATTERED; ++layout) {
    uint64_t end = 0;
    ringmill_batch in = in_layout(layout, f->plain, f->plain_offsets);
    CHECK(!ringmill_pack_offsets(&offset_rows, &end, &in, (int64_t)f->overhead));
    CHECK(end == offsets[COUNT] && memcmp(offsets, f->sealed_offsets, sizeof offsets) == 0);
    CHECK(!seal_batch(f, packed(output, offsets), in, NULL) && output_is(f->sealed, end));

    end = 0, in = in_layout(layout, f->sealed, f->sealed_offsets);
    CHECK(!ringmill_pack_offsets(&offset_rows, &end, &in, -(int64_t)f->overhead));
    CHECK(end == offsets[COUNT] && memcmp(offsets, f->plain_offsets, sizeof offsets) == 0);
    CHECK(!open_batch(f, packed(output, offsets), in, NULL) && output_is(f->plain, end));
    CHECK(all_bytes_are(1, ok, COUNT));
  }
}

static void fixed_rows_keep_the_gaps_between_them(const Fixture* f) {
  static uint8_t sealed[ROOM];
  const size_t size = sizes[0], whole = size + f->overhead, gap = 3;
  ringmill_batch in = ringmill_rows(records, COUNT, size),
                 out = ringmill_rows(output, COUNT, whole);
  in.stride = sizeof records[0], out.stride = whole + gap;
  CHECK(!seal_batch(f, out, in, NULL) && wrote_only(COUNT * out.stride - gap));
  CHECK(memcmp(output, f->sealed, whole) == 0 && all_bytes_are(STALE, output + whole, gap));

  memcpy(sealed, output, sizeof sealed);
  in = out, in.data = sealed, out.row_size = size, out.stride = size + gap;
  CHECK(!open_batch(f, out, in, NULL) && wrote_only(COUNT * out.stride - gap));
  for (int i = 0; i < COUNT; ++i) {
    const uint8_t* row = output + i * out.stride;
    CHECK(memcmp(row, records[i], size) == 0 && all_bytes_are(STALE, row + size, gap));
  }

  /* With ragged input, a fixed output serves the items that fit it. */
  out = ringmill_rows(output, COUNT, size);
  CHECK(open_batch(f, out, packed(f->sealed, f->sealed_offsets), NULL) == RINGMILL_REJECTED);
  CHECK(ok[0] && all_bytes_are(0, ok + 1, COUNT - 1) && memcmp(output, records[0], size) == 0);
  CHECK(all_bytes_are(0, output + size, (COUNT - 1) * size) && wrote_only(COUNT * size));
}

static void a_rejected_item_gives_zeros_and_leaves_its_neighbours_alone(Fixture* f) {
  const ringmill_batch in = packed(f->sealed, f->sealed_offsets),
                       out = packed(output, f->plain_offsets);
  const uint64_t start = f->sealed_offsets[2], end = f->sealed_offsets[3];
  const uint64_t in_enc = start + 1, in_last_segment = end - 17, in_tag = end - 1;
  const uint64_t places[] = {in_enc, in_last_segment, in_tag};
  for (int i = 0; i < 3; ++i) {
    f->sealed[places[i]] ^= 1;
    CHECK(open_batch(f, out, in, NULL) == RINGMILL_REJECTED && says("sealed[2]: it does not open"));
    CHECK(only_failure_is(2, f->plain, f->plain_offsets));
    f->sealed[places[i]] ^= 1;
  }
}

static void an_item_with_wrong_bounds_fails_alone(const Fixture* f) {
  const ringmill_batch plain = packed(f->plain, f->plain_offsets),
                       sealed = packed(f->sealed, f->sealed_offsets);
  uint64_t offsets[COUNT + 1];

  /* The last output row is a byte too long. */
  memcpy(offsets, f->sealed_offsets, sizeof offsets), ++offsets[COUNT];
  CHECK(seal_batch(f, packed(output, offsets), plain, NULL) == RINGMILL_BAD_INPUT);
  CHECK(says("sealed[4]: got room for") && only_failure_is(4, f->sealed, offsets));
  memcpy(offsets, f->plain_offsets, sizeof offsets), ++offsets[COUNT];
  CHECK(open_batch(f, packed(output, offsets), sealed, NULL) == RINGMILL_REJECTED);
  CHECK(only_failure_is(4, f->plain, offsets));

  /* The last row ends past the data, far past it, or before it starts. */
  for (int i = 0; i < 3; ++i) {
    const uint64_t ends[] = {sealed.row_size + 1, UINT64_MAX, f->sealed_offsets[4] - 1};
    memcpy(offsets, f->sealed_offsets, sizeof offsets), offsets[COUNT] = ends[i];
    ringmill_batch bad = sealed;
    bad.offsets = offsets;
    CHECK(open_batch(f, packed(output, f->plain_offsets), bad, NULL) == RINGMILL_REJECTED);
    CHECK(only_failure_is(4, f->plain, f->plain_offsets));
    bad.data = output;
    CHECK(seal_batch(f, bad, plain, NULL) == RINGMILL_BAD_INPUT && says("sealed[4]"));
    CHECK(output_is(f->sealed, offsets[4]) && all_bytes_are(1, ok, 4) && !ok[4]);
  }
}

static void wrong_arguments_are_refused_before_anything_is_written(Fixture* f) {
  const ringmill_batch plain = packed(f->plain, f->plain_offsets),
                       sealed = packed(f->sealed, f->sealed_offsets);
  const ringmill_batch out = packed(output, f->sealed_offsets),
                       fixed = ringmill_rows(records, COUNT, 9);
  CHECK(is_refused(seal_batch(f, ringmill_rows(output, COUNT, f->overhead + 8), fixed, NULL),
                   "got room for"));
  CHECK(is_refused(open_batch(f, ringmill_rows(output, COUNT, 1),
                              ringmill_rows(f->sealed, COUNT, f->overhead), NULL),
                   "got room for"));
  CHECK(is_refused(seal_batch(f, ringmill_rows(output, COUNT - 1, f->overhead + 9), fixed, NULL),
                   "sealed: got 4 rows"));

  ringmill_batch bad = ringmill_rows(output, COUNT, LONGEST);
  bad.lengths = sizes, bad.length_size = sizeof sizes[0];
  CHECK(is_refused(open_batch(f, bad, sealed, NULL), "an output takes no lengths"));
  bad = ringmill_rows(output, 1, f->overhead + 9), bad.flags = RINGMILL_SHARED;
  CHECK(is_refused(seal_batch(f, bad, fixed, NULL), "RINGMILL_SHARED"));

  bad = plain, bad.data = output + out.row_size - 1;
  CHECK(is_refused(seal_batch(f, out, bad, NULL), "this output overlaps records"));
  CHECK(is_refused(open_batch(f, packed(output, f->plain_offsets), out, NULL),
                   "this output overlaps sealed"));
  bad = out, bad.data = f->sealed_offsets, bad.row_size = sizeof f->sealed_offsets;
  CHECK(is_refused(seal_batch(f, bad, fixed, NULL), "overlaps its own offsets"));
  f->aad.data = output;
  CHECK(is_refused(seal_batch(f, out, plain, NULL), "this output overlaps aad"));
  f->aad.data = ids;

  const ringmill_suite good = f->suite;
  const ringmill_suite suites[] = {
      {0, 1, 1},           {sizeof good, 0, 1}, {sizeof good, 4, 1},     {sizeof good, 0x10001, 1},
      {sizeof good, 1, 0}, {sizeof good, 1, 4}, {sizeof good, 1, 0xffff}};
  for (size_t i = 0; i < sizeof suites / sizeof good; ++i) {
    f->suite = suites[i];
    CHECK(is_refused(seal_batch(f, out, plain, NULL), "suite"));
    CHECK(is_refused(open_first(f, sizes[0], f->sealed_offsets[1], 0), "suite"));
  }
  f->suite = good;
}

static void other_schemes_are_refused(Fixture* f) {
  const char* names[] = {"newhope512cca", "bcns", "ees401ep1", "ML-DSA-44"};
  ringmill_scheme* const own = f->scheme;
  for (int i = 0; i < 4; ++i) {
    size_t overhead = 7;
    CHECK(!ringmill_scheme_open(&f->scheme, names[i], NULL));
    CHECK(ringmill_hpke_overhead(&overhead, f->scheme) == RINGMILL_BAD_INPUT && overhead == 7);
    CHECK(is_refused(
        seal_batch(f, packed(output, f->sealed_offsets), packed(f->plain, f->plain_offsets), NULL),
        names[i]));
    CHECK(is_refused(open_first(f, sizes[0], f->sealed_offsets[1], 0), names[i]));
    ringmill_scheme_close(f->scheme);
  }
  f->scheme = own;
}

static void batches_and_records_may_be_empty(const Fixture* f) {
  static uint8_t sealed[ROOM];
  const uint64_t start = 0;
  ringmill_batch none = ringmill_rows(NULL, 0, 0);
  none.offsets = &start;
  CHECK(!ringmill_seal_batch(f->scheme, NULL, &none, NULL, &f->to, &none, NULL, NULL, NULL, NULL));
  CHECK(!ringmill_open_batch(f->scheme, NULL, &none, NULL, &f->with, &none, NULL, NULL, NULL));

  const ringmill_batch empty = ringmill_rows(NULL, COUNT, 0);
  CHECK(!seal_batch(f, ringmill_rows(output, COUNT, f->overhead), empty, NULL));
  CHECK(memcmp(output + f->overhead, f->sealed + f->sealed_offsets[1], f->overhead) == 0);
  CHECK(wrote_only(COUNT * f->overhead));
  memcpy(sealed, output, sizeof sealed);
  sealed[f->overhead - 1] ^= 1;
  CHECK(open_batch(f, empty, ringmill_rows(sealed, COUNT, f->overhead), NULL) == RINGMILL_REJECTED);
  CHECK(!ok[0] && all_bytes_are(1, ok + 1, COUNT - 1) && wrote_only(0));
}

static void offsets_start_at_the_end_so_far_and_skip_bad_rows(void) {
  const uint8_t data[30] = {0};
  const uint64_t bounds[] = {0, 10, 13, 31, 20, 30}, expected[] = {100, 106, 106, 106, 106, 112};
  uint64_t offsets[COUNT + 2] = {0}, end = 100;
  const ringmill_batch rows = packed(data, bounds), out = ringmill_rows(offsets, COUNT + 1, 8);
  const ringmill_batch too_few = ringmill_rows(offsets, COUNT, 8),
                       narrow = ringmill_rows(offsets, COUNT + 1, 4);
  CHECK(ringmill_pack_offsets(&too_few, &end, &rows, 0) == RINGMILL_BAD_INPUT && says("6 rows"));
  CHECK(ringmill_pack_offsets(&narrow, &end, &rows, 0) == RINGMILL_BAD_INPUT);
  CHECK(ringmill_pack_offsets(&out, NULL, &rows, 0) == RINGMILL_BAD_INPUT && says("end"));
  CHECK(ringmill_pack_offsets(&out, &end, &rows, INT64_MIN) == RINGMILL_BAD_INPUT &&
        says("growth"));
  CHECK(end == 100 && all_bytes_are(0, offsets, sizeof offsets));
  CHECK(!ringmill_pack_offsets(&out, &end, &rows, -4) && end == 112);
  CHECK(memcmp(offsets, expected, sizeof expected) == 0 && offsets[COUNT + 1] == 0);

  const ringmill_batch none = ringmill_rows(NULL, 0, 9), one = ringmill_rows(offsets, 1, 8);
  CHECK(!ringmill_pack_offsets(&one, &end, &none, 5) && offsets[0] == 112 && end == 112);

  const ringmill_batch unaligned = ringmill_rows((uint8_t*)offsets + 1, COUNT + 1, 8);
  CHECK(ringmill_pack_offsets(&unaligned, &end, &rows, 0) == RINGMILL_BAD_INPUT && says("aligned"));
  ringmill_batch own = rows;
  own.offsets = offsets;
  CHECK(ringmill_pack_offsets(&out, &end, &own, 0) == RINGMILL_BAD_INPUT && says("overlaps"));
  CHECK(end == 112 && memcmp(offsets + 1, expected + 1, COUNT * sizeof offsets[0]) == 0);
}

/* ---- The same outputs in a GPU's memory. */

typedef struct OnGpu {
  uint64_t in_offsets[COUNT + 1], out_offsets[COUNT + 1];
  uint8_t in[ROOM], guarded[sizeof guarded];
} OnGpu;

/* Seals or opens with both texts on the GPU, and downloads the output with its guard bytes. The
 * output is packed, unless the input is fixed. */
static ringmill_status on_gpu(const Fixture* f, int is_opening, ringmill_batch in,
                              const ringmill_options* options) {
  ringmill_buffer* buffer = NULL;
  CHECK(!ringmill_buffer_new(&buffer, sizeof(OnGpu), 0));
  OnGpu* gpu = ringmill_buffer_data(buffer);
  make_stale();
  CHECK(!ringmill_copy(gpu->guarded, guarded, sizeof guarded, 0));
  CHECK(!ringmill_copy(gpu->in, in.data, in.offsets ? in.row_size : COUNT * in.row_size, 0));
  in.data = gpu->in, in.flags = RINGMILL_ON_DEVICE;

  const int64_t growth = is_opening ? -(int64_t)f->overhead : (int64_t)f->overhead;
  ringmill_batch out = ringmill_rows(gpu->guarded + GUARD, COUNT, in.row_size + growth);
  ringmill_batch offsets = ringmill_rows(gpu->out_offsets, COUNT + 1, 8);
  out.flags = offsets.flags = RINGMILL_ON_DEVICE;
  if (in.offsets != NULL) {
    CHECK(!ringmill_copy(gpu->in_offsets, in.offsets, sizeof gpu->in_offsets, 0));
    in.offsets = gpu->in_offsets, out.offsets = gpu->out_offsets, out.row_size = 0;
    CHECK(!ringmill_pack_offsets(&offsets, &out.row_size, &in, growth));
  }
  const ringmill_status status = (is_opening ? open_batch : seal_batch)(f, out, in, options);
  CHECK(!ringmill_copy(guarded, gpu->guarded, sizeof guarded, 0));
  ringmill_buffer_free(buffer);
  return status;
}

static void outputs_on_a_gpu_have_the_same_bytes(Fixture* f) {
  static uint8_t fixed[ROOM];
  const ringmill_batch plain = packed(f->plain, f->plain_offsets),
                       sealed = packed(f->sealed, f->sealed_offsets);
  CHECK(!on_gpu(f, 0, plain, NULL) && output_is(f->sealed, sealed.row_size));
  CHECK(!on_gpu(f, 1, sealed, NULL) && output_is(f->plain, plain.row_size));
  f->sealed[f->sealed_offsets[3] - 1] ^= 1;
  CHECK(on_gpu(f, 1, sealed, NULL) == RINGMILL_REJECTED &&
        only_failure_is(2, f->plain, plain.offsets));
  f->sealed[f->sealed_offsets[3] - 1] ^= 1;

  const size_t size = 7, whole = size + f->overhead;
  CHECK(!seal_batch(f, ringmill_rows(output, COUNT, whole), ringmill_rows(records, COUNT, size),
                    NULL));
  memcpy(fixed, output, sizeof fixed);
  CHECK(!on_gpu(f, 0, ringmill_rows(records, COUNT, size), NULL) &&
        output_is(fixed, COUNT * whole));
  CHECK(!on_gpu(f, 1, ringmill_rows(fixed, COUNT, whole), NULL) &&
        output_is(records, COUNT * size));
}

static int stop(void* context) { return context == NULL; }

/* Each item is a chunk, so that a GPU has more chunks than it can take at once. */
static void an_interruption_zeroes_the_outputs(const char* device) {
  Fixture* f = new_fixture("ML-KEM-768", RINGMILL_HKDF_SHA512, RINGMILL_AES_128_GCM, device, 1);
  const ringmill_options options = {sizeof options, NULL, stop, NULL, 0};
  const ringmill_batch plain = packed(f->plain, f->plain_offsets),
                       sealed = packed(f->sealed, f->sealed_offsets);
  CHECK(seal_batch(f, packed(output, sealed.offsets), plain, &options) == RINGMILL_INTERRUPTED);
  CHECK(all_bytes_are(0, output, sealed.row_size) && wrote_only(sealed.row_size));
  CHECK(open_batch(f, packed(output, plain.offsets), sealed, &options) == RINGMILL_INTERRUPTED);
  CHECK(all_bytes_are(0, output, plain.row_size) && wrote_only(plain.row_size));
  CHECK(all_bytes_are(0, ok, COUNT));
  if (f->has_gpu) {
    CHECK(on_gpu(f, 1, sealed, &options) == RINGMILL_INTERRUPTED);
    CHECK(all_bytes_are(0, output, plain.row_size) && wrote_only(plain.row_size));
  }
  free_fixture(f);
}

static void check_suite(const char* kem, uint32_t kdf, uint32_t aead, const char* device) {
  Fixture* f = new_fixture(kem, kdf, aead, device, 3);
  single_calls_open_only_what_was_sealed(f);
  null_stands_for_the_default_suite_and_for_empty_bytes(f);
  every_ragged_layout_gives_the_bytes_of_single_calls(f);
  fixed_rows_keep_the_gaps_between_them(f);
  a_rejected_item_gives_zeros_and_leaves_its_neighbours_alone(f);
  an_item_with_wrong_bounds_fails_alone(f);
  wrong_arguments_are_refused_before_anything_is_written(f);
  other_schemes_are_refused(f);
  batches_and_records_may_be_empty(f);
  if (f->has_gpu) outputs_on_a_gpu_have_the_same_bytes(f);
  free_fixture(f);
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  for (int i = 0; i < COUNT; ++i) {
    for (int j = 0; j < LONGEST; ++j) records[i][j] = (uint8_t)(1 + (31 * i + j) % 251);
    memset(coins[i], i + 1, sizeof coins[i]), memset(ids[i], i, sizeof ids[i]);
  }
  check_suite("X-Wing", RINGMILL_HKDF_SHA256, RINGMILL_CHACHA20_POLY1305, argv[1]);
  check_suite("ML-KEM-512", RINGMILL_HKDF_SHA384, RINGMILL_AES_256_GCM, argv[1]);
  an_interruption_zeroes_the_outputs(argv[1]);
  offsets_start_at_the_end_so_far_and_skip_bad_rows();
  return report();
}

/* The rings of ringmill.h, from C. Usage: c_ring DEVICE */
#include "check.h"
#include "observe.h"

enum { N = 4, COUNT = 2 };

static const int8_t small[COUNT][N] = {{0, 1, 0, 0}, {1, -1, 0, 0}};
static const uint64_t wide[N] = {1, 2, 3, 4 + 17 * (uint64_t)UINT32_MAX};
static const uint16_t products[COUNT][N] = {{13, 1, 2, 3}, {5, 1, 1, 1}};
static uint16_t results[COUNT][N];
static ringmill_ring* ring;
static ringmill_batch out, a, b;

static void every_method_multiplies_and_a_repeat_allocates_nothing(const char* device) {
  for (size_t i = 0; ringmill_method_at(i) != NULL; ++i) {
    const ringmill_method method = {sizeof method, ringmill_method_at(i), 1, 0};
    if (ringmill_ring_check_method(ring, method.name) != RINGMILL_OK) {
      CHECK(says("tensor does not apply") && strcmp(device, "cpu") == 0);
      continue;
    }
    memset(results, 7, sizeof results);
    CHECK(!ringmill_ring_multiply(ring, &out, &a, &b, &method, NULL));
    CHECK(memcmp(results, products, sizeof products) == 0);
#ifdef __GLIBC__
    const int before = allocations;
    CHECK(!ringmill_ring_multiply(ring, &out, &a, &b, &method, NULL));
    CHECK(allocations == before || strcmp(device, "cpu") != 0);
#endif
  }
}

static void refused(ringmill_batch operand, const char* why) {
  memset(results, 7, sizeof results);
  CHECK(ringmill_ring_multiply(ring, &out, &operand, &b, NULL, NULL) == RINGMILL_BAD_INPUT);
  CHECK(says(why) && results[0][0] == 0x707);
}

static void a_refused_call_leaves_its_output_untouched(void) {
  static const uint32_t lengths[COUNT] = {N, N};
  ringmill_batch ragged = a;
  ragged.lengths = lengths, ragged.length_size = 4;
  refused(ragged, "a: polynomials take no offsets or lengths");
  refused(ringmill_rows(wide, COUNT, 3 * N),
          "a: got rows of 12 bytes, expected 4 integers of 1, 2, 4 or 8");
  refused(ringmill_rows(wide, COUNT, 0), "a: got rows of 0 bytes");
  refused(ringmill_rows((const char*)wide + 1, COUNT, 2 * N), "a: its integers are not aligned");
  refused(ringmill_rows(small, 1, N), "a: got 1 rows, out has 2");
  CHECK(ringmill_ring_multiply(NULL, &out, &a, &b, NULL, NULL) == RINGMILL_BAD_INPUT);
  CHECK(ringmill_ring_ntt(ring, &out, &b, 0, RINGMILL_NATURAL, NULL) == RINGMILL_BAD_INPUT);
  CHECK(ringmill_ring_ntt(ring, &out, &a, 0, (ringmill_order)0, NULL) == RINGMILL_BAD_INPUT);
}

static void a_transform_evaluates_at_the_odd_powers_of_the_root(void) {
  const uint16_t powers[N] = {2, 8, 15, 9};
  uint64_t root = 0;
  CHECK(!ringmill_ring_root(&root, ring) && root == 2);
  CHECK(!ringmill_ring_ntt(ring, &out, &a, 0, RINGMILL_NATURAL, NULL));
  CHECK(memcmp(results[0], powers, sizeof powers) == 0);
}

static void a_non_unit_fails_alone(void) {
  const int16_t given[COUNT][N] = {{-2, 1, 0, 0}, {0, 1, 0, 0}},
                inverses[COUNT][N] = {{0}, {0, 0, 0, 16}};
  uint8_t ok[COUNT] = {7, 7};
  ringmill_batch in = ringmill_rows(given, COUNT, sizeof given[0]),
                 verdicts = ringmill_rows(ok, COUNT, 1);
  in.flags = RINGMILL_SIGNED;
  CHECK(ringmill_ring_inverse(ring, &out, &verdicts, &in, NULL) == RINGMILL_REJECTED &&
        says("a[0]"));
  CHECK(ok[0] == 0 && ok[1] == 1 && memcmp(results, inverses, sizeof inverses) == 0);
}

static void a_prepared_matrix_multiplies_a_vector(void) {
  static const uint64_t vector[COUNT][N] = {{1, 2, 3, 4}, {1, 2, 3, 4}}, ones[N] = {1, 1, 1, 1};
  static uint64_t transforms[COUNT * 32];
  const int64_t wanted[N] = {2, 3, 4, 5};
  int64_t sum[N];
  size_t size = 0;
  CHECK(!ringmill_ring_prepared_size(&size, ring) && COUNT * size <= sizeof transforms);
  const ringmill_batch prepared = ringmill_rows(transforms, COUNT, size);
  CHECK(!ringmill_ring_prepare(ring, &prepared, &a, NULL));
  ringmill_batch matrix = ringmill_rows(transforms, 1, COUNT * size);
  matrix.flags = RINGMILL_PREPARED;
  const ringmill_batch s = ringmill_rows(vector, 1, sizeof vector),
                       e = ringmill_rows(ones, 1, sizeof ones),
                       t = ringmill_rows(sum, 1, sizeof sum);
  CHECK(!ringmill_ring_matmul(ring, &t, &matrix, &s, &e, 1, COUNT, NULL));
  CHECK(memcmp(sum, wanted, sizeof sum) == 0);
  CHECK(!ringmill_ring_subtract(ring, &t, &t, &e, NULL) && memcmp(sum, vector, sizeof sum) == 0);
  CHECK(ringmill_ring_matmul(ring, &t, &matrix, &s, NULL, 1, 1, NULL) == RINGMILL_BAD_INPUT);
  CHECK(says("expected 1 prepared polynomials"));
  CHECK(ringmill_ring_negate(ring, &t, &matrix, NULL) == RINGMILL_BAD_INPUT &&
        says("a prepared operand"));
  CHECK(ringmill_ring_automorphism(ring, &t, &e, 2, NULL) == RINGMILL_BAD_INPUT && says("odd"));
}

static void an_rns_divides_integers_of_two_words(const ringmill_config* config) {
  uint64_t primes[2], residues[2][N], quotients[N], back[N][2];
  ringmill_ring* rns = NULL;
  CHECK(!ringmill_ntt_primes(primes, N, 60, 2) && primes[0] > primes[1] &&
        primes[1] % (2 * N) == 1);
  CHECK(!ringmill_ring_open_rns(&rns, N, primes, 2, RINGMILL_NEGACYCLIC, config));
  const uint64_t integers[N][2] = {
      {primes[1] / 2, 0}, {primes[1] / 2 + 1, 0}, {7 * primes[1], 0}, {0, 1}};
  const uint64_t wanted[N] = {0, 1, 7, 16};
  const ringmill_batch x = ringmill_rows(integers, 1, sizeof integers),
                       y = ringmill_rows(back, 1, sizeof back),
                       whole = ringmill_rows(residues, 1, sizeof residues),
                       lower = ringmill_rows(quotients, 1, sizeof quotients);
  CHECK(!ringmill_ring_from_integers(rns, &whole, &x, NULL));
  CHECK(!ringmill_ring_to_integers(rns, &y, &whole, NULL) &&
        memcmp(back, integers, sizeof back) == 0);
  CHECK(!ringmill_ring_rescale(rns, &lower, &whole, NULL) &&
        memcmp(quotients, wanted, sizeof wanted) == 0);
  CHECK(ringmill_ring_to_integers(rns, &lower, &whole, NULL) == RINGMILL_BAD_INPUT &&
        says("q needs 2"));
  CHECK(ringmill_ring_ntt(rns, &y, &whole, 3, RINGMILL_NATURAL, NULL) == RINGMILL_BAD_INPUT);
#ifdef __GLIBC__
  CHECK(!ringmill_ring_multiply(rns, &y, &whole, &whole, NULL, NULL));
  const int before = allocations;
  CHECK(!ringmill_ring_multiply(rns, &y, &whole, &whole, NULL, NULL));
  CHECK(!ringmill_ring_rescale(rns, &lower, &whole, NULL));
  CHECK(allocations == before || strcmp(config->device, "cpu") != 0);
#endif
  ringmill_ring_close(rns);
}

static void a_seeded_sample_may_start_anywhere(void) {
  const uint8_t seed[32] = {1};
  ringmill_distribution uniform = {sizeof uniform, RINGMILL_UNIFORM, 0, 0, 0, 0};
  uint16_t second[N];
  const ringmill_batch one = ringmill_rows(second, 1, sizeof second);
  CHECK(!ringmill_ring_sample(ring, &out, &uniform, seed, 0, NULL));
  CHECK(!ringmill_ring_sample(ring, &one, &uniform, seed, 1, NULL));
  CHECK(memcmp(second, results[1], sizeof second) == 0 &&
        memcmp(second, results[0], sizeof second) != 0);
  uniform.eta = 2;
  CHECK(ringmill_ring_sample(ring, &out, &uniform, NULL, 0, NULL) == RINGMILL_BAD_INPUT &&
        says("eta"));
}

int main(int argc, char** argv) {
  CHECK(argc == 2);
  const ringmill_config config = {sizeof config, argv[1], NULL, 0, 0};
  CHECK(ringmill_ring_open(&ring, N, 1, RINGMILL_CYCLIC, NULL) == RINGMILL_BAD_INPUT);
  CHECK(!ringmill_ring_open(&ring, N, 17, RINGMILL_NEGACYCLIC, &config));
  out = ringmill_rows(results, COUNT, sizeof results[0]);
  a = ringmill_rows(small, COUNT, sizeof small[0]), a.flags = RINGMILL_SIGNED;
  b = ringmill_rows(wide, 1, sizeof wide), b.flags = RINGMILL_SHARED;

  every_method_multiplies_and_a_repeat_allocates_nothing(argv[1]);
  a_refused_call_leaves_its_output_untouched();
  a_transform_evaluates_at_the_odd_powers_of_the_root();
  a_non_unit_fails_alone();
  a_prepared_matrix_multiplies_a_vector();
  an_rns_divides_integers_of_two_words(&config);
  a_seeded_sample_may_start_anywhere();
  ringmill_ring_close(ring);
  return report();
}

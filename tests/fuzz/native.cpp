// libFuzzer targets for what the C library parses. RINGMILL_FUZZ names one.
//
// Keys, ciphertexts and signatures are long and structured, so an input is a list of edits to a
// valid one. Every buffer has just its size, for AddressSanitizer to guard.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <cstring>
#include <map>
#include <memory>

#include "ringmill.h"

namespace {

using Bytes = std::vector<uint8_t>;
using Input = FuzzedDataProvider;

void require(bool holds, const char* claim) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\nthe last error: %s\n", claim, ringmill_last_error());
  std::abort();
}

// Whether a call succeeded. Bad input may be refused or rejected, but must cause no other error.
bool passes(ringmill_status status) {
  require(status <= RINGMILL_REJECTED, "bad input is no fault");
  return status == RINGMILL_OK;
}

ringmill_batch one(const Bytes& bytes) { return ringmill_rows(bytes.data(), 1, bytes.size()); }

// A copy of `valid`, which the input may resize, with runs of its bytes overwritten.
Bytes edited(Input& input, const Bytes& valid) {
  Bytes bytes = valid;
  if (input.ConsumeIntegral<uint8_t>() > 200)
    bytes.resize(input.ConsumeIntegralInRange<size_t>(0, 2 * valid.size()));
  while (input.remaining_bytes() != 0 && !bytes.empty()) {
    const auto at = input.ConsumeIntegralInRange<size_t>(0, bytes.size() - 1);
    const auto value = input.ConsumeIntegral<uint8_t>(), run = input.ConsumeIntegral<uint8_t>();
    std::fill_n(&bytes[at], std::min<size_t>(run < 192 ? 1 : run - 191, bytes.size() - at), value);
  }
  return {bytes.begin(), bytes.end()};
}

// An algorithm with a valid key pair, and a valid ciphertext or signature in `sample`. Each call
// runs on the portable target and on the widest one, which must agree.
struct Fixture {
  explicit Fixture(const ringmill_algorithm& a)
      : a(a),
        public_key(a.public_key_size),
        secret_key(std::max(a.secret_key_size, a.expanded_key_size)),
        sample(a.ciphertext_size + a.signature_size) {
    for (const int widest : {0, 1}) {
      const ringmill_config config = {sizeof config, "cpu", widest != 0 ? nullptr : "portable", 1,
                                      0};
      require(passes(ringmill_scheme_open(&schemes[widest], a.name, &config)), "it opens");
    }
    if (a.digest_size != 0) return;
    const Bytes seed(a.seed_size, 1);
    const ringmill_batch pub = one(public_key), secret = one(secret_key), seeds = one(seed);
    require(passes(ringmill_keygen_batch(schemes[0], &pub, &secret, nullptr, &seeds, nullptr)),
            "keygen");
    sample = produce(schemes[0], a.signature_size != 0 ? secret_key : public_key).second;
  }

  using Result = std::pair<bool, Bytes>;

  // Encrypts, encapsulates or signs.
  Result produce(const ringmill_scheme* s, const Bytes& key) const {
    Bytes made(sample.size()), shared(a.shared_secret_size);
    const Bytes coins(a.coins_size, 2);
    const ringmill_batch out = one(made), secret = one(shared), row = one(key), in = one(message),
                         salt = one(coins);
    const ringmill_batch_keys keys = {sizeof keys, nullptr, nullptr, &row};
    const bool ok =
        passes(a.signature_size != 0 ? ringmill_sign_batch(s, &out, nullptr, nullptr, &keys, &in,
                                                           RINGMILL_HEDGED, &salt, nullptr)
               : shared.empty()
                   ? ringmill_encrypt_batch(s, &out, nullptr, &keys, &in, &salt, nullptr)
                   : ringmill_encapsulate_batch(s, &out, &secret, nullptr, &keys, &salt, nullptr));
    return {ok, made};
  }

  // Decrypts, decapsulates or verifies.
  Result consume(const ringmill_scheme* s, const Bytes& key, const ringmill_batch& in) const {
    const size_t size = a.signature_size != 0 ? 0 : a.shared_secret_size + a.max_message_size;
    Bytes output(size), length(4);
    const ringmill_batch out = one(output), lengths = one(length), row = one(key),
                         messages = one(message);
    const ringmill_batch_keys keys = {sizeof keys, nullptr, nullptr, &row};
    const bool ok = passes(
        a.signature_size != 0 ? ringmill_verify_batch(s, nullptr, &keys, &in, &messages, nullptr)
        : a.shared_secret_size == 0
            ? ringmill_decrypt_batch(s, &out, &lengths, nullptr, &keys, &in, nullptr)
            : ringmill_decapsulate_batch(s, &out, nullptr, &keys, &in, RINGMILL_ALLOW_REUSE,
                                         nullptr));
    const bool is_zero = std::count(output.begin(), output.end(), 0) == std::ssize(output);
    if (a.shared_secret_size == 0) require(ok || is_zero, "a failed row is zero");
    if (a.shared_secret_size != 0 && !ok) {
      require(!is_zero || ringmill_last_call_was_refused() != 0,
              "a failed item's secret is random");
      output.clear();
    }
    return {ok, output};
  }

  template <class Run>
  Result on_both_targets(Run run) const {
    const Result result = run(schemes[0]);
    require(result == run(schemes[1]), "the targets agree");
    return result;
  }

  Result consume(const ringmill_batch& in) const {
    return on_both_targets(
        [&](auto* s) { return consume(s, a.signature_size != 0 ? public_key : secret_key, in); });
  }

  const ringmill_algorithm& a;
  ringmill_scheme* schemes[2] = {};
  const Bytes message = Bytes(32, 3);
  Bytes public_key, secret_key, sample;
};

// The fixture of an algorithm that is `wanted`. NTRU-MLS's sets of 2015 are left out: they take
// hundreds of attempts to sign, and are parsed as the others are.
template <class Wanted>
const Fixture& pick(Input& input, Wanted wanted) {
  static auto& made = *new std::map<size_t, Fixture>;
  std::vector<size_t> numbers;
  for (size_t i = 0; const ringmill_algorithm* a = ringmill_algorithm_at(i); ++i) {
    if (wanted(*a) && std::strncmp(a->name, "mls-2015", 8) != 0) numbers.push_back(i);
  }
  const size_t number = numbers[input.ConsumeIntegralInRange<size_t>(0, numbers.size() - 1)];
  return made.try_emplace(number, *ringmill_algorithm_at(number)).first->second;
}

// The host checks a key that is imported, and a kernel one that comes with its item.
void keys(Input& input) {
  const Fixture& s = pick(input, [](const auto& a) { return a.public_key_size != 0; });
  const bool is_secret = input.ConsumeBool(), produces = is_secret == (s.a.signature_size != 0);
  const Bytes key = edited(input, is_secret ? s.secret_key : s.public_key);
  ringmill_keys* handle = nullptr;
  const bool imported = passes(ringmill_key_import(
      &handle, s.schemes[1], is_secret ? RINGMILL_SECRET_KEY : RINGMILL_PUBLIC_KEY, key.data(),
      key.size()));
  const std::shared_ptr<ringmill_keys> owner(handle, ringmill_keys_free);
  const bool accepted =
      s.on_both_targets([&](auto* scheme) {
         return produces ? s.produce(scheme, key) : s.consume(scheme, key, one(s.sample));
       }).first;
  require(imported || !accepted, "a kernel refuses what import does");
  if (!imported) return;
  require(accepted || s.a.shared_secret_size == 0, "a KEM serves what import takes");
  Bytes again(key.size());
  size_t size = 0;
  require(
      passes(ringmill_keys_export(again.data(), again.size(), &size, handle, 0)) && again == key,
      "a key exports as it came");
  ringmill_keys* derived = nullptr;
  if (is_secret) passes(ringmill_keys_public(&derived, handle));
  ringmill_keys_free(derived);
}

void ciphertexts(Input& input) {
  const Fixture& s = pick(input, [](const auto& a) { return a.ciphertext_size != 0; });
  const Bytes sample = edited(input, s.sample);
  const auto [ok, output] = s.consume(one(sample));
  if (s.a.shared_secret_size == 0)
    return require(ok == (sample == s.sample), "only the ciphertext itself decrypts");
  require(ok == (sample.size() == s.sample.size()), "only a wrong size is refused");
  require(
      !ok || s.a.single_use || (output == s.consume(one(s.sample)).second) == (sample == s.sample),
      "another ciphertext gives another secret");
}

// Only ML-DSA claims that a signature cannot be changed into another.
void signatures(Input& input) {
  const Fixture& s = pick(input, [](const auto& a) { return a.signature_size != 0; });
  const Bytes sample = edited(input, s.sample);
  const bool ok = s.consume(one(sample)).first;
  require(sample == s.sample ? ok : !ok || s.a.max_context_size == 0,
          "only the signature itself verifies");
}

// A row's offsets and length may point anywhere.
void layouts(Input& input) {
  const Fixture& s = pick(input, [](const auto& a) { return a.public_key_size != 0; });
  const auto number = [&] {
    return input.ConsumeBool()
               ? input.ConsumeIntegral<uint64_t>()
               : s.sample.size() * input.ConsumeBool() + input.ConsumeIntegral<int8_t>();
  };
  const uint64_t bounds[2] = {number(), number()};
  const uint8_t* start = s.sample.data();
  ringmill_batch rows = one(s.sample);
  uint64_t begin = 0, end = bounds[1];
  if (input.ConsumeBool()) {
    rows.offsets = bounds, begin = bounds[0];
  } else {
    rows.lengths = &bounds[1], rows.length_size = input.ConsumeBool() ? 4 : 8;
    if (rows.length_size == 4) end = static_cast<uint32_t>(end);
    if (input.ConsumeBool()) rows.data = &start, rows.flags = RINGMILL_SCATTERED;
  }
  require(s.consume(rows).first == (begin == 0 && end == s.sample.size()),
          "only the whole row passes");
}

// HPKE under a fixture's keys, with a suite, an info and an aad that the input chooses.
struct Hpke {
  explicit Hpke(Input& input)
      : kem(pick(input, has_hpke)),
        suite{sizeof suite, input.ConsumeIntegralInRange(1U, 3U),
              input.ConsumeIntegralInRange(1U, 3U)},
        info(input.ConsumeIntegral<uint8_t>(), 5),
        aad(input.ConsumeIntegral<uint8_t>(), 6),
        overhead(kem.a.ciphertext_size + 16) {}

  static bool has_hpke(const ringmill_algorithm& a) {
    return std::strcmp(a.family, "ML-KEM") == 0 || std::strcmp(a.family, "X-Wing") == 0;
  }

  static ringmill_batch shared(const Bytes& bytes) {
    ringmill_batch row = one(bytes);
    row.flags = RINGMILL_SHARED;
    return row;
  }

  Bytes seal(const Bytes& record) const {
    const auto run = [&](const ringmill_scheme* s) -> Fixture::Result {
      Bytes sealed(record.size() + overhead);
      const Bytes coins(kem.a.coins_size, 2);
      const ringmill_batch out = one(sealed), in = one(record), key = one(kem.public_key),
                           infos = one(info), aads = one(aad), seeds = one(coins);
      const ringmill_batch_keys keys = {sizeof keys, nullptr, nullptr, &key};
      require(passes(ringmill_seal_batch(s, &suite, &out, nullptr, &keys, &in, &infos, &aads,
                                         &seeds, nullptr)),
              "it seals");
      return {true, sealed};
    };
    return kem.on_both_targets(run).second;
  }

  bool open(const ringmill_scheme* s, const ringmill_batch& out, const ringmill_batch* ok,
            const ringmill_batch& in) const {
    const ringmill_batch key = shared(kem.secret_key), infos = shared(info), aads = shared(aad);
    const ringmill_batch_keys keys = {sizeof keys, nullptr, nullptr, &key};
    const ringmill_status status =
        ringmill_open_batch(s, &suite, &out, ok, &keys, &in, &infos, &aads, nullptr);
    require(status == RINGMILL_OK || status == RINGMILL_REJECTED, "a bad message is rejected");
    return status == RINGMILL_OK;
  }

  const Fixture& kem;
  const ringmill_suite suite;
  const Bytes info, aad;
  const size_t overhead;
};

void sealed_messages(Input& input) {
  const Hpke hpke(input);
  const Bytes record(input.ConsumeIntegralInRange<size_t>(0, 1200), 7), valid = hpke.seal(record);
  const Bytes sealed = edited(input, valid);
  const auto [ok, opened] = hpke.kem.on_both_targets([&](auto* s) -> Fixture::Result {
    Bytes output(sealed.size() - std::min(sealed.size(), hpke.overhead), 0xff);
    return {hpke.open(s, one(output), nullptr, one(sealed)), output};
  });
  require(ok == (sealed == valid), "only the sealed message itself opens");
  require(opened == (ok ? record : Bytes(opened.size())), "it gives the record or zeros");
}

// Three sealed messages lie end to end, and the offsets of the input and the output may be wrong.
void packed_records(Input& input) {
  constexpr size_t kCount = 3;
  const Hpke hpke(input);
  const Bytes record(input.ConsumeIntegralInRange<size_t>(0, 100), 7), valid = hpke.seal(record);
  Bytes sealed, output(kCount * record.size(), 0xff), ok(kCount, 0xff);
  for (size_t i = 0; i < kCount; ++i) sealed.insert(sealed.end(), valid.begin(), valid.end());
  sealed.shrink_to_fit();
  const auto offsets_for = [&](uint64_t size) {
    std::vector<uint64_t> offsets(kCount + 1);
    for (size_t i = 0; i <= kCount; ++i) {
      const auto kind = input.ConsumeIntegral<uint8_t>();
      offsets[i] = kind < 180   ? i * size
                   : kind < 210 ? i * size + input.ConsumeIntegral<int8_t>()
                   : kind < 240 ? input.ConsumeIntegralInRange<size_t>(0, kCount + 1) * size
                                : input.ConsumeIntegral<uint64_t>();
    }
    return offsets;
  };
  const std::vector<uint64_t> from = offsets_for(valid.size()), to = offsets_for(record.size());
  ringmill_batch in = ringmill_rows(sealed.data(), kCount, sealed.size()),
                 out = ringmill_rows(output.data(), kCount, output.size());
  in.offsets = from.data(), out.offsets = to.data();
  const ringmill_batch verdicts = ringmill_rows(ok.data(), kCount, 1);
  hpke.open(hpke.kem.schemes[input.ConsumeBool()], out, &verdicts, in);

  const auto has_size = [](const ringmill_batch& rows, size_t i, uint64_t size) {
    const uint64_t begin = rows.offsets[i], end = rows.offsets[i + 1];
    return begin <= end && end <= rows.row_size && end - begin == size;
  };
  for (size_t i = 0; i < kCount; ++i) {
    const bool is_whole = has_size(in, i, valid.size()) && from[i] % valid.size() == 0;
    require(ok[i] == (is_whole && has_size(out, i, record.size())),
            "only a whole message opens, into a row of its size");
    // Offsets that fall can make two output rows overlap.
    if (ok[i] != 0 && std::is_sorted(to.begin(), to.end()))
      require(std::equal(record.begin(), record.end(), output.begin() + to[i]),
              "it gives the record");
  }
}

// The last 32 bytes of X-Wing's public keys and ciphertexts are X25519 points. Here they start from
// values at the edges of the field, which edits to a valid point would hardly reach.
void points(Input& input) {
  const Fixture& s = pick(input, [](const auto& a) { return std::strcmp(a.name, "X-Wing") == 0; });
  Bytes point(32, input.ConsumeBool() ? 0xff : 0);
  point[0] = input.ConsumeBool() ? input.PickValueInArray<uint8_t>({0, 1, 0xec, 0xed, 0xee})
                                 : input.ConsumeIntegral<uint8_t>();
  if (input.ConsumeBool()) point = edited(input, point), point.resize(32);
  const auto with_point = [&](Bytes bytes) {
    std::copy(point.begin(), point.end(), bytes.end() - 32);
    return bytes;
  };
  const Bytes key = with_point(s.public_key), ciphertext = with_point(s.sample);
  require(s.consume(one(ciphertext)).first, "any point decapsulates");

  const Fixture::Result from_raw_key =
      s.on_both_targets([&](auto* scheme) { return s.produce(scheme, key); });
  const bool is_valid = from_raw_key.first;
  const ringmill_scheme* scheme = s.schemes[1];
  ringmill_keys* handle = nullptr;
  require(passes(ringmill_key_import(&handle, scheme, RINGMILL_PUBLIC_KEY, key.data(),
                                     key.size())) == is_valid,
          "import and the kernels refuse the same points");
  if (!is_valid) return;
  const std::shared_ptr<ringmill_keys> owner(handle, ringmill_keys_free);
  const auto shared_secret = [&] {
    Bytes made(ciphertext.size()), shared(s.a.shared_secret_size);
    const Bytes coins(s.a.coins_size, 2);
    require(passes(ringmill_encapsulate(scheme, made.data(), made.size(), shared.data(),
                                        shared.size(), handle, coins.data(), coins.size())) &&
                made == from_raw_key.second,
            "a handle gives the raw key's ciphertext");
    return shared;
  };
  const Bytes by_ladder = shared_secret();
  // A key gets its table once it has served 64 items, and reserving counts as one.
  for (int i = 0; i < 64; ++i)
    require(passes(ringmill_scheme_reserve(scheme, 1, handle)), "it reserves");
  require(shared_secret() == by_ladder, "the table of multiples gives the ladder's secret");
}

// The states of a hash and of mu are the caller's bytes.
void states(Input& input) {
  const Fixture& s =
      pick(input, [](const auto& a) { return a.state_size + a.max_context_size != 0; });
  const Bytes message(input.ConsumeIntegralInRange<size_t>(0, 600), 4);
  const size_t cut = input.ConsumeIntegralInRange<size_t>(0, message.size());
  Bytes start = edited(input, Bytes(s.a.state_size != 0 ? s.a.state_size : sizeof(ringmill_mu)));
  if (start.size() == 256) start[240] &= 0x7f;  // or the count of bytes so far may wrap
  const auto digest = [&](const ringmill_scheme* scheme, size_t first) -> Fixture::Result {
    Bytes state = start, out(s.a.digest_size != 0 ? s.a.digest_size : RINGMILL_MU_SIZE);
    const uint8_t* rest = message.data() + first;
    if (s.a.state_size != 0) {
      return {passes(ringmill_hash_update(scheme, state.data(), state.size(), message.data(), first,
                                          nullptr)) &&
                  passes(ringmill_hash(scheme, out.data(), out.size(), state.data(), state.size(),
                                       rest, message.size() - first, nullptr)),
              out};
    }
    state.resize(sizeof(ringmill_mu));
    auto* stream = reinterpret_cast<ringmill_mu*>(state.data());
    return {passes(ringmill_mu_update(scheme, stream, message.data(), first)) &&
                passes(ringmill_mu_update(scheme, stream, rest, message.size() - first)) &&
                passes(ringmill_mu_finish(scheme, out.data(), out.size(), stream)),
            out};
  };
  require(digest(s.schemes[0], cut) == digest(s.schemes[1], 0), "a cut changes no digest");
}

void names(Input& input) {
  const std::string name = input.ConsumeRandomLengthString(),
                    device = "cp" + input.ConsumeRandomLengthString(),
                    simd = input.ConsumeRandomLengthString();
  const ringmill_config config = {sizeof config, device.c_str(), simd.c_str(),
                                  input.ConsumeIntegral<uint16_t>(), 0};
  ringmill_scheme* scheme = nullptr;
  require(passes(ringmill_scheme_open(&scheme, name.c_str(), &config)) == (scheme != nullptr),
          "only success gives a handle");
  ringmill_scheme_close(scheme);
}

// Every method that takes a ring gives the same product, on any bytes.
void rings(Input& input) {
  const auto n = input.ConsumeIntegralInRange<uint64_t>(0, 200);
  const uint64_t q = input.ConsumeIntegral<uint64_t>() >> input.ConsumeIntegralInRange(0, 63);
  const ringmill_config config = {sizeof config, "cpu", nullptr, 1, 0};
  ringmill_ring* ring = nullptr;
  if (!passes(ringmill_ring_open(
          &ring, n, q, input.ConsumeBool() ? RINGMILL_CYCLIC : RINGMILL_NEGACYCLIC, &config)))
    return;
  const size_t width = 1 << input.ConsumeIntegralInRange(0, 3);
  const uint32_t flags = input.ConsumeBool() ? RINGMILL_SIGNED : 0;
  const Bytes a = edited(input, Bytes(n * width, 0xfd)), b(8 * n, 0xff);
  Bytes expected, product(8 * n);
  ringmill_batch first = one(a);
  const ringmill_batch second = one(b), out = one(product);
  first.flags = flags;
  for (size_t i = 1; const char* name = ringmill_method_at(i); ++i) {
    const ringmill_method method = {sizeof method, name, q, 0};
    if (!passes(ringmill_ring_multiply(ring, &out, &first, &second, &method, nullptr))) continue;
    if (expected.empty()) expected = product;
    require(product == expected, "the methods agree");
  }
  passes(ringmill_ring_inverse(ring, &out, nullptr, &first, nullptr));
  passes(ringmill_ring_ntt(ring, &out, &first, 0, RINGMILL_NATURAL, nullptr));
  const ringmill_transform form = {sizeof form, nullptr, RINGMILL_NATURAL,
                                   input.ConsumeIntegralInRange(0U, 8U)};
  passes(ringmill_ring_ntt_with(ring, &out, &first, &form, nullptr));
  passes(ringmill_ring_pointwise_with(ring, &out, &first, &second, &form, nullptr));
  passes(
      ringmill_ring_automorphism(ring, &out, &first, input.ConsumeIntegral<uint64_t>(), nullptr));

  const Bytes positions = edited(input, Bytes(12));
  const ringmill_batch rows = one(positions);
  const ringmill_sparse list = {sizeof list, &rows, input.ConsumeIntegralInRange<uint64_t>(0, 4)};
  passes(ringmill_ring_multiply_sparse(ring, &out, &list, &first, nullptr));

  const ringmill_distribution gaussian = {sizeof gaussian,
                                          RINGMILL_GAUSSIAN,
                                          0,
                                          0,
                                          0,
                                          std::bit_cast<double>(input.ConsumeIntegral<uint64_t>())};
  passes(ringmill_ring_sample(ring, &out, &gaussian, nullptr, 0, nullptr));
  ringmill_ring_close(ring);
}

// A deliberate bug, which shows that the fuzzer can find one: a parser that trusts an index, behind
// a tag that chance would not hit.
void planted(Input& input) {
  const Bytes bytes = edited(input, Bytes(16));
  if (bytes.size() > 4 && bytes[0] == 'k') std::putchar(bytes[bytes[3]]);
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const auto target =
      std::map<std::string, void (*)(Input&)>{
          {"keys", keys},       {"ciphertexts", ciphertexts}, {"signatures", signatures},
          {"layouts", layouts}, {"states", states},           {"names", names},
          {"rings", rings},     {"sealed", sealed_messages},  {"packed", packed_records},
          {"points", points},   {"planted", planted}}
          .at(std::getenv("RINGMILL_FUZZ"));
  Input input(data, size);
  target(input);
  return 0;
}

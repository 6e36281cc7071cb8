// The steps of HPKE, with one KEM and one suite.
#include <map>
#include <sstream>

#include "keyed_steps.hpp"

namespace trust {
namespace {

// On a GPU, this makes two whole segments and a third that ends within a block.
constexpr size_t kRecordSize = 2 * 1024 + 77;

// Either SHA-2 takes more than one block for this.
constexpr size_t kInfoSize = 150;

// Rows of different sizes. The Argument has all their bytes as its one row.
struct Packed {
  // Row i has `extra` bytes more than sizes[i], and `sizes` repeats as often as is needed.
  Packed(Workload& w, const std::vector<uint64_t>& sizes, size_t extra, SecretRange secret,
         bool is_input)
      : offsets(std::make_shared<std::vector<uint64_t>>(1, 0)) {
    for (size_t i = 0; i < w.setup.count; ++i)
      offsets->push_back(offsets->back() + sizes[i % sizes.size()] + extra);
    bytes = is_input ? &w.input(1, offsets->back(), secret) : &w.output(1, offsets->back(), secret);
    batch = bytes->batch;
    batch.count = w.setup.count, batch.offsets = offsets->data();
  }

  std::shared_ptr<std::vector<uint64_t>> offsets;
  Argument* bytes;
  ringmill_batch batch;
};

ringmill_batch shared(const Argument& row) {
  ringmill_batch batch = row.batch;
  batch.flags = RINGMILL_SHARED;
  return batch;
}

class Steps : KeyedSteps {
 public:
  explicit Steps(Workload& w)
      : KeyedSteps(w),
        publics_(w.output(a_.public_key_size, kPublic)),
        secrets_(w.output(a_.secret_key_size, kSecret)),
        coins_(w.input(a_.coins_size, kSecret)),
        info_(w.input(1, kInfoSize, kSecret)) {
    expect(ringmill_hpke_overhead(&overhead_, s_) == RINGMILL_OK, "HPKE has this KEM");
    w.public_keys = &publics_, w.coins = &coins_, w.info = &info_;
    add_keygen();
    add_encapsulation();
  }

  // Records of one size, with an info for all and an aad for each.
  void add_fixed() {
    Argument &records = w_.input(kRecordSize, kSecret), &aad = w_.input(21, kSecret),
             &opened = w_.output(kRecordSize, kSecret);
    Argument &for_each = w_.output(kRecordSize + overhead_, kPublic),
             &for_one = w_.output(kRecordSize + overhead_, kPublic);
    const Argument& other_keys = w_.input(a_.secret_key_size, kSecret, draw_the_same);
    const auto seal = [&](Argument& out, const ringmill_batch* coins) {
      return [&, coins, s = s_, &suite = w_.suite, &ok = ok_, info = shared(info_)](Keys keys) {
        return ringmill_seal_batch(s, &suite, out, ok, keys, records, &info, aad, coins, nullptr);
      };
    };
    const auto open = [&](const Argument& in) {
      return [&, s = s_, &suite = w_.suite, &ok = ok_, info = shared(info_)](Keys keys) {
        return ringmill_open_batch(s, &suite, opened, ok, keys, in, &info, aad, nullptr);
      };
    };
    w_.ciphertexts = &for_each, w_.records = &records;
    with_rows({"seal", {&for_each, &ok_}, {}}, publics_, seal(for_each, coins_));
    with_one_key({"seal with fresh coins", {&for_one, &ok_}, {}, Timing::constant}, publics_,
                 seal(for_one, nullptr));
    const Argument& altered = add_alteration();
    const std::vector<Argument*> outputs = {&opened, &ok_};
    with_rows({"open", outputs, {}}, secrets_, open(for_each));
    with_table({"open with a table", outputs, {}, Timing::constant}, secrets_, open(for_each));
    with_table({"open of altered ones", outputs, {}, Timing::constant, RINGMILL_REJECTED}, secrets_,
               open(altered));
    with_rows({"open of foreign ones", outputs, {}, Timing::by_public_values, RINGMILL_REJECTED},
              other_keys, open(for_each));
    with_one_key({"open with one key", outputs, {}}, secrets_, open(for_one));
  }

  // Packed records of these sizes, with an info for each and an aad for all.
  void add_packed(const std::vector<uint64_t>& sizes) {
    const Packed records(w_, sizes, 0, kSecret, true),
        info(w_, {33, 0, kInfoSize}, 0, kSecret, true);
    const Packed sealed(w_, sizes, overhead_, kPublic, false), opened(w_, sizes, 0, kSecret, false);
    const ringmill_batch aad = shared(w_.input(1, 131, kSecret));
    with_table({"seal of mixed sizes", {sealed.bytes, &ok_}, {}}, publics_,
               [=, s = s_, &suite = w_.suite, &ok = ok_, &coins = coins_](Keys keys) {
                 return ringmill_seal_batch(s, &suite, &sealed.batch, ok, keys, &records.batch,
                                            &info.batch, &aad, coins, nullptr);
               });
    const Operation open = [=, s = s_, &suite = w_.suite, &ok = ok_](Keys keys) {
      return ringmill_open_batch(s, &suite, &opened.batch, ok, keys, &sealed.batch, &info.batch,
                                 &aad, nullptr);
    };
    with_table({"open of mixed sizes", {opened.bytes, &ok_}, {}}, secrets_, open);
    // The first key opens the first item alone.
    with_one_key({"open of mixed verdicts",
                  {opened.bytes, &ok_},
                  {},
                  Timing::by_public_values,
                  w_.setup.count > 1 ? RINGMILL_REJECTED : RINGMILL_OK},
                 secrets_, open);
  }

 private:
  void add_keygen() {
    w_.seeds = &w_.input(a_.seed_size, kSecret);
    const auto call = [s = s_, &publics = publics_, &secrets = secrets_, &seeds = *w_.seeds](auto) {
      return ringmill_keygen_batch(s, publics, secrets, nullptr, seeds, nullptr);
    };
    w_.steps.push_back({"keygen", {&publics_, &secrets_}, call});
  }

  // Sealing has these same keys and coins. So this step tells the searches its shared secrets.
  void add_encapsulation() {
    Argument &encs = w_.output(a_.ciphertext_size, kPublic),
             &shareds = w_.output(a_.shared_secret_size, kSecret);
    w_.shared_secrets = &shareds;
    with_rows({"encapsulate alone", {&encs, &shareds}, {}}, publics_,
              [&, s = s_, &coins = coins_](Keys keys) {
                return ringmill_encapsulate_batch(s, encs, shareds, nullptr, keys, coins, nullptr);
              });
  }

  Argument &publics_, &secrets_, &coins_, &info_;
  size_t overhead_ = 0;
};

}  // namespace

void add_hpke(Workload& w) {
  const std::map<std::string, uint32_t> identifiers = {
      {"sha256", RINGMILL_HKDF_SHA256}, {"sha384", RINGMILL_HKDF_SHA384},
      {"sha512", RINGMILL_HKDF_SHA512}, {"aes128", RINGMILL_AES_128_GCM},
      {"aes256", RINGMILL_AES_256_GCM}, {"chacha20", RINGMILL_CHACHA20_POLY1305}};
  std::istringstream name(w.name.substr(w.name.find("hpke-")));
  std::string prefix, kdf, aead, kem;
  for (std::string* part : {&prefix, &kdf, &aead}) std::getline(name, *part, '-');
  std::getline(name, kem);
  w.suite = {sizeof w.suite, identifiers.at(kdf), identifiers.at(aead)};
  w.open_scheme(kem);
  Steps steps(w);
  // The long record leaves its batch, and the CPU checks its tag over a copy in the output.
  if (w.name.starts_with("long-")) return steps.add_packed({270'000, 0, 5});
  steps.add_fixed();
  steps.add_packed({1025, 0, 1, 1024, 200});
}

}  // namespace trust

// The steps of a cipher, a KEM, a signer or a hash.
#include <algorithm>
#include <cstring>

#include "keyed_steps.hpp"

namespace trust {
namespace {

constexpr std::string_view kLongPrefix = "long-", kMultiplesPrefix = "multiples-";

class Steps : KeyedSteps {
 public:
  explicit Steps(Workload& w) : KeyedSteps(w) {}

  void add() {
    if (a_.digest_size != 0) return add_hash();
    if (w_.name.starts_with(kMultiplesPrefix)) return add_multiples();
    add_keys();
    if (w_.name.starts_with(kLongPrefix)) return add_long_messages();
    a_.shared_secret_size != 0 ? add_kem() : a_.signature_size != 0 ? add_signer() : add_cipher();
  }

 private:
  bool is(const char* family) const { return std::strcmp(a_.family, family) == 0; }

  // The timing of a step that makes or parses keys. The families not named here sample a public
  // matrix, or try candidates, for each key.
  Timing timing_of_new_keys() const {
    return is("NTRUEncrypt") || is("BCNS") ? Timing::constant : Timing::by_public_values;
  }

  // A lone key of ML-KEM or ML-DSA is expanded as it is made, or as it is checked.
  void add_lone_keys(const Argument& seeds) {
    const auto keygen = [&seeds, s = s_, size = a_.seed_size](auto) {
      ringmill_keys *public_key = nullptr, *secret_key = nullptr;
      const ringmill_status status =
          ringmill_keygen(s, &public_key, &secret_key, seeds.bytes.data(), size);
      return ringmill_keys_free(public_key), ringmill_keys_free(secret_key), status;
    };
    const auto import = [raw = expanded_, s = s_, size = a_.expanded_key_size](auto) {
      ringmill_keys* key = nullptr;
      const ringmill_status status =
          ringmill_key_import(&key, s, RINGMILL_SECRET_KEY, raw->bytes.data(), size);
      return ringmill_keys_free(key), status;
    };
    w_.steps.push_back({"keygen of one pair", {}, keygen});
    w_.steps.push_back({"import of one key", {}, import});
  }

  void add_keys() {
    Argument &seeds = w_.input(a_.seed_size, kSecret),
             &publics = w_.output(a_.public_key_size, kPublic);
    // A secret key of these two families also holds a header and the public key.
    const SecretRange part = is("NTRUEncrypt") ? SecretRange{a_.public_key_size, SIZE_MAX}
                             : is("NTRU-MLS")
                                 ? SecretRange{5, a_.secret_key_size - a_.public_key_size}
                                 : kSecret;
    const auto keygen = [&](const char* name, Argument& secrets, const ringmill_batch* from) {
      const auto call = [&, from, s = s_, &ok = ok_](auto) {
        return ringmill_keygen_batch(s, publics, secrets, ok, from, nullptr);
      };
      w_.steps.push_back({name, {&publics, &secrets, &ok_}, call, timing_of_new_keys()});
    };
    w_.public_keys = &publics, w_.seeds = &seeds;
    secrets_ = &w_.output(a_.secret_key_size, part);
    keygen("keygen with fresh seeds", *secrets_, nullptr);
    keygen("keygen", *secrets_, seeds);
    if (a_.expanded_key_size != 0)
      keygen("keygen of expanded keys", *(expanded_ = &w_.output(a_.expanded_key_size, kSecret)),
             seeds);

    const auto import = [s = s_, rows = expanded_ ? expanded_ : secrets_](auto) {
      ringmill_keys* keys = nullptr;
      const ringmill_status status = ringmill_keys_import(&keys, s, RINGMILL_SECRET_KEY, *rows);
      return ringmill_keys_free(keys), status;
    };
    w_.steps.push_back({"import", {}, import});
    if (expanded_ != nullptr) add_lone_keys(seeds);
    Argument& exported =
        w_.arguments.emplace_back(1, std::max(a_.secret_key_size, a_.expanded_key_size), part);
    with_secret_handle("export", [&](const ringmill_keys* key_handle) {
      size_t size = 0;
      return ringmill_keys_export_expanded(exported.bytes.data(), exported.bytes.size(), &size,
                                           key_handle, 0);
    });
    if (a_.single_use) return;
    with_secret_handle("public keys", [](const ringmill_keys* key_handle) {
      ringmill_keys* keys = nullptr;
      const ringmill_status status = ringmill_keys_public(&keys, key_handle);
      return ringmill_keys_free(keys), status;
    });
  }

  void with_secret_handle(const char* name, decltype(Step::call) call) {
    w_.steps.push_back(
        {name, {}, std::move(call), Timing::by_public_values, RINGMILL_OK, secrets_, 1});
  }

  // The steps that decrypt or decapsulate w_.ciphertexts, altered copies of them, and `for_one`,
  // which are all under the first key.
  void add_decryption(const std::string& verb, const std::vector<Argument*>& outputs,
                      const Argument& for_one, ringmill_status if_altered,
                      const std::function<Operation(const Argument&)>& decrypt) {
    Argument &ciphertexts = *w_.ciphertexts, &altered = add_alteration();
    with_rows({verb, outputs, {}, timing_of_new_keys()}, *secrets_, decrypt(ciphertexts));
    if (expanded_)
      with_rows({verb + " with expanded keys", outputs, {}}, *expanded_, decrypt(ciphertexts));
    with_table({verb + " with a table", outputs, {}, Timing::constant}, *secrets_,
               decrypt(ciphertexts));
    with_table({verb + " of altered ones", outputs, {}, Timing::constant, if_altered}, *secrets_,
               decrypt(altered));
    with_one_key({verb + " with one key", outputs, {}}, *secrets_, decrypt(for_one));
  }

  void add_cipher() {
    Argument &messages = w_.input(32, kSecret), &coins = w_.input(a_.coins_size, kSecret);
    Argument &for_each = w_.output(a_.ciphertext_size, kPublic),
             &for_one = w_.output(a_.ciphertext_size, kPublic);
    Argument &decrypted = w_.output(a_.max_message_size, kSecret), &lengths = w_.output(4, kSecret);
    const auto encrypt = [&](Argument& out, const ringmill_batch* salts) {
      return [&, salts, s = s_, &ok = ok_](Keys keys) {
        return ringmill_encrypt_batch(s, out, ok, keys, messages, salts, nullptr);
      };
    };
    w_.ciphertexts = &for_each;
    with_rows({"encrypt", {&for_each, &ok_}, {}}, *w_.public_keys, encrypt(for_each, coins));
    with_one_key({"encrypt with fresh salts", {&for_one, &ok_}, {}, Timing::by_entropy},
                 *w_.public_keys, encrypt(for_one, nullptr));
    add_decryption("decrypt", {&decrypted, &lengths, &ok_}, for_one, RINGMILL_REJECTED,
                   [&](const Argument& in) {
                     return [&, s = s_, &ok = ok_](Keys keys) {
                       return ringmill_decrypt_batch(s, decrypted, lengths, ok, keys, in, nullptr);
                     };
                   });
  }

  void add_kem() {
    Argument &coins = w_.input(a_.coins_size, kSecret),
             &shareds = w_.output(a_.shared_secret_size, kSecret);
    Argument &for_each = w_.output(a_.ciphertext_size, kPublic),
             &for_one = w_.output(a_.ciphertext_size, kPublic);
    const auto encapsulate = [&](Argument& out, const ringmill_batch* seeds) {
      return [&, seeds, s = s_, &ok = ok_](Keys keys) {
        return ringmill_encapsulate_batch(s, out, shareds, ok, keys, seeds, nullptr);
      };
    };
    w_.ciphertexts = &for_each, w_.coins = &coins;
    with_rows({"encapsulate", {&for_each, &shareds, &ok_}, {}}, *w_.public_keys,
              encapsulate(for_each, coins));
    with_one_key({"encapsulate with fresh coins", {&for_one, &shareds, &ok_}, {}, Timing::constant},
                 *w_.public_keys, encapsulate(for_one, nullptr));
    add_decryption("decapsulate", {&shareds, &ok_}, for_one, RINGMILL_OK, [&](const Argument& in) {
      return [&, s = s_, &ok = ok_](Keys keys) {
        const bool is_counted = keys->index != nullptr;
        return ringmill_decapsulate_batch(s, shareds, ok, keys, in,
                                          is_counted ? RINGMILL_REFUSE_REUSE : RINGMILL_ALLOW_REUSE,
                                          nullptr);
      };
    });
  }

  // A lone public key of X-Wing gets a table of multiples once it serves 64 items. So these steps
  // have that many, whatever the workload's count is.
  void add_multiples() {
    constexpr size_t kCount = 64;
    Argument &seed = w_.input(1, a_.seed_size, kSecret),
             &secret = w_.output(1, a_.secret_key_size, kSecret),
             &key = w_.output(1, a_.public_key_size, kPublic);
    Argument &coins = w_.input(kCount, a_.coins_size, kSecret),
             &ciphertexts = w_.output(kCount, a_.ciphertext_size, kPublic),
             &shareds = w_.output(kCount, a_.shared_secret_size, kSecret);
    seed.draw = draw_the_same;  // making the key's table leaves public values on the stack
    w_.public_keys = &key, w_.seeds = &seed, w_.coins = &coins;
    w_.steps.push_back({"keygen", {&key, &secret}, [&, s = s_](auto) {
                          return ringmill_keygen_batch(s, key, secret, nullptr, seed, nullptr);
                        }});
    const Operation encapsulate = [&, s = s_](Keys keys) {
      return ringmill_encapsulate_batch(s, ciphertexts, shareds, nullptr, keys, coins, nullptr);
    };
    with_one_key({"encapsulate with one key", {&ciphertexts, &shareds}, {}, Timing::constant}, key,
                 encapsulate);
    w_.steps.push_back(
        {"encapsulate with a shared row", {&ciphertexts, &shareds}, [&key, encapsulate](auto) {
           ringmill_batch row = key.batch;
           row.flags = RINGMILL_SHARED;
           const ringmill_batch_keys keys = {sizeof keys, nullptr, nullptr, &row};
           return encapsulate(&keys);
         }});
  }

  void add_signer() {
    Argument &secret_messages = w_.input(150, kSecret), &messages = w_.input(32, kPublic);
    Argument &coins = w_.input(a_.coins_size, kSecret),
             &signatures = w_.output(a_.signature_size, kPublic);
    const std::vector<Argument*> outputs = {&signatures, &ok_};
    const auto sign = [&](const Argument& in, const ringmill_batch* seeds) {
      return [&, seeds, s = s_, &ok = ok_](Keys keys) {
        return ringmill_sign_batch(s, signatures, nullptr, ok, keys, in, RINGMILL_HEDGED, seeds,
                                   nullptr);
      };
    };
    with_one_key({"sign with fresh coins", outputs, {}, Timing::by_entropy}, *secrets_,
                 sign(secret_messages, nullptr));
    if (expanded_) {
      with_rows({"sign with expanded keys", outputs, {}}, *expanded_, sign(secret_messages, coins));
      add_mu(secret_messages);
    }
    with_table({"sign with a table", outputs, {}}, *secrets_, sign(secret_messages, coins));
    with_rows({"sign", outputs, {}}, *secrets_, sign(messages, coins));
    const Operation verify = [&, s = s_, &ok = ok_](Keys keys) {
      return ringmill_verify_batch(s, ok, keys, signatures, messages, nullptr);
    };
    with_rows({"verify", {&ok_}, {}}, *w_.public_keys, verify);
    with_table({"verify with a table", {&ok_}, {}}, *w_.public_keys, verify);
  }

  // The first message is long, so that its item leaves the batch. The others are empty.
  void add_long_messages() {
    constexpr uint32_t kSize = 270'000;
    Argument &messages = w_.input(kSize, kSecret), &coins = w_.input(a_.coins_size, kSecret);
    Argument& lengths = w_.input(sizeof kSize, kPublic, [](Argument& argument, Random&) {
      const uint32_t size = kSize;
      std::memcpy(argument.bytes.data(), &size, sizeof size);
    });
    messages.batch.lengths = lengths.bytes.data(), messages.batch.length_size = sizeof kSize;
    Argument& signatures = w_.output(a_.signature_size, kPublic);
    const auto sign = [&](const ringmill_batch* seeds) {
      return [&, seeds, s = s_, &ok = ok_](Keys keys) {
        return ringmill_sign_batch(s, signatures, nullptr, ok, keys, messages, RINGMILL_HEDGED,
                                   seeds, nullptr);
      };
    };
    with_one_key({"sign with fresh coins", {&signatures, &ok_}, {}, Timing::by_entropy}, *secrets_,
                 sign(nullptr));
    with_rows({"sign", {&signatures, &ok_}, {}}, *secrets_, sign(coins));
  }

  void add_mu(Argument& messages) {
    Argument &state = w_.arguments.emplace_back(1, sizeof(ringmill_mu), SecretRange{0, 200}),
             &mu = w_.arguments.emplace_back(1, RINGMILL_MU_SIZE, kSecret);
    auto* stream = reinterpret_cast<ringmill_mu*>(state.bytes.data());
    with_secret_handle("start of mu", [stream, s = s_](const ringmill_keys* key_handle) {
      return ringmill_mu_start(s, stream, key_handle, nullptr, 0);
    });
    w_.steps.push_back({"mu", {}, [&, stream, s = s_](auto) {
                          ringmill_mu_update(s, stream, messages.row(0).data(),
                                             messages.row(0).size());
                          return ringmill_mu_finish(s, mu.bytes.data(), mu.bytes.size(), stream);
                        }});
  }

  void add_hash() {
    const bool streams = a_.state_size != 0;
    Argument &messages = w_.input(streams ? 339 : a_.block_size, kSecret),
             &digests = w_.output(a_.digest_size, kSecret);
    const auto digest = [&](const char* name, const ringmill_batch* states) {
      const auto call = [&, states, s = s_, &ok = ok_](auto) {
        return ringmill_hash_batch(s, digests, ok, states, messages, nullptr, nullptr);
      };
      w_.steps.push_back({name, {&digests, &ok_}, call, Timing::constant});
    };
    digest("digest", nullptr);
    if (!streams) return;
    // A state's last 16 bytes hold its length so far, which is public, and the salt.
    const SecretRange chained = {0, a_.state_size - 16}, salt = {a_.state_size - 8, SIZE_MAX};
    Argument &salts = w_.input(a_.salt_size, kSecret), &first = w_.output(a_.state_size, salt),
             &next = w_.output(a_.state_size, chained);
    w_.steps.push_back({"start", {}, [&, s = s_](auto) {
                          for (size_t i = 0; i < first.batch.count; ++i) {
                            ringmill_hash_start(s, first.row(i).data(), first.row(i).size(),
                                                salts.row(i).data(), salts.row(i).size());
                          }
                          return RINGMILL_OK;
                        }});
    w_.steps.push_back({"update",
                        {&next, &ok_},
                        [&, s = s_, &ok = ok_](auto) {
                          return ringmill_hash_update_batch(s, next, ok, first, messages, nullptr);
                        },
                        Timing::constant});
    digest("digest from a state", next);
  }

  Argument *secrets_ = nullptr, *expanded_ = nullptr;
};

}  // namespace

void add_scheme(Workload& w) {
  const bool has_prefix = w.name.starts_with(kLongPrefix) || w.name.starts_with(kMultiplesPrefix);
  w.open_scheme(w.name.substr(has_prefix ? w.name.find('-') + 1 : 0));
  Steps(w).add();
}

}  // namespace trust

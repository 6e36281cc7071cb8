// A workload is every operation of one algorithm, of a ring or of SWIFFT, as a list of steps. A
// step is a call of the C ABI, on arguments whose secret bytes are known. Each program in this
// folder runs the steps and checks one thing: branches, times, wiping, faults or threads.
#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <random>
#include <span>
#include <string>
#include <vector>

#include "ringmill.h"

namespace trust {

using Bytes = std::vector<uint8_t>;
using Random = std::mt19937_64;

// Prints the claim and exits unless it holds.
void expect(bool holds, const std::string& claim);

// The bytes of each row that are secret.
struct SecretRange {
  size_t begin, end;
};
constexpr SecretRange kPublic = {0, 0}, kSecret = {0, SIZE_MAX};

// The rows of one argument. Their memory has just their size, so that a sanitizer sees an overrun.
struct Argument {
  Argument(size_t count, size_t width, SecretRange secret);

  operator const ringmill_batch*() const { return &batch; }
  std::span<uint8_t> row(size_t i) { return {&bytes[i * batch.row_size], batch.row_size}; }
  std::span<uint8_t> secret_part(size_t i) {
    return row(i).subspan(secret.begin, secret.end - secret.begin);
  }

  Bytes bytes;
  ringmill_batch batch;
  SecretRange secret;
  std::function<void(Argument&, Random&)> draw;  // fills an input with values; empty for an output
};

// What a step's time may depend on.
enum class Timing {
  constant,         // nothing
  by_entropy,       // the fresh randomness, which decides the number of attempts
  by_public_values  // public values that are derived from its secrets
};

struct Step {
  std::string name;
  std::vector<Argument*> outputs;
  std::function<ringmill_status(const ringmill_keys* key_handle)> call;
  Timing timing = Timing::by_public_values;
  ringmill_status status = RINGMILL_OK;  // that the call must return

  // If `keys` is set, its first `key_count` rows are imported, and the call gets their handle.
  const Argument* keys = nullptr;
  uint64_t key_count = 0;
  ringmill_key_kind kind = RINGMILL_SECRET_KEY;
  bool spends_keys = false;  // whether it marks single-use keys as used
};

using KeyHandle = std::unique_ptr<ringmill_keys, decltype(&ringmill_keys_free)>;

struct Setup {
  // `backend` is a vector target, or "cuda".
  Setup(const std::string& backend, size_t count, uint32_t threads = 1);

  ringmill_config config() const;
  bool on_gpu() const { return backend == "cuda"; }

  std::string backend;
  size_t count;
  uint32_t threads;
  uint64_t chunk = 0;
};

class Workload {
 public:
  // `name` is an algorithm's, or "swifft", "long-SIGNER", "multiples-X-Wing", "ring-N-Q-KIND",
  // "planted-FAULT", "hpke-KDF-AEAD-KEM" or "long-hpke-KDF-AEAD-KEM". Q is a modulus, or primes
  // joined by x. KDF is sha256, sha384 or sha512, and AEAD is aes128, aes256 or chacha20. With
  // ":WORD" after the name, only the steps whose names start with that word are kept.
  Workload(const std::string& name, const Setup& setup,
           const Workload* share_handle_with = nullptr);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  // Fills all inputs from a generator that `label` seeds. A step may then run once those before it
  // have.
  void draw(uint64_t label);

  // The handle that the step's call takes, or null.
  KeyHandle import_keys(const Step& step) const;

  // Makes the step's call, with `entropy` as the operating system's randomness.
  ringmill_status call(const Step& step, const ringmill_keys* key_handle) const;

  // Imports the keys, makes the call and checks its status.
  void run(const Step& step) const;

  // The bytes of every argument, to be put back later.
  std::vector<Bytes> save() const;
  void restore(const std::vector<Bytes>& saved);

  // Makes `altered` a copy of `ciphertexts` in which each row's last byte is changed.
  void alter_last_bytes() const;

  std::string title(const Step& step) const { return name + " " + step.name; }

  // For the files that define the steps.
  Argument& input(size_t width, SecretRange secret,
                  std::function<void(Argument&, Random&)> draw = {});
  Argument& output(size_t width, SecretRange secret);

  // The same, for arguments that do not have a row for each of the workload's items.
  Argument& input(size_t count, size_t width, SecretRange secret);
  Argument& output(size_t count, size_t width, SecretRange secret);

  // Sets `scheme`.
  void open_scheme(const std::string& algorithm);

  // Returns the scheme, ring or SWIFFT handle. If there is none yet, opener(&handle, &config) makes
  // it.
  template <class Handle, class Opener>
  const Handle* open(Opener opener, void (*close)(Handle*)) {
    if (!handle) {
      const ringmill_config config = setup.config();
      Handle* opened = nullptr;
      expect(opener(&opened, &config) == RINGMILL_OK, name + " opens");
      handle = std::shared_ptr<Handle>(opened, close);
    }
    return static_cast<const Handle*>(handle.get());
  }

  const std::string name;
  const Setup setup;
  std::deque<Argument> arguments;
  std::vector<Step> steps;
  Argument entropy = {1, 32, kSecret};

  std::shared_ptr<void> handle;
  const ringmill_scheme* scheme = nullptr;
  Argument *public_keys = nullptr, *ciphertexts = nullptr, *altered = nullptr;

  // What derived_secrets.hpp starts from. `coins` are a KEM's, and the rest is for HPKE.
  Argument *seeds = nullptr, *coins = nullptr, *shared_secrets = nullptr, *info = nullptr,
           *records = nullptr;
  ringmill_suite suite = {};
};

void add_scheme(Workload& w);
void add_hpke(Workload& w);
void add_swifft(Workload& w);
void add_ring(Workload& w);
void add_planted(Workload& w);

void fill(std::span<uint8_t> bytes, Random& random);

// While set, the operating system gives no randomness.
extern bool entropy_fails;

}  // namespace trust

// Every operation of an algorithm, a ring or SWIFFT, as steps over arguments whose secret bytes are
// known. The checks in this folder each run the steps under a different kind of watch.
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

// Of each row.
struct Secret {
  size_t begin, end;
};
constexpr Secret kOpen = {0, 0}, kSecret = {0, SIZE_MAX};

// The rows of one argument, in memory of just their size.
struct Field {
  Field(size_t count, size_t width, Secret secret);

  operator const ringmill_batch*() const { return &batch; }
  std::span<uint8_t> row(size_t i) { return {&bytes[i * batch.row_size], batch.row_size}; }
  std::span<uint8_t> secret_part(size_t i) {
    return row(i).subspan(secret.begin, secret.end - secret.begin);
  }

  Bytes bytes;
  ringmill_batch batch;
  Secret secret;
  std::function<void(Field&, Random&)> draw;  // none for an output
};

// What a step's time may depend on.
enum class Pace {
  steady,      // nothing
  by_entropy,  // the fresh randomness, which decides the number of attempts
  open         // public values that are derived from its secrets
};

struct Step {
  std::string name;
  std::vector<Field*> outputs;
  std::function<ringmill_status(const ringmill_keys* held)> call;
  Pace pace = Pace::open;
  ringmill_status status = RINGMILL_OK;

  // If set, so many of these keys are imported for the call.
  const Field* keys = nullptr;
  uint64_t key_count = 0;
  ringmill_key_kind kind = RINGMILL_SECRET_KEY;
  bool spends_keys = false;
};

using Held = std::unique_ptr<ringmill_keys, decltype(&ringmill_keys_free)>;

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
  // The name of an algorithm, "swifft", "ring-N-Q-KIND" or "planted-FAULT". After it, ":WORD" keeps
  // only the steps that start with that word. It shares the handle of `twin`, if there is one.
  Workload(const std::string& name, const Setup& setup, const Workload* twin = nullptr);
  Workload(const Workload&) = delete;
  Workload& operator=(const Workload&) = delete;

  // Draws all inputs. A step may then run once those before it have.
  void draw(uint64_t label);

  Held hold(const Step& step) const;

  // The library's call alone, with `entropy` as the operating system's randomness.
  ringmill_status call(const Step& step, const ringmill_keys* held) const;

  // Both, and checks the status.
  void run(const Step& step) const;

  // The bytes of every field, to be put back later.
  std::vector<Bytes> save() const;
  void restore(const std::vector<Bytes>& saved);

  std::string title(const Step& step) const { return name + " " + step.name; }

  // For the files that define the steps.
  Field& input(size_t width, Secret secret, std::function<void(Field&, Random&)> draw = {});
  Field& output(size_t width, Secret secret);

  // The handle. Unless it has one, opener(&handle, &config) makes it.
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
  std::deque<Field> fields;
  std::vector<Step> steps;
  Field entropy = {1, 32, kSecret};

  std::shared_ptr<void> handle;
  const ringmill_scheme* scheme = nullptr;
  Field *public_keys = nullptr, *ciphertexts = nullptr, *altered = nullptr;
};

void add_scheme(Workload& w);
void add_swifft(Workload& w);
void add_ring(Workload& w);
void add_planted(Workload& w);

void fill(std::span<uint8_t> bytes, Random& random);

// While set, the operating system gives no randomness.
extern bool entropy_fails;

}  // namespace trust

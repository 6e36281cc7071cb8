#include "workload.hpp"

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>

namespace trust {
namespace {
thread_local const Argument* current_entropy = nullptr;
}

bool entropy_fails = false;

void expect(bool holds, const std::string& claim) {
  if (holds) return;
  std::fprintf(stderr, "failed: %s\nthe last error: %s\n", claim.c_str(), ringmill_last_error());
  std::exit(1);
}

void fill(std::span<uint8_t> bytes, Random& random) {
  for (uint8_t& byte : bytes) byte = random();
}

Argument::Argument(size_t count, size_t width, SecretRange secret)
    : bytes(count * width),
      batch(ringmill_rows(bytes.data(), count, width)),
      secret{secret.begin, std::min(secret.end, width)} {}

Setup::Setup(const std::string& backend, size_t count, uint32_t threads)
    : backend(backend), count(count), threads(threads) {}

ringmill_config Setup::config() const {
  return {sizeof(ringmill_config), on_gpu() ? "cuda" : "cpu", on_gpu() ? nullptr : backend.c_str(),
          threads, chunk};
}

Workload::Workload(const std::string& name, const Setup& setup, const Workload* share_handle_with)
    : name(name.substr(0, name.find(':'))),
      setup(setup),
      handle(share_handle_with != nullptr ? share_handle_with->handle : nullptr) {
  (this->name == "swifft"                    ? add_swifft
   : name.find("hpke-") != std::string::npos ? add_hpke
   : name.starts_with("ring-")               ? add_ring
   : name.starts_with("planted-")            ? add_planted
                                             : add_scheme)(*this);
  if (name == this->name) return;
  const std::string prefix = name.substr(this->name.size() + 1);
  std::erase_if(steps, [&](const Step& step) { return !step.name.starts_with(prefix); });
}

Argument& Workload::input(size_t width, SecretRange secret,
                          std::function<void(Argument&, Random&)> draw) {
  Argument& argument = input(setup.count, width, secret);
  if (draw) argument.draw = std::move(draw);
  return argument;
}

Argument& Workload::output(size_t width, SecretRange secret) {
  return output(setup.count, width, secret);
}

Argument& Workload::input(size_t count, size_t width, SecretRange secret) {
  Argument& argument = output(count, width, secret);
  argument.draw = [](Argument& f, Random& random) { fill(f.bytes, random); };
  return argument;
}

Argument& Workload::output(size_t count, size_t width, SecretRange secret) {
  return arguments.emplace_back(count, width, secret);
}

void Workload::open_scheme(const std::string& algorithm) {
  scheme =
      open([&](auto** opened,
               auto* config) { return ringmill_scheme_open(opened, algorithm.c_str(), config); },
           ringmill_scheme_close);
  expect(setup.on_gpu() || setup.backend == ringmill_scheme_target(scheme),
         "the processor runs " + setup.backend);
}

void Workload::draw(uint64_t label) {
  Random random(label + std::hash<std::string>()(name));
  fill(entropy.bytes, random);
  for (Argument& argument : arguments) {
    if (argument.draw) argument.draw(argument, random);
  }
}

KeyHandle Workload::import_keys(const Step& step) const {
  ringmill_keys* keys = nullptr;
  if (step.keys != nullptr) {
    ringmill_batch rows = step.keys->batch;
    rows.count = step.key_count;
    expect(ringmill_keys_import(&keys, scheme, step.kind, &rows) == RINGMILL_OK,
           title(step) + " imports its keys");
  }
  return {keys, ringmill_keys_free};
}

ringmill_status Workload::call(const Step& step, const ringmill_keys* key_handle) const {
  current_entropy = &entropy;
  return step.call(key_handle);
}

void Workload::run(const Step& step) const {
  const ringmill_status status = call(step, import_keys(step).get());
  expect(status == step.status, title(step) + " gives its status");
}

std::vector<Bytes> Workload::save() const {
  std::vector<Bytes> saved = {entropy.bytes};
  for (const Argument& argument : arguments) saved.push_back(argument.bytes);
  return saved;
}

void Workload::restore(const std::vector<Bytes>& saved) {
  std::ranges::copy(saved[0], entropy.bytes.begin());
  for (size_t i = 0; i < arguments.size(); ++i)
    std::ranges::copy(saved[i + 1], arguments[i].bytes.begin());
}

void Workload::alter_last_bytes() const {
  std::ranges::copy(ciphertexts->bytes, altered->bytes.begin());
  for (size_t i = 0; i < altered->batch.count; ++i) altered->row(i).back() ^= 1;
}

}  // namespace trust

// Takes the place of the C library's.
extern "C" [[gnu::visibility("default")]] int getentropy(void* buffer, size_t length) {
  if (trust::entropy_fails) return errno = EIO, -1;
  std::copy_n(trust::current_entropy->bytes.data(), length, static_cast<uint8_t*>(buffer));
  return 0;
}

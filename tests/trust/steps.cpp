// Runs each step once on a GPU, for NVIDIA's tools to watch.
// Usage: steps COUNT WORKLOAD...
//    or: steps COUNT LABEL valid|altered|altered-end|foreign ENDING WORKLOAD...
// The second form runs only the step named "decrypt", "decapsulate" or "open" plus ENDING, on
// ciphertexts that the CPU has made from the seed LABEL. A foreign ciphertext is one for another
// key. With "altered-end" its last byte is changed, which in a sealed message is the tag's.
#include <algorithm>

#include "workload.hpp"

using namespace trust;

namespace {

void run_all(Workload& w, uint64_t label) {
  w.draw(label);
  for (const Step& step : w.steps) w.run(step);
}

// Runs ringmill_gather, whose kernel no step launches.
void gather() {
  ringmill_buffer* buffer = nullptr;
  expect(ringmill_buffer_new(&buffer, 2000, 0) == RINGMILL_OK, "a GPU has room");
  auto* data = static_cast<uint8_t*>(ringmill_buffer_data(buffer));
  expect(ringmill_gather(data, data + 1000, 10, 50, 2, 2, 20, 0) == RINGMILL_OK, "it gathers");
  ringmill_buffer_free(buffer);
}

// The same for ringmill_pack_offsets, on enough rows for several warps. Their lengths are zero.
void pack_offsets() {
  constexpr uint64_t kCount = 1100, kGrowth = 3;
  ringmill_buffer *lengths = nullptr, *offsets = nullptr;
  expect(ringmill_buffer_new(&lengths, 8 * kCount, 0) == RINGMILL_OK &&
             ringmill_buffer_new(&offsets, 8 * (kCount + 1), 0) == RINGMILL_OK,
         "a GPU has room");
  ringmill_batch rows = ringmill_rows(nullptr, kCount, 0),
                 out = ringmill_rows(ringmill_buffer_data(offsets), kCount + 1, 8);
  rows.lengths = ringmill_buffer_data(lengths), rows.length_size = 8;
  rows.flags = out.flags = RINGMILL_ON_DEVICE;
  uint64_t end = 0;
  expect(
      ringmill_pack_offsets(&out, &end, &rows, kGrowth) == RINGMILL_OK && end == kCount * kGrowth,
      "it sums the sizes");
  ringmill_buffer_free(lengths), ringmill_buffer_free(offsets);
}

ringmill_scheme* open_signer() {
  const ringmill_config config = {sizeof config, "cuda", nullptr, 0, 0};
  ringmill_scheme* scheme = nullptr;
  expect(ringmill_scheme_open(&scheme, "ML-DSA-44", &config) == RINGMILL_OK, "it opens");
  return scheme;
}

// A few sponges get a warp each, and only many get a thread each. So this verifies many signatures,
// which is cheaper than to run a whole workload on as many items.
void hash_with_a_thread_each() {
  constexpr uint64_t kCount = 1500;
  ringmill_scheme* scheme = open_signer();
  const ringmill_algorithm& sizes = *ringmill_scheme_algorithm(scheme);
  const Bytes zeros(kCount * sizes.signature_size);
  const ringmill_batch signatures = ringmill_rows(zeros.data(), kCount, sizes.signature_size);
  const ringmill_batch messages = ringmill_rows(zeros.data(), kCount, 300);
  ringmill_batch key = ringmill_rows(zeros.data(), 1, sizes.public_key_size);
  key.flags = RINGMILL_SHARED;
  const ringmill_batch_keys keys = {sizeof keys, nullptr, nullptr, &key};
  expect(ringmill_verify_batch(scheme, nullptr, &keys, &signatures, &messages, nullptr) ==
             RINGMILL_REJECTED,
         "zeros are no signature");
  ringmill_scheme_close(scheme);
}

// Only a large batch of ML-DSA is signed in rounds. A larger one than this would be cut in two.
void sign_in_rounds() {
  constexpr uint64_t kCount = 3001;
  ringmill_scheme* scheme = open_signer();
  const ringmill_algorithm& sizes = *ringmill_scheme_algorithm(scheme);
  Bytes zeros(kCount * 32), out(kCount * sizes.signature_size);
  const ringmill_batch messages = ringmill_rows(zeros.data(), kCount, 32);
  const ringmill_batch signatures = ringmill_rows(out.data(), kCount, sizes.signature_size);
  ringmill_batch seed = ringmill_rows(zeros.data(), 1, sizes.secret_key_size);
  seed.flags = RINGMILL_SHARED;
  const ringmill_batch_keys keys = {sizeof keys, nullptr, nullptr, &seed};
  expect(ringmill_sign_batch(scheme, &signatures, nullptr, nullptr, &keys, &messages,
                             RINGMILL_DETERMINISTIC, nullptr, nullptr) == RINGMILL_OK,
         "it signs");
  ringmill_scheme_close(scheme);
}

void decrypt(Workload& w, uint64_t label, const std::string& kind, const std::string& ending) {
  Workload on_cpu(w.name, {"portable", w.setup.count});
  run_all(on_cpu, label + 1);
  const Bytes foreign = on_cpu.ciphertexts->bytes;
  run_all(on_cpu, label);
  w.restore(on_cpu.save());
  if (kind == "altered-end") w.alter_last_bytes();
  if (kind != "valid")
    std::ranges::copy(kind == "foreign" ? foreign : w.altered->bytes, w.ciphertexts->bytes.begin());
  for (const Step& step : w.steps) {
    const bool gives_verdicts = step.name == "decrypt" + ending || step.name == "open" + ending;
    if (!gives_verdicts && step.name != "decapsulate" + ending) continue;
    const bool rejects = kind != "valid" && gives_verdicts;
    expect(w.call(step, w.import_keys(step).get()) == (rejects ? RINGMILL_REJECTED : RINGMILL_OK),
           w.title(step) + " gives its status");
  }
}

}  // namespace

int main(int argc, char** argv) {
  const bool only_decrypts = argc > 5 && std::isdigit(argv[2][0]) != 0;
  expect(argc > 2, "usage: steps COUNT [LABEL KIND ENDING] WORKLOAD...");
  for (const char* name : std::span(argv + (only_decrypts ? 5 : 2), argv + argc)) {
    Workload w(name, {"cuda", std::stoul(argv[1])});
    only_decrypts ? decrypt(w, std::stoul(argv[2]), argv[3], argv[4]) : run_all(w, 1);
  }
  if (!only_decrypts) gather(), pack_offsets(), hash_with_a_thread_each(), sign_in_rounds();
}

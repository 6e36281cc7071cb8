// Registers X-Wing. x_wing.hpp has the scheme itself.
#include "schemes/x_wing/family.hpp"

#include "gpu/buffer.hpp"
#include "schemes/x_wing/params.hpp"

namespace ringmill::x_wing {
namespace {

using curve25519::Multiples;

void write_multiples(Target target, Multiples& table, const uint8_t* point) {
  RINGMILL_DISPATCH(target, write_multiples_vartime)(table, point);
}

constexpr StagedCurve kCurve = {.multiples_size = sizeof(Multiples),
                                .write_multiples =
                                    [](Target target, uint8_t* table, Row public_key) {
                                      write_multiples(target, *reinterpret_cast<Multiples*>(table),
                                                      public_key.data + kMlKem768.ek_size());
                                    },
                                .prepare = [](int device) { base_point_multiples(device); }};

constexpr StagedSet kSet = {
    .description = {.name = "X-Wing",
                    .family = "X-Wing",
                    .kind = "kem",
                    .status = "standard",
                    .caution = "ML-KEM-768 with X25519, safe while either is. Its specification is "
                               "still a draft. It does not authenticate the other party.",
                    .security_bits = 128,
                    .public_key_size = kPublicKeySize,
                    .secret_key_size = kShortSize,
                    .max_secret_key_size = kShortSize,
                    .ciphertext_size = kCiphertextSize,
                    .seed_size = kShortSize,
                    .coins_size = kCoinsSize,
                    .shared_secret_size = kShortSize,
                    .hpke_kem_id = 0x647a,
                    .alias = "MLKEM768-X25519"},
    .public_key = {.expanded = {.bytes = kPublicKeySize + kShortSize,
                                .matrix = kMlKem768.matrix_size()},
                   .check_message = "a coefficient is not below 3329 (the modulus check of FIPS "
                                    "203), or its X25519 point has a low order"},
    .secret_key = {.expanded = {.bytes = kPublicKeyOffset + kPublicKeySize,
                                .matrix = kMlKem768.matrix_size()}},
    .public_key_offset = kPublicKeyOffset,
    .secret_key_cost_ns = 18000,
    .other_cost_ns = 11000,
    .uses_deep_stack = true,
    .curve = &kCurve};

}  // namespace

const Multiples* base_point_multiples(int device) {
  static const auto* const once = new Once<gpu::Mirrored<Multiples>>;  // it may outlive main
  const gpu::Mirrored<Multiples>& table = once->get([] {
    constexpr uint8_t kBasePoint[curve25519::kSize] = {9};
    auto made = std::make_unique<gpu::Mirrored<Multiples>>();
    write_multiples(choose_target(), made->host, kBasePoint);
    return made;
  });
  return device == kCpu ? &table.host : table.on(device);
}

void add_algorithms(Algorithms& registry) {
  registry.push_back(make_staged_algorithm(kSet, RINGMILL_STAGED_BACKENDS(kXWing)));
}

}  // namespace ringmill::x_wing

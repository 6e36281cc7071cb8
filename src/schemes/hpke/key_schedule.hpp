// HPKE's key schedule in base mode (RFC 9180, sections 4 and 5.1), over HKDF (RFC 5869).
// CT: leaks the size of info.
#pragma once

#include <string_view>

#include "engines/staged/stages.hpp"
#include "schemes/hpke/suite.hpp"
#include "symmetric/hmac.hpp"

namespace ringmill::hpke::inline RINGMILL_TARGET {

using namespace staged;

static_assert(kMaxInfoSize <= hmac::Hmac::kMaxRowSize);

template <class V>
struct HmacStage {
  RINGMILL_KERNEL_FN void operator()(ItemRange items) const { hmac::compute<V>(call, items); }

  Footprint footprint() const {
    return {.reads = {call.key, parts[0], parts[1]}, .writes = {call.out}};
  }

  hmac::Hmac call;
  RowSlice parts[2];  // those of the message that earlier stages write
};

// The AEAD's key and nonce are the first Nk and Nn bytes of these rows.
struct Context {
  RowSpan key, base_nonce;
};

class KeySchedule {
 public:
  KeySchedule(Stages& stages, uint16_t kem_id, Suite suite)
      : stages_(stages), kem_id_(kem_id), suite_(suite) {}

  // In base mode, psk and psk_id are empty.
  Context operator()(RowSlice shared_secret, const Rows& info) {
    const RowSlice psk_id_hash = labeled_extract({}, "psk_id_hash", {});
    const RowSlice info_hash = labeled_extract({}, "info_hash", info);
    const RowSlice secret = labeled_extract(shared_secret, "secret", {});
    return {labeled_expand(secret, "key", psk_id_hash, info_hash, suite_.Nk()),
            labeled_expand(secret, "base_nonce", psk_id_hash, info_hash, Nn)};
  }

 private:
  // HMAC(salt, "HPKE-v1" || suite_id || label || ikm). A result that all items share is made once.
  RowSlice labeled_extract(RowSlice salt, std::string_view label, const Rows& ikm) {
    hmac::Hmac call = {.out = digest_rows(), .key = salt, .first = ikm};
    append_label(call, label);
    const bool is_shared = salt.size == 0 && call.has_one_message();
    stages_.once_if(is_shared, [&] { queue(call, {}, {}); });
    if (is_shared) call.out.rows.stride = 0;
    return call.out;
  }

  // HMAC(prk, L || "HPKE-v1" || suite_id || label || key_schedule_context || 1), which is the first
  // block of HKDF-Expand. That context is mode || psk_id_hash || info_hash.
  RowSpan labeled_expand(RowSlice prk, std::string_view label, RowSlice psk_id_hash,
                         RowSlice info_hash, uint16_t L) {
    constexpr uint8_t kModeBase = 0;
    hmac::Hmac call = {.out = digest_rows(),
                       .key = prk,
                       .first = as_rows(psk_id_hash),
                       .second = as_rows(info_hash),
                       .counter = 1};
    append(call, L);
    append_label(call, label);
    call.label[call.label_size++] = kModeBase;
    queue(call, psk_id_hash, info_hash);
    return call.out.rows;
  }

  void append_label(hmac::Hmac& call, std::string_view label) const {
    append(call, "HPKE-v1");
    append(call, "HPKE"), append(call, kem_id_);  // this line and the next are suite_id
    append(call, static_cast<uint16_t>(suite_.kdf)),
        append(call, static_cast<uint16_t>(suite_.aead));
    append(call, label);
  }

  static void append(hmac::Hmac& call, std::string_view text) {
    for (const char c : text) call.label[call.label_size++] = c;
  }

  // I2OSP(number, 2).
  static void append(hmac::Hmac& call, uint16_t number) {
    call.label[call.label_size++] = number >> 8;
    call.label[call.label_size++] = number & 255;
  }

  static Rows as_rows(RowSlice slice) {
    return {
        .present = true, .data = slice.rows.data, .width = slice.size, .stride = slice.rows.stride};
  }

  // Every suite takes the same memory, since that is measured without knowing the suite.
  RowSlice digest_rows() { return stages_.secret_rows(kMaxNh).sub(0, suite_.Nh()); }

  void queue(const hmac::Hmac& call, RowSlice first, RowSlice second) {
    if (suite_.kdf == Kdf::hkdf_sha256) {
      stages_.run_ranges<kLaneCount<Lanes32>>(HmacStage<Lanes32>{call, {first, second}});
    } else {
      stages_.run_ranges<kLaneCount<Lanes64>>(HmacStage<Lanes64>{call, {first, second}});
    }
  }

  Stages& stages_;
  const uint16_t kem_id_;
  const Suite suite_;
};

}  // namespace ringmill::hpke::inline RINGMILL_TARGET

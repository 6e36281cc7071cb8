// Decodes and prepares h and F.
#include "schemes/ntru_encrypt/cpu/keys.hpp"

#include "ring/mod2048/cpu_packing.hpp"

namespace ringmill::ntru_encrypt::inline RINGMILL_TARGET {
namespace {

RINGMILL_INLINE uint8_t* bytes_of(Poly& buffer) { return reinterpret_cast<uint8_t*>(&buffer); }

ct::Mask decode_F(Poly& out, const Params& p, Row key, Sampler& sampler, Poly& buffer) {
  const KeyForm form = secret_key_form(p, key);
  std::memcpy(bytes_of(buffer), key.data + public_key_size(p), form_size(p, form));
  return sampler.decode_F(out, form, bytes_of(buffer));
}

}  // namespace

void unpack_element(Poly& out, const Params& p, const uint8_t* packed, Poly& buffer) {
  std::memcpy(bytes_of(buffer), packed, p.packed_size());
  unpack(out.coefficients, bytes_of(buffer), p.n, mod2048::kBits);
}

void pack_element(uint8_t* packed, const Params& p, const Poly& element, Poly& buffer) {
  pack(bytes_of(buffer), element.coefficients, p.n, mod2048::kBits);
  std::memcpy(packed, bytes_of(buffer), p.packed_size());
}

size_t expanded_size(const Params& p, KeyKind kind) {
  return CyclicRing::prepared_size(p.n) * (kind == KeyKind::secret_key ? 2 : 1);
}

void expand_key(const Params& p, KeyKind kind, uint8_t* expanded, Row key) {
  Scratch scratch;
  CyclicRing ring(p.n, scratch);
  Poly* polys = scratch.take<Poly>(2);
  unpack_element(polys[0], p, key.data + kHeaderSize, polys[1]);
  ring.prepare(expanded, polys[0].coefficients);
  if (kind == KeyKind::public_key) return;
  Sampler sampler(p, p.fr_space, ring, scratch);
  decode_F(polys[0], p, key, sampler, polys[1]);
  ring.prepare(expanded + CyclicRing::prepared_size(p.n), polys[0].coefficients);
}

bool has_valid_F(const Params& p, Row secret_key) {
  Scratch scratch;
  CyclicRing ring(p.n, scratch);
  Sampler sampler(p, p.fr_space, ring, scratch);
  Poly* polys = scratch.take<Poly>(2);
  // The answer may show, because the caller is about to be told it.
  return ct::declassify(decode_F(polys[0], p, secret_key, sampler, polys[1]));
}

bool halves_agree(const Params& p, Row secret_key) {
  Scratch scratch;
  CyclicRing ring(p.n, scratch);
  Sampler sampler(p, p.fr_space, ring, scratch);
  Poly* polys = scratch.take<Poly>(3);
  Poly &h = polys[0], &product = polys[1];
  unpack_element(h, p, secret_key.data + kHeaderSize, polys[2]);
  decode_F(product, p, secret_key, sampler, polys[2]);
  ring.multiply(product.coefficients, product.coefficients, h.coefficients);
  constexpr uint32_t kThird = 683, kBound = 3;  // 3 * 683 = 1 modulo 2048
  ct::Mask is_small = ct::kTrue, is_zero = ct::kTrue;
  for (int i = 0; i < p.n; ++i) {
    const uint32_t g = (kThird * h.coefficients[i] + product.coefficients[i]) & 2047;  // f = 1 + 3F
    is_small &= ct::less((g + kBound) & 2047, 2 * kBound + 1);
    is_zero &= ct::is_zero(g);
  }
  // The answer may show, because the caller is about to be told it.
  return ct::declassify(is_small & ~is_zero);
}

KeyReader::KeyReader(const Params& p, KeyKind kind, const Job& job, CyclicRing& ring,
                     Sampler& sampler, Scratch& scratch)
    : p_(p),
      job_(job),
      ring_(ring),
      sampler_(sampler),
      stride_(expanded_size(p, kind)),
      F_offset_(CyclicRing::prepared_size(p.n)) {
  if (job.expanded_keys != nullptr) return;
  cache_ = scratch.take<uint8_t>(stride_);
  polys_ = scratch.take<Poly>(2);
}

const void* KeyReader::h(uint64_t item) {
  const uint64_t number = job_.key_number(item);
  if (cache_ == nullptr) return job_.expanded_keys + number * stride_;
  if (number != h_number_) {
    unpack_element(polys_[0], p_, job_.key(item).data + kHeaderSize, polys_[1]);
    ring_.prepare(cache_, polys_[0].coefficients);
    h_number_ = number;
  }
  return cache_;
}

const void* KeyReader::F(uint64_t item, ct::Mask& ok) {
  const uint64_t number = job_.key_number(item);
  if (cache_ == nullptr) return job_.expanded_keys + number * stride_ + F_offset_;
  if (number != F_number_) {
    F_ok_ = decode_F(polys_[0], p_, job_.key(item), sampler_, polys_[1]);
    ring_.prepare(cache_ + F_offset_, polys_[0].coefficients);
    F_number_ = number;
  }
  ok &= F_ok_;
  return cache_ + F_offset_;
}

}  // namespace ringmill::ntru_encrypt::inline RINGMILL_TARGET

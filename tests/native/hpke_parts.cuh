// The primitives beneath X-Wing and HPKE, on keys and limbs that no hash would give. parts.cu
// includes this, and tests/schemes/test_hpke_parts.py describes the rows.
#pragma once

#include <string_view>

#include "schemes/x_wing/x25519.hpp"
#include "symmetric/aes_gcm.hpp"
#include "symmetric/chacha20_poly1305.hpp"
#ifdef RINGMILL_ON_CPU
#include "curve25519/field_ifma.hpp"
#endif

namespace ringmill::RINGMILL_TARGET::hpke_parts {

using namespace x25519;

struct Buffers {
  template <int Bound>
  RINGMILL_KERNEL_FN Element<Bound> limbs(int number) const {
    return {each_limb([&](int i) { return items.read<uint32_t, Limb>(in, kLimbs * number + i); })};
  }
  RINGMILL_KERNEL_FN void put(int number, const Reduced& f) const {
    write_words(items, out + kSize * number, encode(f));
  }
  template <class Form>
  RINGMILL_KERNEL_FN void put_quotient(const Fraction& f) const {
    put(0, Form::to_reduced(Form::from(f.x) * inverse(Form::from(f.z))));
  }

  ItemRange items;
  RowSpan in, out;
};

struct LargestFactors {
  RINGMILL_KERNEL_FN void operator()(const Buffers& b) const {
    b.put(0, b.limbs<10>(0) * b.limbs<3>(1));
    b.put(1, square(b.limbs<3>(1)));
  }
};

template <class Form>
struct Arithmetic {
  RINGMILL_KERNEL_FN void operator()(const Buffers& b) const {
    const auto f = Form::from(b.limbs<1>(0)), g = Form::from(b.limbs<1>(1));
    b.put(0, Form::to_reduced(f));
    b.put(1, Form::to_reduced(f * g));
    b.put(2, Form::to_reduced((f + g) * square(f - g)));
    b.put(3, Form::to_reduced(add_multiple(f, 121665, f - g)));
    b.put(4, Form::to_reduced(inverse(f)));
  }
};

template <class Form>
struct Ladder {
  RINGMILL_KERNEL_FN void operator()(const Buffers& b) const {
    b.put_quotient<Form>(ladder<Form>({b.in, b.items}, read_element(b.items, b.in + kSize)));
  }
};

#ifdef RINGMILL_ON_CPU
template <class Form>
struct FixedBase {
  void operator()(const Buffers& all) const {
    static Multiples table;
    for (uint32_t item = all.items.first; item < all.items.end; ++item) {
      const Buffers b = {{item, item + 1}, all.in, all.out};
      write_multiples_vartime(table, b.in[item] + kSize);
      b.put_quotient<Form>(from_multiples<Form>({b.in, b.items}, table));
    }
  }
};
#endif

// A row of the next two starts with these, and its data follows at kDataOffset.
struct Header {
  uint32_t key[8], nonce[3], key_size, size, skew;
  uint64_t offset;
};
constexpr int kDataOffset = 64;

struct Poly1305 {
  RINGMILL_KERNEL_FN void operator()(const Buffers& b) const {
    for (uint32_t item = b.items.first; item < b.items.end; ++item) {
      const auto& h = *reinterpret_cast<const Header*>(b.in[item]);
      aead::ChaCha20Poly1305::Key key = {};
      key.point = poly1305::clamped_r(h.key);
      const auto sum = aead::ChaCha20Poly1305::absorb(key, {}, b.in[item] + kDataOffset, h.size);
      aead::write_block(b.out[item], 16,
                        poly1305::finish(sum, {{h.key[4], h.key[5], h.key[6], h.key[7]}}));
    }
  }
};

// The data is both the aad and the plaintext.
template <class Cipher>
struct Seal {
  RINGMILL_KERNEL_FN void operator()(const Buffers& b) const {
    for (uint32_t item = b.items.first; item < b.items.end; ++item) {
      const auto& h = *reinterpret_cast<const Header*>(b.in[item]);
      const uint8_t* data = b.in[item] + kDataOffset + h.skew % 16;
      uint8_t* out = b.out[item] + h.skew / 16;
      typename Cipher::Key key;
      Cipher::expand(key, h.key, h.key_size, h.nonce);
      Cipher::apply(key, h.offset, out, data, h.size);
      const auto after_aad = Cipher::absorb(key, typename Cipher::Sum{}, data, h.size);
      const auto sum = Cipher::absorb(key, after_aad, out, h.size);
      aead::write_block(out + h.size, 16, Cipher::tag(key, sum, h.size, h.size));
    }
  }
};

template <class Part>
struct OnVectors {
  RINGMILL_KERNEL_FN void operator()(uint32_t number, uint8_t* /*scratch*/) const {
    const uint32_t first = number * kItemsInVector, end = first + kItemsInVector;
    if (first < count) Part()({{first, end < count ? end : count}, in, out});
  }
  uint32_t count;
  RowSpan in, out;
};

inline void run(std::string_view name, std::string_view variant, uint32_t count, RowSpan in,
                RowSpan out) {
  const auto run_if = [&]<class Part>(bool is_chosen, Part /*part*/) {
    if (is_chosen)
      Executor().run<1>(ceil_div(count, kItemsInVector), 0, OnVectors<Part>{count, in, out});
  };
  run_if(name == "largest-factors", LargestFactors());
  run_if(name == "field" && variant == "ten", Arithmetic<TenLimbs>());
  run_if(name == "ladder" && variant == "ten", Ladder<TenLimbs>());
#ifdef RINGMILL_ON_CPU
  run_if(name == "field" && variant == "five", Arithmetic<FiveLimbs>());
  run_if(name == "ladder" && variant == "five", Ladder<FiveLimbs>());
  run_if(name == "fixed-base" && variant == "ten", FixedBase<TenLimbs>());
  run_if(name == "fixed-base" && variant == "five", FixedBase<FiveLimbs>());
#endif
  run_if(name == "poly1305", Poly1305());
  run_if(name == "seal" && variant == "chacha", Seal<aead::ChaCha20Poly1305>());
  run_if(name == "seal" && variant == "aes", Seal<aead::AesGcm>());
}

}  // namespace ringmill::RINGMILL_TARGET::hpke_parts

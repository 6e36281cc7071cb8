// Runs one part of a scheme on inputs that no hash would give it. It is built for every back end.
// Usage: parts NAME SET IN OUT. Records of IN bytes on the standard input give records of OUT
// bytes.
#include <cstdio>
#include <cstdlib>
#include <string_view>
#include <vector>

#include "gpu/buffer.hpp"
#include "hpke_parts.cuh"
#include "schemes/bcns/exchange.hpp"
#include "schemes/ml_dsa/attempt.hpp"
#include "schemes/ml_kem/params.hpp"
#include "schemes/newhope/params.hpp"

namespace ringmill::RINGMILL_TARGET::parts {

using namespace staged;

// Runs the NTT and the inverse NTT on inputs at their bounds, with the signs that the record gives.
// Each result is divided by that bound again.
template <class R>
struct Extremes {
  static constexpr int64_t kIn = R::kNttInputBound, kSum = ProductSum<R>::kBound;
  static constexpr int64_t kOverIn = R::inverse(kIn),
                           kOverSum = R::inverse(kSum % R::q * ProductSum<R>::kRadix);

  RINGMILL_KERNEL_FN void operator()(const uint8_t* in, uint8_t* out, NttScratch<R> scratch) const {
    const auto times = [](int32_t bound) {
      return [=](Word<R> bit) { return mul_low(1 - bit - bit, broadcast<R>(bound)); };
    };
    const Poly<R> signs = unpack<R, 1>(in);
    const ScaledNttPoly<R> scaled_signs = unpack<R, 1, R::n, Domain::scaled_ntt>(in);
    put<kOverIn>(out, scratch.ntt(map(times(kIn), signs)));
    put<kOverSum>(out + 4 * R::n, scratch.inverse_ntt(map(times(kSum), scaled_signs)));
  }

  template <int64_t Factor, Domain D>
  RINGMILL_KERNEL_FN static void put(uint8_t* out, const Polynomial<R, D>& x) {
    pack<(R::q < 1 << 14 ? 14 : 28)>(
        out,
        canonical(map([](Word<R> w) { return Arithmetic<R>::template multiply<Factor>(w); }, x)));
  }
};

template <class R, int... D>
struct Compress {
  RINGMILL_KERNEL_FN void operator()(const uint8_t* in, uint8_t* out,
                                     NttScratch<R> /*scratch*/) const {
    ((pack_compressed<D>(out, read<R>(in)), out += R::n * D / 8), ...);
  }
};

struct BcnsSample {
  RINGMILL_KERNEL_FN void operator()(const uint8_t* in, uint8_t* out,
                                     NttScratch<bcns::R1> /*scratch*/) const {
    bcns::sample_gaussian(out, in, bcns::kBlockSamples);
  }
};

// In: a polynomial v and a small one x. Out: their product, and then for each coefficient
// double_and_round(v, x) with rec(v, x mod 2) above it.
struct BcnsWords {
  using R = bcns::R1;
  using W = Word<R>;
  RINGMILL_KERNEL_FN void operator()(const uint8_t* in, uint8_t* out, NttScratch<R> scratch) const {
    const uint8_t* small = in + R::size;
    write(out, bcns::Multiplier(scratch, read<R>(small)).multiply_add(in, nullptr));
    const auto bits = [](W v, W x) {
      return bcns::double_and_round(Bits(v), Bits(x)) | bcns::rec(Bits(v), Bits(x & 1)) << 2;
    };
    write(out + R::size, map(bits, read<R>(in), read<R>(small)));
  }
};

using Dsa = ml_dsa::Rq;

// Out, for each r: HighBits(r), UseHint(0, r) and UseHint(1, r) in a byte each; then LowBits(r).
struct DsaRounding {
  RINGMILL_KERNEL_FN void operator()(const uint8_t* in, uint8_t* out,
                                     NttScratch<Dsa> /*scratch*/) const {
    const auto high_bits = [this](Word<Dsa> r) {
      return ml_dsa::decompose(p, r).r1 | ml_dsa::use_hint(p, broadcast<Dsa>(0), r) << 8 |
             ml_dsa::use_hint(p, broadcast<Dsa>(1), r) << 16;
    };
    write(out, map(high_bits, read<Dsa>(in)));
    write(out + Dsa::size,
          map([this](Word<Dsa> r) { return ml_dsa::decompose(p, r).r0; }, read<Dsa>(in)));
  }
  ml_dsa::Params p;
};

// In: c, the bytes of an expanded key, the tagged w0 and a signature buffer. Out: whether the
// attempt is accepted, and the buffer.
struct DsaRespond {
  RINGMILL_KERNEL_FN void operator()(uint32_t item, uint8_t* scratch) const {
    using ml_dsa::ChallengeProducts;
    uint8_t *key = in[item] + Dsa::n, *w0 = key + p.secrets_hat_offset() + 2 * p.vector_size();
    uint8_t *sig = w0 + p.vector_size(), *result = out[item];
    for (int i = ChallengeProducts::first(); i < p.k; i += ChallengeProducts::kStep) {
      const Poly<Dsa> natural = read<Dsa>(w0 + i * Dsa::size);
      Warp::sync();
      save(w0 + i * Dsa::size, natural);
    }
    result[0] = ml_dsa::Attempt{p, sig, w0, true}.respond({p, scratch, key, in[item]});
    Warp::sync();
    Warp::each(p.signature_buffer_size(), [=](int i) { result[16 + i] = sig[i]; });
  }
  ml_dsa::Params p;
  RowSpan in, out;
};

template <class R, class Part>
struct OnRecords {
  RINGMILL_KERNEL_FN void operator()(uint32_t item, uint8_t* scratch) const {
    part(in[item], out[item], NttScratch<R>(scratch));
  }
  Part part;
  RowSpan in, out;
};

struct Records {
  template <class R, class Part>
  void run(Part part) const {
    Executor().run<kThreads<R>>(count, NttScratch<R>::bytes(3), OnRecords<R, Part>{part, in, out});
  }
  uint32_t count;
  RowSpan in, out;
};

void run(std::string_view name, std::string_view set, const Records& records) {
  using Kem = ml_kem::Rq;
  using NewHope = newhope::Ring<1024>;
  const ml_dsa::Params p = set == "ML-DSA-44"   ? ml_dsa::k44
                           : set == "ML-DSA-65" ? ml_dsa::k65
                                                : ml_dsa::k87;
  if (name == "extremes" && set == "3329") records.run<Kem>(Extremes<Kem>());
  if (name == "extremes" && set == "12289") records.run<NewHope>(Extremes<NewHope>());
  if (name == "extremes" && set == "8380417") records.run<Dsa>(Extremes<Dsa>());
  if (name == "compress" && set == "3329") records.run<Kem>(Compress<Kem, 1, 4, 5, 10, 11>());
  if (name == "compress" && set == "12289") records.run<NewHope>(Compress<NewHope, 3>());
  if (name == "sample") records.run<bcns::R1>(BcnsSample());
  if (name == "words") records.run<bcns::R1>(BcnsWords());
  if (name == "rounding") records.run<Dsa>(DsaRounding{p});
  if (name == "respond") {
    Executor().run<32>(records.count, ml_dsa::ChallengeProducts::kScratchBytes,
                       DsaRespond{p, records.in, records.out});
  }
  hpke_parts::run(name, set, records.count, records.in, records.out);
}

}  // namespace ringmill::RINGMILL_TARGET::parts

int main(int argc, char** argv) try {
  using namespace ringmill;
  if (argc != 5) return 2;
  const uint32_t in_size = std::atoi(argv[3]), out_size = std::atoi(argv[4]);
  std::vector<uint8_t> bytes;
  for (uint8_t block[4096]; const size_t size = std::fread(block, 1, sizeof block, stdin);)
    bytes.insert(bytes.end(), block, block + size);
  const uint32_t count = bytes.size() / in_size;
#ifdef RINGMILL_ON_CPU
  const SecretBuffer in((count + 1) * in_size), out((count + 1) * out_size);
  const auto copy = [](void* to, const void* from, size_t size) { std::memcpy(to, from, size); };
#else
  const gpu::Buffer in(gpu::Memory::device, 0, (count + 1) * in_size);
  const gpu::Buffer out(gpu::Memory::device, 0, (count + 1) * out_size);
  const auto copy = [](void* to, const void* from, size_t size) {
    gpu::copy_sync(to, from, size, 0);
  };
#endif
  copy(in.data(), bytes.data(), bytes.size());
  RINGMILL_TARGET::parts::run(argv[1], argv[2],
                              {count, {in.data(), in_size}, {out.data(), out_size}});
  bytes.resize(count * out_size);
  copy(bytes.data(), out.data(), bytes.size());
  return std::fwrite(bytes.data(), 1, bytes.size(), stdout) != bytes.size();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}

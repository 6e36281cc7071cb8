// ringmill_mu, from the section "Signatures" of ringmill.h. It computes ML-DSA's message
// representative from a message that comes in pieces: mu = H(tr || M', 64), where tr = H(pk, 64)
// and M' = 0 || |ctx| || ctx || M (FIPS 204, Algorithms 2, 6 and 7).
#include <vector>

#include "api/call/boundary.hpp"
#include "api/call/framing.hpp"
#include "api/keys.hpp"
#include "symmetric/shake_stream.hpp"

using namespace ringmill;

namespace {

static_assert(sizeof(ringmill_mu) == sizeof(ShakeStream) && RINGMILL_MU_SIZE == kMuSize);

ShakeStream read_stream(const ringmill_mu* stream) {
  const auto copy = load<ShakeStream>(&require(stream, "stream"));
  if (copy.used >= ShakeStream::kRateBytes) fail(Fault::input, "stream: it has not been started");
  return copy;
}

// guard(body), and then a wipe of the stack. The body must not be inlined: its copies of the stream
// have to lie below this frame, which is the part that is wiped.
template <class Body>
ringmill_status guard_and_wipe(Body body) {
  const StackWiper wiper;
  return [&]() __attribute__((noinline)) { return guard(body); }
  ();
}

}  // namespace

ringmill_status ringmill_mu_start(const ringmill_scheme* scheme, ringmill_mu* stream,
                                  const ringmill_keys* key, const uint8_t* context,
                                  size_t context_size) {
  return guard_and_wipe([&] {
    const ringmill_scheme& s = require(scheme, "scheme");
    const Description& d = s.description();
    ringmill_mu& out = require(stream, "stream");
    if (d.max_context_size == 0) fail(Fault::input, "scheme: ", d.name, " has no mu; ML-DSA does");
    const MessagePrefix prefix = read_framing(d, {0, context, context_size, nullptr, nullptr, 0});
    if (&require(key, "key").algorithm != &s.algorithm()) {
      fail(Fault::input, "key: got a key for ", key->algorithm.description.name,
           ", expected one for ", d.name);
    }
    if (key->count != 1)
      fail(Fault::input, "key: got a table of ", key->count, ", expected one key");
    std::vector<uint8_t> public_key(d.public_key_size);
    key->write_public_key(public_key.data(), 0, s.target);

    uint8_t head[kMuSize + 2];  // tr, and the two bytes of M' before the context
    ShakeStream key_hash = {}, mu = {};
    key_hash.absorb(s.target, public_key.data(), public_key.size());
    key_hash.squeeze(s.target, head, kMuSize);
    prefix.write_header(head + kMuSize, context_size);
    mu.absorb(s.target, head, sizeof head);
    mu.absorb(s.target, context, context_size);
    store(&out, mu);
  });
}

ringmill_status ringmill_mu_update(const ringmill_scheme* scheme, ringmill_mu* stream,
                                   const uint8_t* message, size_t message_size) {
  return guard_and_wipe([&] {
    ShakeStream mu = read_stream(stream);
    if (message_size != 0) require(message, "message");
    mu.absorb(require(scheme, "scheme").target, message, message_size);
    store(stream, mu);
  });
}

ringmill_status ringmill_mu_finish(const ringmill_scheme* scheme, uint8_t* mu, size_t mu_size,
                                   const ringmill_mu* stream) {
  return guard_and_wipe([&] {
    if (mu_size != kMuSize) fail(Fault::input, "mu: got ", mu_size, " bytes, expected ", kMuSize);
    read_stream(stream).squeeze(require(scheme, "scheme").target, &require(mu, "mu"), mu_size);
  });
}

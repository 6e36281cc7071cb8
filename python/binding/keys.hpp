// The handle behind a key object or a key table.
#pragma once

#include "rows.hpp"

struct KeyGroup;  // see key_lists.cpp

struct Keys : Handle<ringmill_keys, ringmill_keys_free> {
  Keys(ringmill_keys* keys, const ringmill_algorithm* algorithm, bool is_secret)
      : Handle(keys), algorithm(algorithm), is_secret(is_secret) {}
  Keys(Keys&&) = default;  // only before it joins a group
  ~Keys();

  const ringmill_algorithm* algorithm;
  bool is_secret;
  std::shared_ptr<KeyGroup> group;
  uint32_t number = 0;  // among the members of its group
};

// The handle of a list's item, if that is an open key object of exactly this Python type and of the
// scheme's algorithm, and otherwise an invalid handle. It runs no Python code.
nb::handle handle_of(nb::handle item, nb::handle type, const Scheme& scheme);

// The keys of a batch call. `rows` holds indices if there is a table, and raw keys if not.
inline ringmill_batch_keys keys_of(const Keys* table, const Rows* rows) {
  if (table == nullptr) return {sizeof(ringmill_batch_keys), nullptr, nullptr, window_of(rows)};
  return {sizeof(ringmill_batch_keys), table->get(), window_of(rows), nullptr};
}

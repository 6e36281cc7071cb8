// What the files that define a keyed scheme's steps have in common.
#pragma once

#include <algorithm>
#include <cstring>

#include "workload.hpp"

namespace trust {

using Keys = const ringmill_batch_keys*;
using Operation = std::function<ringmill_status(Keys)>;

// Fills an input with the same bytes in every draw. It is for a key whose use leaves public values
// behind that no argument holds. The search for traces would take a change in those for a secret.
inline void draw_the_same(Argument& argument, Random& /*random*/) {
  Random same(1);
  fill(argument.bytes, same);
}

class KeyedSteps {
 protected:
  explicit KeyedSteps(Workload& w)
      : w_(w), s_(w.scheme), a_(*ringmill_scheme_algorithm(s_)), ok_(w.output(1, kPublic)) {}

  // The three ways to give keys to an operation. Each fills in the step's call, and adds the step.
  void with_rows(Step step, const Argument& keys, const Operation& operation) {
    step.call = [&keys, operation](auto) {
      const ringmill_batch_keys rows = {sizeof rows, nullptr, nullptr, keys};
      return operation(&rows);
    };
    w_.steps.push_back(std::move(step));
  }

  void with_table(Step step, const Argument& keys, const Operation& operation) {
    const Argument& index = w_.input(sizeof(uint32_t), kPublic, [](Argument& argument, Random&) {
      for (uint32_t i = 0; i < argument.batch.count; ++i)
        std::memcpy(argument.row(i).data(), &i, 4);
    });
    with_handle(std::move(step), keys, keys.batch.count, index, operation);
  }

  void with_one_key(Step step, const Argument& keys, const Operation& operation) {
    with_handle(std::move(step), keys, 1, nullptr, operation);
  }

  void with_handle(Step step, const Argument& keys, uint64_t count, const ringmill_batch* index,
                   const Operation& operation) {
    step.keys = &keys, step.key_count = count;
    step.spends_keys = a_.single_use && index != nullptr;
    step.kind = &keys == w_.public_keys ? RINGMILL_PUBLIC_KEY : RINGMILL_SECRET_KEY;
    step.call = [index, operation](const ringmill_keys* key_handle) {
      const ringmill_batch_keys table = {sizeof table, key_handle, index, nullptr};
      return operation(&table);
    };
    w_.steps.push_back(std::move(step));
  }

  // Adds a step that copies w_.ciphertexts to w_.altered, and flips a bit near the start of each.
  Argument& add_alteration() {
    Argument &ciphertexts = *w_.ciphertexts,
             &altered = w_.output(ciphertexts.batch.row_size, kPublic);
    w_.altered = &altered;
    w_.steps.push_back({"alter", {}, [&](auto) {
                          std::ranges::copy(ciphertexts.bytes, altered.bytes.begin());
                          for (size_t i = 0; i < altered.batch.count; ++i)
                            altered.row(i)[altered.row(i)[0]] ^= 1;
                          return RINGMILL_OK;
                        }});
    return altered;
  }

  Workload& w_;
  const ringmill_scheme* s_;
  const ringmill_algorithm& a_;
  Argument& ok_;
};

}  // namespace trust

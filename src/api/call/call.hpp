// One call of the C ABI that runs a batch. A function of ringmill.h makes a call object, adds its
// arguments one by one, and calls execute().
//
//   Call            counts, overlaps, where the data lies, device choice, cleaning up after errors
//     RingCall      rows are polynomials
//     ByteCall      rows are strings of bytes, each with a rule for its size
//       KeyedCall   key generation, ciphers, KEMs and signers
//       HashCall    hashes
//       SwifftCall  the SWIFFT function (in api/swifft.cpp)
#pragma once

#include <optional>

#include "api/call/device_choice.hpp"
#include "api/call/settings.hpp"
#include "batch/batch.hpp"
#include "engines/operations.hpp"

namespace ringmill {

class Call {
 public:
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  // Runs the batch, once every argument has been added. Throws if any item fails. After a fault or
  // an interruption it zeroes the outputs. If the fault is that of a GPU which "auto" chose, it
  // runs the batch again on the CPU instead.
  void execute();

 protected:
  Call(const Settings& settings, const ringmill_options* options);
  ~Call();

  // Checks an argument's layout and makes it a column of the job. Kernels refuse any row of more
  // than `limit` bytes. The first argument that is not shared sets the count for the others.
  Rows& add(Column column, const char* name, const ringmill_batch* batch, uint64_t limit,
            Secrecy secrecy, bool may_be_shared = false);
  const char* name(Column column) const { return names_[column]; }

  // The GPU that holds some of the data, or else the handle's device, which may be kAuto.
  int required_device() const;

  // required_device(), or if that is kAuto, the device that should be faster for this cost.
  int choose_device(CostEstimate cost);

  // The bytes in an item's rows of fixed size.
  double item_size() const;

  void zero_outputs() const noexcept;

  const Settings& settings_;
  Batch batch_;
  uint64_t first_index_ = 0;     // is added to an item's index in messages
  bool works_in_place_ = false;  // an output may be the same rows as an input
  int data_gpu_ = -1;            // the GPU that holds the arguments flagged RINGMILL_ON_DEVICE

 private:
  // The steps of execute() that depend on the kind of call, in their order. Any work that can meet
  // a fault belongs in them, so that the outputs are zeroed. After a fall back they run again.

  // Checks what cannot be checked without reading rows. It runs for an empty batch too.
  virtual void check_contents() {}

  // Estimates the cost, chooses the device, sizes the tasks or chunks, and runs the batch, which is
  // not empty. Returns the index of the first failed item, or kNoItem.
  virtual uint64_t run() = 0;

  // Kernels report only which item failed first. This examines that item again, and throws an error
  // that says why.
  virtual void explain(uint64_t item) const = 0;

  // Runs when the call ends in any error but Fault::rejected.
  virtual void abandon() {}

  uint64_t count_of(int column) const {
    return batch_.placements[column].shared ? 1 : batch_.job.count;
  }
  void check_overlaps() const;
  void find_data_gpu();
  void run_steps();
  void restore_arguments();
  void clean_up_after(Fault fault);

  // What a run on a GPU may change, as it was before "auto" chose that GPU.
  struct SavedArguments {
    Job job;
    Batch::Placement placements[kColumns];
  };
  std::optional<SavedArguments> saved_;
  DeviceChoice device_choice_;

  // The names of arguments, for messages.
  const char* names_[kColumns] = {};
  const char* counted_by_ = nullptr;    // the argument that set the count
  const char* first_on_gpu_ = nullptr;  // the first argument that lies on data_gpu_
};

}  // namespace ringmill

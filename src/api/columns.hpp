// The batch arguments of one call: the checks that all operations share, and where the data lies.
#pragma once

#include <algorithm>

#include "platform/batch.hpp"
#include "platform/target.hpp"
#include "ringmill.h"

namespace ringmill {

// Where and how a handle's calls run.
struct Settings {
  explicit Settings(const ringmill_config* config);

  Target target;
  int device;
  unsigned threads;
  uint64_t chunk;
};

enum class Secrecy { open, secret };

class Columns {
 public:
  Columns(const Columns&) = delete;
  Columns& operator=(const Columns&) = delete;

 protected:
  Columns(const Settings& settings, const ringmill_options* options);
  ~Columns();

  // The first argument that is not shared sets the count that the others must have.
  Rows& add(Column column, const char* name, const ringmill_batch* batch, uint64_t limit,
            Secrecy secrecy, bool may_be_shared = false);
  const char* name(Column column) const { return names_[column]; }
  void check_overlaps() const;

  // The GPU that holds some of the data, or else the handle's device, which may be kAuto.
  int home() const;

  // Resolves home() by cost: data on the host goes to a GPU if the CPU's threads would take well
  // longer than the bus. Times are in nanoseconds.
  struct Cost {
    double effort, bytes;  // of a mean item, on one core
    double longest_on_gpu = 0;
    bool shares_an_item = false;  // among threads
  };
  int device_for(Cost cost) const;

  // The bytes in an item's fixed rows.
  double item_size() const;

  // Calls run(), and zeroes the outputs if it throws.
  template <class Run>
  uint64_t guarded(Run run) const {
    const uint64_t count = batch_.job.count;
    try {
      return run();
    } catch (const Error& error) {
      // Stopping must be quick, so it does not touch the rest of a large output.
      zero_outputs(error.fault == Fault::interrupted ? std::min(batch_.started.load(), count)
                                                     : count);
      throw;
    } catch (...) {
      zero_outputs(count);
      throw;
    }
  }
  void zero_outputs(uint64_t items) const noexcept;

  const Settings& settings_;
  Batch batch_;
  uint64_t first_index_ = 0;
  int data_gpu_ = -1;

 private:
  const char* names_[kColumns] = {};
  const char* counted_by_ = nullptr;
  const char* on_gpu_ = nullptr;  // the first argument there
};

}  // namespace ringmill

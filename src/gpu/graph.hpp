// Launches a list of kernels as one CUDA graph.
//
// A launch takes the host about 4 microseconds, which is longer than most kernels of a small batch
// run. A graph of twenty kernels launches in about the time of one, and its independent kernels run
// side by side. Making a graph is slow, so each is kept for the next list of the same kernels, and
// only the arguments that differ are updated.
#pragma once

#include "gpu/runtime.hpp"

namespace ringmill::gpu {

// One launch of a kernel that has a single argument.
struct KernelLaunch {
  const void* function;
  uint32_t blocks, threads;
  size_t shared_bytes;
  const void* argument;
  size_t argument_size;
};

// The graphs of one stream. They keep their kernels' arguments, which must hold no secret.
class Graphs {
 public:
  static constexpr int kMaxKernels = 32;

  // Empties the list.
  void clear() { list_.count = 0, list_.bytes_used = 0; }

  // The kernels in the list.
  int count() const { return list_.count; }

  bool has_room_for(const KernelLaunch& kernel) const {
    return list_.count < kMaxKernels &&
           list_.bytes_used + kernel.argument_size <= sizeof list_.arguments;
  }

  // Adds a kernel to the list. It will run after kernel i of the list if bit i of `after` is set.
  void add(const KernelLaunch& kernel, uint32_t after);

  // Queues the list's kernels on the stream, and empties the list.
  void launch(Stream stream);

 private:
  struct Node {
    const void* function;
    uint32_t blocks, threads, shared_bytes;
    uint32_t argument_offset, argument_size;
    uint32_t parents, ancestors;  // a bit for each node
  };

  struct List {
    bool has_shape_of(const List& other) const;
    bool has_arguments_of(const List& other, int node) const;
    bool has_sibling(int node) const;  // whether some other kernel may run beside it

    int count;
    uint32_t bytes_used;
    Node nodes[kMaxKernels];
    alignas(16) uint8_t arguments[12 << 10];
  };

  // The handles are CUDA's: a cudaGraph_t, its cudaGraphNode_t's and a cudaGraphExec_t.
  struct Graph {
    void build(const List& wanted);
    void update(const List& wanted);
    void destroy() noexcept;

    List list;  // what `executable` now launches; its count is zero if there is none
    void *definition, *nodes[kMaxKernels], *executable;
    uint64_t last_use;
  };

  List list_ = {};
  Graph graphs_[16] = {};
  uint64_t launches_ = 0;
};

}  // namespace ringmill::gpu

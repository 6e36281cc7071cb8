#include <algorithm>
#include <cstring>
#include <utility>

#include "base/bits.hpp"
#include "gpu/graph.hpp"
#include "gpu/launch.cuh"

namespace ringmill::gpu {
namespace {

// Calls use(parameters) with CUDA's description of a node, whose argument is in `arguments`.
template <class Node, class Use>
void with_parameters(const Node& node, const uint8_t* arguments, Use use) {
  void* argument = const_cast<uint8_t*>(arguments + node.argument_offset);
  cudaKernelNodeParams parameters = {};
  parameters.func = const_cast<void*>(node.function);
  parameters.gridDim = {node.blocks, 1, 1};
  parameters.blockDim = {node.threads, 1, 1};
  parameters.sharedMemBytes = node.shared_bytes;
  parameters.kernelParams = &argument;
  check(use(&parameters), "launching a kernel");
}

// A multiprocessor divides its on-chip memory between shared memory and the L1 cache, and can
// change that only while it is idle. So a kernel that needs little shared memory would keep one
// that needs much off every multiprocessor that it runs on.
void prefer_shared_memory([[maybe_unused]] cudaGraphNode_t node) {
#ifdef cudaKernelNodeAttributePreferredSharedMemoryCarveout  // CUDA 12.4 lacks it
  cudaKernelNodeAttrValue value = {};
  value.sharedMemCarveout = cudaSharedmemCarveoutMaxShared;
  check(cudaGraphKernelNodeSetAttribute(node, cudaKernelNodeAttributePreferredSharedMemoryCarveout,
                                        &value),
        "making a graph");
#endif
}

}  // namespace

void Graphs::add(const KernelLaunch& kernel, uint32_t after) {
  // The graph needs no edge that other edges imply.
  uint32_t implied = 0;
  for (int i = 0; i < list_.count; ++i)
    implied |= (after >> i & 1) != 0 ? list_.nodes[i].ancestors : 0;
  const auto size = static_cast<uint32_t>(kernel.argument_size);
  list_.nodes[list_.count++] = {.function = kernel.function,
                                .blocks = kernel.blocks,
                                .threads = kernel.threads,
                                .shared_bytes = static_cast<uint32_t>(kernel.shared_bytes),
                                .argument_offset = list_.bytes_used,
                                .argument_size = size,
                                .parents = after & ~implied,
                                .ancestors = after | implied};
  std::memcpy(list_.arguments + list_.bytes_used, kernel.argument, size);
  list_.bytes_used += round_up(size, 16);
}

bool Graphs::List::has_shape_of(const List& other) const {
  return std::equal(nodes, nodes + count, other.nodes, other.nodes + other.count,
                    [](const Node& a, const Node& b) {
                      return a.function == b.function && a.parents == b.parents;
                    });
}

// The lists must have one shape, so that their arguments lie at the same offsets.
bool Graphs::List::has_arguments_of(const List& other, int node) const {
  const Node &a = nodes[node], &b = other.nodes[node];
  return a.blocks == b.blocks && a.threads == b.threads && a.shared_bytes == b.shared_bytes &&
         std::memcmp(arguments + a.argument_offset, other.arguments + a.argument_offset,
                     a.argument_size) == 0;
}

bool Graphs::List::has_sibling(int node) const {
  for (int i = 0; i < count; ++i) {
    if (i != node && (nodes[std::max(i, node)].ancestors >> std::min(i, node) & 1) == 0)
      return true;
  }
  return false;
}

void Graphs::Graph::build(const List& wanted) {
  destroy();
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0), "making a graph");
  definition = graph;
  for (int i = 0; i < wanted.count; ++i) {
    // If the build has no code for this GPU, only this call gives the error that says so.
    cudaFuncAttributes attributes;
    check(cudaFuncGetAttributes(&attributes, wanted.nodes[i].function), "launching a kernel");
    cudaGraphNode_t node = nullptr, parents[kMaxKernels];
    size_t parent_count = 0;
    for (int j = 0; j < i; ++j) {
      if ((wanted.nodes[i].parents >> j & 1) != 0)
        parents[parent_count++] = static_cast<cudaGraphNode_t>(nodes[j]);
    }
    with_parameters(wanted.nodes[i], wanted.arguments, [&](const cudaKernelNodeParams* parameters) {
      return cudaGraphAddKernelNode(&node, graph, parent_count != 0 ? parents : nullptr,
                                    parent_count, parameters);
    });
    nodes[i] = node;
    if (wanted.has_sibling(i)) prefer_shared_memory(node);
  }
  cudaGraphExec_t made = nullptr;
  check(cudaGraphInstantiateWithFlags(&made, graph, 0), "making a graph");
  executable = made;
}

// An update does not affect launches that are queued already.
void Graphs::Graph::update(const List& wanted) {
  for (int i = 0; i < wanted.count; ++i) {
    if (wanted.has_arguments_of(list, i)) continue;
    with_parameters(wanted.nodes[i], wanted.arguments, [&](const cudaKernelNodeParams* parameters) {
      return cudaGraphExecKernelNodeSetParams(static_cast<cudaGraphExec_t>(executable),
                                              static_cast<cudaGraphNode_t>(nodes[i]), parameters);
    });
  }
}

// CUDA keeps a graph until its queued launches have ended.
void Graphs::Graph::destroy() noexcept {
  list.count = 0;
  if (executable != nullptr)
    cudaGraphExecDestroy(static_cast<cudaGraphExec_t>(std::exchange(executable, nullptr)));
  if (definition != nullptr)
    cudaGraphDestroy(static_cast<cudaGraph_t>(std::exchange(definition, nullptr)));
}

void Graphs::launch(Stream stream) {
  if (list_.count == 0) return;
  Graph* graph = std::find_if(std::begin(graphs_), std::end(graphs_),
                              [&](const Graph& each) { return each.list.has_shape_of(list_); });
  const bool is_new = graph == std::end(graphs_);
  if (is_new) graph = std::ranges::min_element(graphs_, {}, &Graph::last_use);
  try {
    is_new ? graph->build(list_) : graph->update(list_);
  } catch (...) {
    graph->destroy();  // it may have some of the new arguments
    throw;
  }
  graph->last_use = ++launches_;
  graph->list.count = list_.count;
  std::copy_n(list_.nodes, list_.count, graph->list.nodes);
  std::memcpy(graph->list.arguments, list_.arguments, list_.bytes_used);
  clear();
  check(cudaGraphLaunch(static_cast<cudaGraphExec_t>(graph->executable),
                        static_cast<cudaStream_t>(stream)),
        "launching a kernel");
}

}  // namespace ringmill::gpu

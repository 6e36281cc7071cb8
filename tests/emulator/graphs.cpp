// CUDA's graphs of kernels for the CPU. Of the kernels that are free to run, the one that was added
// last goes first, so a missing edge gives wrong results.
#include <algorithm>
#include <deque>
#include <vector>

#include "gpu/launch.cuh"

struct EmulatedNode {
  void set(const cudaKernelNodeParams& parameters) {
    const auto body = reinterpret_cast<EmulatedKernel>(parameters.func)(parameters.kernelParams[0]);
    run = [body, parameters] {
      ringmill::warp::emulate(body, parameters.gridDim.x, static_cast<int>(parameters.blockDim.x),
                              parameters.sharedMemBytes);
    };
  }

  size_t index = 0;
  std::vector<size_t> parents;
  std::function<void()> run;
};

struct EmulatedGraph {
  void run() const {
    std::vector<bool> has_run(nodes.size());
    const auto is_ready = [&](const EmulatedNode& node) {
      return !has_run[node.index] &&
             std::ranges::all_of(node.parents, [&](size_t i) { return has_run[i]; });
    };
    for (size_t done = 0; done < nodes.size(); ++done) {
      const EmulatedNode& node = *std::find_if(nodes.rbegin(), nodes.rend(), is_ready);
      node.run(), has_run[node.index] = true;
    }
  }

  std::deque<EmulatedNode> nodes;
};

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned /*flags*/) {
  return *graph = new EmulatedGraph, cudaSuccess;
}

cudaError_t cudaGraphAddKernelNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                   const cudaGraphNode_t* parents, size_t count,
                                   const cudaKernelNodeParams* parameters) {
  *node = &graph->nodes.emplace_back();
  (*node)->index = graph->nodes.size() - 1;
  for (size_t i = 0; i < count; ++i) (*node)->parents.push_back(parents[i]->index);
  (*node)->set(*parameters);
  return cudaSuccess;
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned /*flags*/) {
  return *executable = new EmulatedGraph(*graph), cudaSuccess;
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* parameters) {
  return executable->nodes[node->index].set(*parameters), cudaSuccess;
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  ringmill::gpu::enqueue(stream, [graph = *executable] { graph.run(); });
  return cudaSuccess;
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return delete graph, cudaSuccess; }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return cudaGraphDestroy(executable);
}

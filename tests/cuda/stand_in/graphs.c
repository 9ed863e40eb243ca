#include "cuda/stand_in/graphs.h"

#include "cuda/stand_in/calls.h"
#include "cuda/stand_in/modules.h"
#include "cuda/stand_in/streams.h"

struct CUgraphNode_st {
  CUgraphNodeType type;
  bool is_root;
  work* work;

  // A conditional's bodies, or a child that was moved in. Their nodes may still be updated.
  LIST(CUgraph) inner;
  CUgraphConditionalNodeType kind;
  CUgraphConditionalHandle condition;
};

struct CUgraph_st {
  int holders;
  LIST(CUgraphNode) nodes;
};

//-------------------------------------------- graphs ---------------------------------------------

CUgraph make_graph(void) {
  CUgraph graph = zeroed(sizeof *graph);
  graph->holders = 1;
  return graph;
}

// NOLINTBEGIN(misc-no-recursion): graphs hold graphs
static void clear_node(CUgraphNode node) {
  release_work(node->work);
  for (size_t i = 0; i < node->inner.count; i++) release_graph(node->inner.items[i]);
  free(node->inner.items);
  node->work = NULL;
  node->inner.items = NULL;
  node->inner.count = 0;
}

void release_graph(CUgraph graph) {
  if (--graph->holders) return;
  for (size_t i = 0; i < graph->nodes.count; i++) {
    clear_node(graph->nodes.items[i]);
    free(graph->nodes.items[i]);
  }
  free(graph->nodes.items);
  free(graph);
}

// Returns what a graph would do if it were launched now.
static work* work_of(CUgraph graph) {
  work_list steps = {0};
  for (size_t i = 0; i < graph->nodes.count; i++) {
    CUgraphNode node = graph->nodes.items[i];
    work_list parts = {0};
    for (size_t j = 0; j < node->inner.count; j++) APPEND(parts, work_of(node->inner.items[j]));
    if (node->type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
      APPEND(steps, conditional_work(node->kind, node->condition, parts));
    } else {
      APPEND(steps, parts.count ? sequence_work(parts) : share_work(node->work));
    }
  }
  return sequence_work(steps);
}
// NOLINTEND(misc-no-recursion)

CUresult cuGraphCreate(CUgraph* phGraph, unsigned flags) {
  *phGraph = make_graph();
  return CUDA_SUCCESS;
}

CUresult cuGraphDestroy(CUgraph hGraph) {
  CALL();
  release_graph(hGraph);
  return result;
}

CUresult cuGraphInstantiate(CUgraphExec* phGraphExec, CUgraph hGraph, unsigned long long flags) {
  CALL_OR_FAIL();
  hGraph->holders++;
  *phGraphExec = (CUgraphExec)hGraph;
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec hGraphExec) {
  return cuGraphDestroy((CUgraph)hGraphExec);
}

CUresult cuGraphLaunch(CUgraphExec hGraphExec, CUstream hStream) {
  CALL_OR_FAIL();
  return enqueue_work(hStream, work_of((CUgraph)hGraphExec));
}

CUresult cuGraphUpload(CUgraphExec hGraphExec, CUstream hStream) {
  return CUDA_SUCCESS;
}

CUresult cuDeviceGraphMemTrim(CUdevice device) {
  return CUDA_SUCCESS;
}

static CUresult list_nodes(CUgraph graph, bool only_roots, CUgraphNode* nodes, size_t* count) {
  size_t found = 0;
  for (size_t i = 0; i < graph->nodes.count && (!nodes || found < *count); i++) {
    if (only_roots && !graph->nodes.items[i]->is_root) continue;
    if (nodes) nodes[found] = graph->nodes.items[i];
    found++;
  }
  *count = found;
  return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph hGraph, CUgraphNode* nodes, size_t* numNodes) {
  CALL_OR_FAIL();
  return list_nodes(hGraph, false, nodes, numNodes);
}

CUresult cuGraphGetRootNodes(CUgraph hGraph, CUgraphNode* rootNodes, size_t* numRootNodes) {
  CALL_OR_FAIL();
  return list_nodes(hGraph, true, rootNodes, numRootNodes);
}

CUresult cuGraphConditionalHandleCreate(CUgraphConditionalHandle* pHandle_out, CUgraph hGraph,
                                        CUcontext ctx, unsigned defaultLaunchValue,
                                        unsigned flags) {
  CALL_OR_FAIL();
  if (flags) STOP("a condition that each launch resets is not supported");
  *pHandle_out = add_condition(defaultLaunchValue);
  return CUDA_SUCCESS;
}

//-------------------------------------------- nodes ----------------------------------------------

static CUgraphNode add_node(CUgraph graph, size_t num_dependencies) {
  CUgraphNode node = zeroed(sizeof *node);
  *node = (struct CUgraphNode_st){CU_GRAPH_NODE_TYPE_EMPTY, !num_dependencies};
  APPEND(graph->nodes, node);
  return node;
}

static CUresult set_node(CUgraphNode node, CUgraphNodeType type, work* item) {
  clear_node(node);
  node->type = type;
  node->work = item;
  return CUDA_SUCCESS;
}

void append_node(CUgraph graph, work* item) {
  set_node(add_node(graph, graph->nodes.count), CU_GRAPH_NODE_TYPE_KERNEL, item);
}

static CUresult set_kernel(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* given) {
  work* item = NULL;
  CUresult result = prepare_launch(given, &item);
  return result ? result : set_node(node, CU_GRAPH_NODE_TYPE_KERNEL, item);
}

static CUresult set_copy(CUgraphNode node, const CUDA_MEMCPY3D* given) {
  CHECK(given->Height == 1 && given->Depth == 1 && !given->srcHost && !given->dstHost);
  return set_node(node, CU_GRAPH_NODE_TYPE_MEMCPY,
                  copy_work(given->dstDevice, given->srcDevice, given->WidthInBytes));
}

static CUresult set_fill(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* given) {
  CHECK(given->height == 1);
  return set_node(node, CU_GRAPH_NODE_TYPE_MEMSET,
                  fill_work(given->dst, given->value, given->elementSize, given->width));
}

static CUresult set_child(CUgraphNode node, CUgraph child, bool is_moved) {
  set_node(node, CU_GRAPH_NODE_TYPE_GRAPH, is_moved ? NULL : work_of(child));
  if (is_moved) APPEND(node->inner, child);
  return CUDA_SUCCESS;
}

static CUresult set_conditional(CUgraphNode node, CUDA_CONDITIONAL_NODE_PARAMS* given) {
  set_node(node, CU_GRAPH_NODE_TYPE_CONDITIONAL, NULL);
  node->kind = given->type;
  node->condition = given->handle;
  for (unsigned i = 0; i < given->size; i++) APPEND(node->inner, make_graph());
  given->phGraph_out = node->inner.items;
  return CUDA_SUCCESS;
}

// The later forms of a kernel's and a fill's parameters begin as the earlier ones do.
static CUresult set_any(CUgraphNode node, CUgraphNodeParams* given) {
  switch (given->type) {
    case CU_GRAPH_NODE_TYPE_KERNEL: return set_kernel(node, (void*)&given->kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY: return set_copy(node, &given->memcpy.copyParams);
    case CU_GRAPH_NODE_TYPE_MEMSET: return set_fill(node, (void*)&given->memset);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return set_child(node, given->graph.graph,
                       given->graph.ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE);
    case CU_GRAPH_NODE_TYPE_CONDITIONAL: return set_conditional(node, &given->conditional);
    case CU_GRAPH_NODE_TYPE_EMPTY: return CUDA_SUCCESS;
    default: STOP("a graph's node of type %d is not supported", given->type);
  }
}

//------------------------------------------ adding nodes -----------------------------------------

CUresult cuGraphAddEmptyNode(CUgraphNode* phGraphNode, CUgraph hGraph,
                             const CUgraphNode* dependencies, size_t numDependencies) {
  CALL_OR_FAIL();
  return set_node(*phGraphNode = add_node(hGraph, numDependencies), CU_GRAPH_NODE_TYPE_EMPTY, NULL);
}

CUresult cuGraphAddKernelNode(CUgraphNode* phGraphNode, CUgraph hGraph,
                              const CUgraphNode* dependencies, size_t numDependencies,
                              const CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  CALL_OR_FAIL();
  return set_kernel(*phGraphNode = add_node(hGraph, numDependencies), nodeParams);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode* phGraphNode, CUgraph hGraph,
                              const CUgraphNode* dependencies, size_t numDependencies,
                              const CUDA_MEMCPY3D* copyParams, CUcontext ctx) {
  CALL_OR_FAIL();
  return set_copy(*phGraphNode = add_node(hGraph, numDependencies), copyParams);
}

CUresult cuGraphAddMemsetNode(CUgraphNode* phGraphNode, CUgraph hGraph,
                              const CUgraphNode* dependencies, size_t numDependencies,
                              const CUDA_MEMSET_NODE_PARAMS* memsetParams, CUcontext ctx) {
  CALL_OR_FAIL();
  return set_fill(*phGraphNode = add_node(hGraph, numDependencies), memsetParams);
}

CUresult cuGraphAddChildGraphNode(CUgraphNode* phGraphNode, CUgraph hGraph,
                                  const CUgraphNode* dependencies, size_t numDependencies,
                                  CUgraph childGraph) {
  CALL_OR_FAIL();
  return set_child(*phGraphNode = add_node(hGraph, numDependencies), childGraph, false);
}

CUresult cuGraphAddNode(CUgraphNode* phGraphNode, CUgraph hGraph, const CUgraphNode* dependencies,
                        const CUgraphEdgeData* dependencyData, size_t numDependencies,
                        CUgraphNodeParams* nodeParams) {
  CALL_OR_FAIL();
  return set_any(*phGraphNode = add_node(hGraph, numDependencies), nodeParams);
}

// CUDA 12's form, which JAX's plugin for that version calls.
#undef cuGraphAddNode
__attribute__((visibility("default"))) CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph,
                                                               const CUgraphNode* dependencies,
                                                               size_t count,
                                                               CUgraphNodeParams* given) {
  return cuGraphAddNode_v2(node, graph, dependencies, NULL, count, given);
}

//----------------------------------------- updating nodes ----------------------------------------

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_KERNEL_NODE_PARAMS* nodeParams) {
  CALL_OR_FAIL();
  return set_kernel(hNode, nodeParams);
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_MEMCPY3D* copyParams, CUcontext ctx) {
  CALL_OR_FAIL();
  return set_copy(hNode, copyParams);
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                        const CUDA_MEMSET_NODE_PARAMS* memsetParams,
                                        CUcontext ctx) {
  CALL_OR_FAIL();
  return set_fill(hNode, memsetParams);
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                            CUgraph childGraph) {
  CALL_OR_FAIL();
  return set_child(hNode, childGraph, false);
}

CUresult cuGraphExecNodeSetParams(CUgraphExec hGraphExec, CUgraphNode hNode,
                                  CUgraphNodeParams* nodeParams) {
  CALL_OR_FAIL();
  return set_any(hNode, nodeParams);
}

CUresult cuGraphNodeGetType(CUgraphNode hNode, CUgraphNodeType* type) {
  CALL_OR_FAIL();
  *type = hNode->type;
  return CUDA_SUCCESS;
}

// These are priorities and the like, which change no result.
CUresult cuGraphKernelNodeSetAttribute(CUgraphNode hNode, CUkernelNodeAttrID attr,
                                       const CUkernelNodeAttrValue* value) {
  return CUDA_SUCCESS;
}

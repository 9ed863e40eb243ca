// CUDA graphs.
//
// A node can depend only on earlier ones, so the nodes run in the order of their making. An
// executable graph is one more holder of its graph, and updating it updates that.

#ifndef SHOAL_TESTS_STAND_IN_GRAPHS_H_
#define SHOAL_TESTS_STAND_IN_GRAPHS_H_

#include "cuda/stand_in/work.h"

CUgraph make_graph(void);
void release_graph(CUgraph graph);

// Adds a node that follows all the others.
void append_node(CUgraph graph, work* item);

#endif  // SHOAL_TESTS_STAND_IN_GRAPHS_H_

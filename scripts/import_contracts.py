"""Two kinds of import-linter contract that .importlinter needs and the library lacks."""

import graphlib
import itertools

from importlinter import Contract, ContractCheck, fields, output


class ChainContract(Contract):
    """A contract that is broken by each chain of imports that `find_chains` yields."""

    def check(self, graph, verbose):
        chains = list(self.find_chains(graph))
        return ContractCheck(kept=not chains, metadata={"chains": chains})

    def render_broken_contract(self, check):
        for chain in check.metadata["chains"]:
            output.print_error(" -> ".join(chain))


class AcyclicModules(ChainContract):
    """No cycle of imports. Unlike `acyclic_siblings`, this sees one through an __init__.py."""

    def find_chains(self, graph):
        imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
        try:
            graphlib.TopologicalSorter(imports).prepare()
        except graphlib.CycleError as error:
            yield reversed(error.args[1])


class IndependentChildren(ChainContract):
    """No child of `package` imports another, though all may import the `shared` ones.

    `independence` would need either a list of the children, or a wildcard with no exceptions.
    """

    package = fields.StringField()
    shared = fields.SetField(subfield=fields.StringField())

    def find_chains(self, graph):
        children = sorted(graph.find_children(self.package))
        for importer, imported in itertools.permutations(children, 2):
            if imported not in self.shared:
                chain = graph.find_shortest_chain(importer, imported, as_packages=True)
                if chain:
                    yield chain

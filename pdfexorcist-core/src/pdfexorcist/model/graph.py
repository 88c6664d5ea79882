"""Connected components of an undirected graph, by union-find."""

from collections.abc import Hashable, Iterable


def find_connected_components[Node: Hashable](
    nodes: Iterable[Node], edges: Iterable[tuple[Node, Node]]
) -> list[list[Node]]:
    """Group `nodes` that `edges` connect. Components and their members keep the order of `nodes`.

    Raises `KeyError` if an edge has an endpoint that is not in `nodes`.
    """
    parents = {node: node for node in nodes}

    def find_root(node: Node) -> Node:
        while (parent := parents[node]) != node:
            parents[node] = parents[parent]
            node = parents[node]
        return node

    for first, second in edges:
        parents[find_root(first)] = find_root(second)
    components: dict[Node, list[Node]] = {}
    for node in parents:
        components.setdefault(find_root(node), []).append(node)
    return list(components.values())

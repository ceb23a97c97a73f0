"""A shield keeps out the cancellation of the scopes around it, and not its own."""

from lint_retry.analysis.scopes.kinds import Shield
from lint_retry.model.tree import Assign, Attribute, Name, Node, With, walk


def may_be_cancelled(shield: Shield) -> bool:
    """Whether its scope is cancelled, or leaves the function for other code to do so."""
    nodes = list(walk(shield.site.frame.node.body, into_definitions=True))
    holders = _holders(shield.site.node, nodes)
    if any(type(each) is not Name for each in holders):
        return True
    names = {each.id for each in holders if type(each) is Name}
    harmless = {part for each in nodes for part in _only_used_by(each)}
    return any(type(each) is Name and each.id in names and each not in harmless for each in nodes)


def _holders(site: Node, nodes: list[Node]) -> list[Node]:
    match site:
        case Assign(targets=[Attribute(owner=owner)]):  # `scope.shield = True`
            return [owner]
        case Name() | Attribute():
            return [site]
    statements = (each for each in nodes if type(each) is With and each.manager is site)
    return [each.target for each in statements if each.target]


def _only_used_by(node: Node) -> list[Node]:
    """The parts that it sets, enters, or asks for something other than to be cancelled."""
    match node:
        case With():
            return [node.manager, *filter(None, [node.target])]
        case Assign():
            return node.targets
        case Attribute() if node.name != "cancel":
            return [node.owner]
    return []
